"""The thresholds and rules that turn per-person similarities into a decision."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.matching.decision import Candidate, Decision, Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness

CANDIDATE_COUNT = 5
RUNNER_UP_COUNT = 3  # the candidates after the best one that score normalization uses
# The probability that an impostor resembles exactly one enrolled person grows with the gallery, and normalization
# by the runners-up cannot detect that case. The thresholds therefore increase with log10 of the gallery size.
LARGE_GALLERY_SIZE = 100
THRESHOLD_INCREASE_PER_DECADE = 0.02


@dataclass(frozen=True)
class MatchPolicy:
    """The calibration of one embedding model."""

    normalize_scores: Callable[[Float32Array], Float32Array]  # the highest similarities, descending, to scores
    thresholds: Mapping[Strictness, float]  # the minimum score of a match
    candidate_threshold: float  # the minimum score of a plausible candidate; impostors rarely reach it
    min_margin: float  # the minimum difference between the best two scores
    same_identity_threshold: float  # the minimum raw similarity of two images of one person in one session
    # The minimum score of a file that the user has labeled with the person's name, hence below a candidate's.
    inlier_threshold: float = 0.28
    threshold_increase_per_decade: float = THRESHOLD_INCREASE_PER_DECADE
    is_calibrated: bool = True  # if False, candidates are ranked but nobody is identified

    def decide_identity(
        self, similarities: Float32Array, snapshot: GallerySnapshot, strictness: Strictness
    ) -> Decision:
        """Return the decision for a face with `similarities`, shape (person_count,), to the people of `snapshot`."""
        person_count = len(snapshot)
        decade_count = math.log10(max(1, person_count / LARGE_GALLERY_SIZE))
        threshold_increase = self.threshold_increase_per_decade * decade_count
        threshold = self.thresholds[strictness] + threshold_increase
        if not person_count:
            return Decision(Reason.EMPTY_GALLERY, threshold)
        top_indices = np.argpartition(similarities, -min(CANDIDATE_COUNT, person_count))[-CANDIDATE_COUNT:]
        top_indices = top_indices[np.argsort(-similarities[top_indices], kind="stable")]
        scores = self.normalize_scores(similarities[top_indices]).tolist()
        candidates = tuple(
            Candidate(snapshot.ids[index], snapshot.names[index], score)
            for index, score in zip(top_indices, scores, strict=True)
        )
        if not self.is_calibrated:
            return Decision(Reason.UNCALIBRATED, threshold, candidates)
        is_plausible = scores[0] >= self.candidate_threshold + threshold_increase
        if is_plausible and len(scores) > 1 and scores[0] - scores[1] < self.min_margin:
            reason = Reason.AMBIGUOUS
        else:
            reason = Reason.MATCH if scores[0] >= threshold else Reason.NO_MATCH
        return Decision(reason, threshold, candidates, is_plausible)
