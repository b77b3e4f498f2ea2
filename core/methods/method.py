"""The composition of a detector, an embedder and a match policy."""

from dataclasses import replace

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.matching.decision import Decision, Reason
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.interfaces import Detector, Embedder


class Method:
    """Any detector works with any embedder; `policy` must be calibrated for `embedder`. Threads may share a method."""

    calibration_hint = ""  # how to obtain thresholds, if `policy` is not calibrated

    def __init__(self, name: MethodName, detector: Detector, embedder: Embedder, policy: MatchPolicy) -> None:
        self.name = name
        self.detector = detector
        self.embedder = embedder
        self.policy = policy
        _raise_malloc_trim_threshold()

    def identify(
        self,
        descriptor: Float32Array,
        snapshot: GallerySnapshot,
        strictness: Strictness = Strictness.NORMAL,
        *,
        has_usable_quality: bool = True,
    ) -> Decision:
        """Match `descriptor`, shape (descriptor_size,), against the people of `snapshot`.

        `descriptor` may be a weighted mean of several frames. A face without usable quality has candidates but is
        never identified. Raise `ModelMismatchError` if `snapshot` was built for another model.
        """
        snapshot.check_model_version(self.embedder.model_version)
        similarities = self.embedder.compute_person_similarities(descriptor, snapshot)
        decision = self.policy.decide_identity(similarities, snapshot, strictness)
        if self.policy.is_calibrated and decision.candidates and not has_usable_quality:
            return replace(decision, reason=Reason.LOW_QUALITY, is_plausible=False)
        return decision


def _raise_malloc_trim_threshold() -> None:
    """Prevent page faults for each frame's buffers: glibc retains up to twice the largest block freed so far."""
    bytes(16 * 2**20)
