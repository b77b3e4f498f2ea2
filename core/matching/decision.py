"""The identity decision for one face."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """Why a face is or is not identified. The values are public: `identify --json` prints them as `reason`."""

    MATCH = "match"
    HELD = "held"  # identified earlier on this track, and the current frame does not contradict it
    EMPTY_GALLERY = "nobody enrolled"
    NO_MATCH = "no match"
    AMBIGUOUS = "look alikes"  # the best two scores differ by less than `MatchPolicy.min_margin`
    LOW_QUALITY = "poor view"  # `Face.quality.issue` gives the cause
    UNCALIBRATED = "not calibrated"  # the ONNX model has no thresholds


@dataclass(frozen=True)
class Candidate:
    """An enrolled person and their score for one face."""

    id: str
    name: str
    score: float  # on the scale of `Decision.threshold`; not a probability


@dataclass(frozen=True)
class Decision:
    reason: Reason
    threshold: float
    candidates: tuple[Candidate, ...] = ()  # the highest scores, in descending order
    is_plausible: bool = False  # the best score reaches `MatchPolicy.candidate_threshold`, even without a match

    @property
    def nearest(self) -> Candidate | None:
        """The candidate with the highest score, or None for an empty gallery."""
        return self.candidates[0] if self.candidates else None

    @property
    def person(self) -> Candidate | None:
        """The identified person, or None for "Unknown"."""
        return self.nearest if self.reason in (Reason.MATCH, Reason.HELD) else None
