"""A recognizer's predictions for one frame of a known person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

type Box = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True, slots=True)
class Prediction:
    """The recognizer's output for one face."""

    box: Box
    nearest_name: str | None  # None for an empty gallery
    margin: float  # the score minus the threshold; the face is identified at 0 and above
    rejection_reason: str | None = None  # set if the face is rejected at every threshold

    @property
    def effective_margin(self) -> float:
        """`margin`, or -inf if no threshold identifies the face."""
        return -math.inf if self.rejection_reason or self.nearest_name is None else self.margin


@dataclass(frozen=True, slots=True)
class Trial:
    """One frame of `person`, matched against one gallery."""

    person: str
    file: Path
    frame_index: int
    gallery_index: int
    is_enrolled: bool  # False if `person` is an impostor for this gallery
    predictions: Sequence[Prediction]  # widest face first; that face is assumed to be `person`

    @property
    def is_rank1(self) -> bool:
        return bool(self.predictions) and self.predictions[0].nearest_name == self.person

    @property
    def genuine_margin(self) -> float:
        """The effective margin of the correct identification, or -inf if `person` is not at rank 1."""
        return self.predictions[0].effective_margin if self.is_rank1 else -math.inf

    @property
    def strongest_impostor(self) -> Prediction | None:
        """The prediction of another name with the highest effective margin. Background faces are included."""
        incorrect = (prediction for prediction in self.predictions if prediction.nearest_name != self.person)
        return max(incorrect, key=lambda prediction: prediction.effective_margin, default=None)

    @property
    def impostor_margin(self) -> float:
        """The effective margin of `strongest_impostor`; at 0 and above, the trial is a misidentification."""
        impostor = self.strongest_impostor
        return impostor.effective_margin if impostor else -math.inf
