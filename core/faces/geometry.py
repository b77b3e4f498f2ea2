"""The twelve landmarks, and the similarity transform and bounding box derived from them."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eigenblock.core.common.array_types import Complex64Array, Float32Array

LANDMARK_NAMES = (
    *("eye_l", "eye_r", "eye_l_outer", "eye_l_inner", "eye_r_inner", "eye_r_outer"),
    *("nose_tip", "mouth_l", "mouth_r", "lip_top", "lip_bottom", "chin"),
)
MIRRORED_INDICES = (1, 0, 5, 4, 3, 2, 6, 8, 7, 9, 10, 11)  # landmark order after a horizontal flip

# In face coordinates: the origin is the midpoint of the eyes, and the unit is the eye distance.
MEAN_SHAPE = np.array(
    [
        *[(-0.5, 0.0), (0.5, 0.0), (-0.67, 0.03), (-0.295, 0.05), (0.295, 0.05), (0.67, 0.03)],
        *[(0.0, 0.57), (-0.44, 1.1), (0.44, 1.1), (0.0, 1.0), (0.0, 1.33), (0.0, 1.91)],
    ],
    np.float32,
)
FACE_CENTER = 0.5j


def compute_eye_distance(landmarks: Float32Array) -> float:
    """Return the distance in pixels between the two eye centers of `landmarks`, (12, 2)."""
    return math.dist(*landmarks[:2].tolist())


def compute_bounding_box(landmarks: Float32Array) -> tuple[float, float, float, float]:
    """Return x, y, width and height in pixels of the axis-aligned box from brow to chin."""
    transform = SimilarityTransform.from_landmarks(landmarks)
    width, height = 2.2 * transform.eye_distance, 2.7 * transform.eye_distance
    return transform.center.real - width / 2, transform.center.imag - height / 2, width, height


class SimilarityTransform(NamedTuple):
    """The map from face coordinates to image pixels, `origin + axis * point`. Points are complex numbers, x + jy."""

    origin: complex  # midpoint of the eyes
    axis: complex  # vector from the left eye to the right eye, as seen in the image

    @classmethod
    def from_center(cls, x: float, y: float, eye_distance: float, roll_degrees: float = 0.0) -> Self:
        """Return the transform that maps `FACE_CENTER` to (`x`, `y`)."""
        axis = cmath.rect(eye_distance, math.radians(roll_degrees))
        return cls(complex(x, y) - FACE_CENTER * axis, axis)

    @classmethod
    def from_eyes(cls, landmarks: Float32Array) -> Self:
        """Return the transform that maps the mean shape's eyes exactly onto the first two `landmarks`."""
        left_eye, right_eye = as_complex(landmarks)[:2].tolist()
        return cls((left_eye + right_eye) / 2, right_eye - left_eye)

    @classmethod
    def from_landmarks(cls, landmarks: Float32Array) -> Self:
        """Return the weighted least-squares fit of the mean shape to `landmarks`, (12, 2)."""
        return cls.from_points(as_complex(landmarks).tolist())

    @classmethod
    def from_points(cls, points: Sequence[complex]) -> Self:
        """Like `from_landmarks`, for twelve points as x + jy."""
        return cls(*multiply_points(_TRANSFORM_FIT_ROWS, points))

    @property
    def center(self) -> complex:
        return self.origin + FACE_CENTER * self.axis

    @property
    def eye_distance(self) -> float:
        return abs(self.axis)

    @property
    def roll_degrees(self) -> float:
        """Clockwise rotation in the image plane."""
        return math.degrees(cmath.phase(self.axis))

    def rescale(self, scale: float) -> SimilarityTransform:
        """Return the same face in a copy of the image that is `scale` times as large."""
        return (
            self
            if scale == 1
            else SimilarityTransform(self.origin * scale + (scale - 1) * (0.5 + 0.5j), self.axis * scale)
        )

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Convert complex `points` from face coordinates to image pixels."""
        return self.origin + self.axis * points

    def from_image(self, points: np.ndarray) -> np.ndarray:
        """Convert complex `points` from image pixels to face coordinates."""
        return (points - self.origin) / self.axis

    def compute_landmarks(self) -> Float32Array:
        """Return the mean shape in image pixels, (12, 2)."""
        return as_points(self.to_image(as_complex(MEAN_SHAPE)))

    def overlaps(self, other: SimilarityTransform) -> bool:
        """Return whether the centers are within 1.1 eye distances, too close to belong to different faces."""
        distance = abs(self.origin - other.origin + FACE_CENTER * (self.axis - other.axis)) / 1.1
        return distance < abs(self.axis) or distance < abs(other.axis)


def multiply_points(matrix: Sequence[Sequence[complex]], points: Sequence[complex]) -> list[complex]:
    """Return `matrix @ points`. For twelve points, Python's arithmetic is faster than NumPy's dispatch."""
    return [math.sumprod(row, points) for row in matrix]  # type: ignore[arg-type]  # the stub omits complex


def as_complex(points: Float32Array) -> Complex64Array:
    """Convert (..., 2) x and y to (...) x + jy."""
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]


def as_points(points: NDArray[np.complexfloating]) -> Float32Array:
    """Convert (...) x + jy to (..., 2) x and y."""
    return points.astype(np.complex64)[..., None].view(np.float32)


# Pupils move with the gaze, and the lower lip and chin with speech, so they have low weights.
_FIT_WEIGHTS = np.array([0.3, 0.3, 1.2, 1.2, 1.2, 1.2, 0.7, 0.8, 0.8, 1, 0.3, 0.3])
# (2, 12): maps complex landmarks to the least-squares origin and axis.
TRANSFORM_FIT_MATRIX = (
    np.linalg.pinv(np.stack([_FIT_WEIGHTS, _FIT_WEIGHTS * as_complex(MEAN_SHAPE)], axis=1)) * _FIT_WEIGHTS
)
_TRANSFORM_FIT_ROWS = TRANSFORM_FIT_MATRIX.tolist()
