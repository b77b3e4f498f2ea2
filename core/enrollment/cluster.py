"""A cluster of sample candidates of one person, from consecutive video frames."""

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.enrollment.selection import (
    SAME_IDENTITY_SIMILARITY,
    SampleCandidate,
    compute_normalized_similarity,
    select_diverse_samples,
    stack_descriptors,
    verify_identity,
)
from eigenblock.core.methods import Method

MAX_CLUSTER_SAMPLES = 8
SAMPLE_INTERVAL_SECONDS = 0.1  # frames closer in time are too similar to be worth a descriptor
NEW_TRACK_SIMILARITY = 0.5  # threshold on `compute_normalized_similarity`


class SampleCluster:
    """Accepts a candidate only if both its track and its descriptor indicate the cluster's identity."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self.track: int | None = None  # of the last accepted candidate
        self.candidates: list[SampleCandidate] = []  # the most diverse of those accepted
        self.total_quality_score = 0.0  # over all accepted candidates

    def is_similar(self, candidate: SampleCandidate) -> bool:
        """Return whether the median similarity of `candidate` to the cluster indicates the same identity."""
        # With the maximum, a chain of small changes could drift to another identity.
        return bool(np.median(self._compute_similarities(candidate)) >= SAME_IDENTITY_SIMILARITY)

    def is_plausible_match(self, candidate: SampleCandidate) -> bool:
        """Return whether `candidate` reaches the match policy's `candidate_threshold` against the cluster."""
        return verify_identity(self._method, candidate.descriptor, stack_descriptors(self.candidates)).is_plausible

    def add_candidate(self, candidate: SampleCandidate, track: int) -> bool:
        """Add `candidate` if it has the cluster's identity, and return whether it was accepted."""
        if self.candidates:
            # A new track is no evidence of identity, so its candidate must closely match an accepted one.
            is_continuous = track == self.track or self._compute_similarities(candidate).max() >= NEW_TRACK_SIMILARITY
            if not (is_continuous and self.is_similar(candidate)):
                return False
        self.track = track
        self.candidates = select_diverse_samples(self._method, [candidate], MAX_CLUSTER_SAMPLES, self.candidates)
        self.total_quality_score += candidate.quality_score
        return True

    def _compute_similarities(self, candidate: SampleCandidate) -> Float32Array:
        return compute_normalized_similarity(self._method, candidate.descriptor, stack_descriptors(self.candidates))
