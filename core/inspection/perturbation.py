"""Synthetic occlusion and side lighting, applied to a copy of a frame."""

from dataclasses import dataclass, replace
from typing import Self, cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.frames import Frame, convert_to_gray

type NormalizedPoint = tuple[float, float]  # fractions of the image's width and height

# Fractions of the image's longer side.
STROKE_WIDTH = 0.05
LIGHT_SIGMA = 0.2

MIN_GAIN, MAX_GAIN = 0.2, 1.7  # far from the light, and at its position
GAIN_MAP_SIZE = 64
GAIN_FIXED_POINT_SCALE = 128


@dataclass(frozen=True)
class Perturbation:
    occlusion_strokes: tuple[tuple[NormalizedPoint, ...], ...] = ()  # black polylines, as in QCEB, Fig. 6
    light_position: NormalizedPoint | None = None

    @property
    def is_empty(self) -> bool:
        return not self.occlusion_strokes and self.light_position is None

    def with_stroke_point(self, point: NormalizedPoint, starts_stroke: bool) -> Self:
        """Return a copy with `point` as a new occlusion stroke, or appended to the last one."""
        strokes = self.occlusion_strokes
        if starts_stroke or not strokes:
            return replace(self, occlusion_strokes=(*strokes, (point,)))
        return replace(self, occlusion_strokes=(*strokes[:-1], (*strokes[-1], point)))

    def apply_to_frame(self, frame: Frame) -> Frame:
        """Return a perturbed grayscale copy of `frame`, or `frame` itself if the perturbation is empty."""
        if self.is_empty:
            return frame
        image = self._apply_to_image(convert_to_gray(frame.picture))
        return replace(frame, picture=image, gray=self._apply_to_image(frame.gray))

    def _apply_to_image(self, gray: UInt8Array) -> UInt8Array:
        size = gray.shape[1], gray.shape[0]
        output: np.ndarray = gray.copy()
        if self.light_position:
            output = cv2.multiply(output, _create_gain_map(self.light_position, size), scale=1 / GAIN_FIXED_POINT_SCALE)
        for stroke in self.occlusion_strokes:
            points = (np.array([stroke[0], *stroke]) * size).astype(np.int32)
            cv2.polylines(output, [points], False, (0,), max(1, round(STROKE_WIDTH * max(size))))
        return cast(UInt8Array, output)


def _create_gain_map(light_position: NormalizedPoint, size: tuple[int, int]) -> np.ndarray:
    """Return a Gaussian gain in fixed point, for an image of `size` (width, height)."""
    dx, dy = (
        (np.linspace(0, 1, GAIN_MAP_SIZE) - coordinate) * side / max(size)
        for coordinate, side in zip(light_position, size, strict=True)
    )
    falloff = np.exp(-(dx**2 + dy[:, None] ** 2) / (2 * LIGHT_SIGMA**2))
    return cv2.resize((GAIN_FIXED_POINT_SCALE * (MIN_GAIN + (MAX_GAIN - MIN_GAIN) * falloff)).astype(np.uint8), size)
