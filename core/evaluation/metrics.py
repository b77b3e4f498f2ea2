"""The identification and error rates of a set of trials."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from eigenblock.core.evaluation.trials import Trial
from eigenblock.core.sources import SourceError

# The keys are public: `evaluate --json` prints them.
RATE_TITLES = {
    "not_found": "Faces not found",
    "rank1": "Right at rank 1",
    "named": "Named rightly",
    "missed": "Missed",
    "misnamed": "Wrong names",
    "strangers_named": "Strangers named",
}


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @classmethod
    def from_outcomes(cls, outcomes: np.ndarray | Sequence[bool]) -> Self:
        return cls(int(np.count_nonzero(outcomes)), len(outcomes))

    @property
    def percent(self) -> float | None:
        return 100 * self.count / self.total if self.total else None

    def __str__(self) -> str:
        if self.percent is None:
            return "-"
        # Only an exact 0% or 100% is displayed as such, so that rounding never hides an error.
        return f"{min(max(self.percent, 0.1), 99.9) if 0 < self.count < self.total else self.percent:.1f}%"


class Metrics:
    """Computes the rates of `trials` at any threshold."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self.trials = list(trials)
        self._is_enrolled = np.array([trial.is_enrolled for trial in self.trials], bool)
        self._is_rank1 = np.array([trial.is_rank1 for trial in self.trials], bool)
        self._genuine_margins = np.array([trial.genuine_margin for trial in self.trials])
        self._impostor_margins = np.array([trial.impostor_margin for trial in self.trials])
        has_no_face_by_frame = {(trial.file, trial.frame_index): not trial.predictions for trial in self.trials}
        self._not_found_rate = Rate.from_outcomes(list(has_no_face_by_frame.values()))

    def compute_rates(self, threshold_offset: float = 0.0) -> dict[str, Rate]:
        """Return a rate for each key of RATE_TITLES, with `threshold_offset` added to the threshold."""
        is_identified = self._genuine_margins >= threshold_offset
        is_misidentified = self._impostor_margins >= threshold_offset
        return {
            "not_found": self._not_found_rate,
            "rank1": Rate.from_outcomes(self._is_rank1[self._is_enrolled]),
            "named": Rate.from_outcomes(is_identified[self._is_enrolled]),
            "missed": Rate.from_outcomes(~(is_identified | is_misidentified)[self._is_enrolled]),
            "misnamed": Rate.from_outcomes(is_misidentified[self._is_enrolled]),
            "strangers_named": Rate.from_outcomes(is_misidentified[~self._is_enrolled]),
        }

    def find_threshold_offset(self, false_accept_rate: float) -> float:
        """Return the minimum offset that accepts at most the fraction `false_accept_rate` of impostor trials."""
        margins = np.sort(self._impostor_margins[~self._is_enrolled])[::-1]
        return math.nextafter(margins[int(false_accept_rate * len(margins))], math.inf) if len(margins) else 0

    def count_identity_drops(self, threshold_offset: float = 0.0) -> int:
        """Return the number of video frames in which a person who was identified in the previous frame is not."""
        trials = sorted(self.trials, key=lambda trial: (trial.gallery_index, str(trial.file), trial.frame_index))
        return sum(
            current.frame_index > 0 and previous.genuine_margin >= threshold_offset > current.genuine_margin
            for previous, current in pairwise(trials)
        )


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    enrolled_files: Mapping[str, Sequence[Path]]  # by person
    gallery_sizes: Sequence[int]  # the number of people in each gallery
    trials: Sequence[Trial]
    errors: Sequence[SourceError]  # one per rejected file
    rotation_degrees: int = 0  # the rotation that the boxes in `trials` refer to

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics(self.trials)

    @property
    def summary(self) -> str:
        """One sentence that gives the numbers of probes, people and galleries."""
        min_size, max_size = min(self.gallery_sizes), max(self.gallery_sizes)
        sizes = _format_count(max_size, "person", "people")
        if min_size < max_size:
            sizes = f"{min_size:,} to {max_size:,} people"
        probes = _format_count(self.metrics.compute_rates()["not_found"].total, "picture", "pictures")
        people = _format_count(len({trial.person for trial in self.trials}), "person", "people")
        galleries = _format_count(len(self.gallery_sizes), "gallery", "galleries")
        return f"{probes} of {people}, put to {galleries} of {sizes}."


def _format_count(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"
