"""Selection of the primary face among the faces of one frame."""

import math
from collections.abc import Sequence

from eigenblock.core.faces.crop import CROP_RADIUS
from eigenblock.core.faces.geometry import compute_eye_distance
from eigenblock.core.results import Face

BACKGROUND_SIZE_RATIO = 1.5  # a face is in the background if another has at least this multiple of its eye distance


def find_foreground_faces(faces: Sequence[Face]) -> list[Face]:
    """Return the faces whose eye distance is within `BACKGROUND_SIZE_RATIO` of the largest."""
    max_eye_distance = max((compute_eye_distance(face.landmarks) for face in faces), default=0.0)
    return [face for face in faces if BACKGROUND_SIZE_RATIO * compute_eye_distance(face.landmarks) > max_eye_distance]


def find_primary_face(faces: Sequence[Face]) -> Face | None:
    """Return the only foreground face, or None if there are none or several."""
    foreground_faces = find_foreground_faces(faces)
    return foreground_faces[0] if len(foreground_faces) == 1 else None


def is_isolated(face: Face, faces: Sequence[Face]) -> bool:
    """Return whether the centers of all other `faces` lie outside the crop of `face`."""
    half_diagonal = math.sqrt(2) * CROP_RADIUS * compute_eye_distance(face.landmarks)
    return all(math.dist(_get_center(face), _get_center(other)) > half_diagonal for other in faces if other is not face)


def _get_center(face: Face) -> tuple[float, float]:
    x, y, width, height = face.box
    return x + width / 2, y + height / 2
