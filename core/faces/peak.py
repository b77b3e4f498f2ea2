"""The face candidate that a detector passes to the landmark model."""

from typing import NamedTuple

from eigenblock.core.faces.geometry import SimilarityTransform


class Peak(NamedTuple):
    """A cell of the accumulation map A(m,n), and the face geometry that it implies in pixels of `Frame.gray`."""

    level: int  # pyramid level
    row: int  # in that level's A(m,n)
    column: int
    score: float
    x: float  # face center: half an eye distance below the midpoint of the eyes
    y: float
    eye_distance: float
    roll_degrees: float = 0.0  # clockwise

    def get_transform(self) -> SimilarityTransform:
        return SimilarityTransform.from_center(self.x, self.y, self.eye_distance, self.roll_degrees)
