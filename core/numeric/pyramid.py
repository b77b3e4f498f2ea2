"""Image pyramids, with all levels concatenated in one buffer so that each later stage is a single pass."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eigenblock.core.common.array_types import Int64Array, UInt8Array
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.simd import LOOKUP_WIDTH, look_up_bytes

MAX_STEP = 2.0  # source pixels per pixel of a level
_RUN_LENGTH = LOOKUP_WIDTH // 2


@dataclass(frozen=True, eq=False)
class Pyramid:
    shape: tuple[int, int]  # height and width of the original image
    scales: tuple[float, ...]  # level pixels per original pixel, descending
    layout: Int64Array  # (levels, 3): each level's offset in `pixels`, height and width
    pixels: UInt8Array

    def __len__(self) -> int:
        return len(self.scales)

    def get_level(self, index: int) -> UInt8Array:
        """Return a (height, width) view of level `index`."""
        offset, height, width = self.layout[index].tolist()
        return self.pixels[offset : offset + height * width].reshape(height, width)

    def to_original(self, index: int, coordinate: float) -> float:
        """Convert an x or y coordinate from level `index` to the original image."""
        return (coordinate + 0.5) / self.scales[index] - 0.5


def build_pyramid(
    gray: UInt8Array, first_scale: float = 1.0, scale_step: float = 2 ** (1 / 4), min_side: int = 48
) -> Pyramid:
    """Scale `gray` by `first_scale`, then downscale by `scale_step` while both sides have `min_side` pixels or more."""
    shape = gray.shape[0], gray.shape[1]
    scales, layout, pixel_count = _compute_layout(shape, first_scale, scale_step, min_side)
    pixels = _build_levels(np.ascontiguousarray(gray), layout, pixel_count, 1 / first_scale, float(scale_step))
    return Pyramid(shape, scales, layout, pixels)


def build_octave_pyramid(gray: UInt8Array) -> Pyramid:
    """Return `gray` and its successive halvings down to 24 pixels a side; a smaller image gets one level."""
    return build_pyramid(gray, scale_step=2.0, min_side=max(2, min(*gray.shape, 24)))


def build_single_level_pyramid(gray: UInt8Array) -> Pyramid:
    """Return a pyramid whose only level is `gray`, for single-scale matching as in the QCEB paper."""
    return build_pyramid(gray, scale_step=math.inf, min_side=1)


@lru_cache(maxsize=64)
def _compute_layout(
    shape: tuple[int, int], first_scale: float, scale_step: float, min_side: int
) -> tuple[tuple[float, ...], Int64Array, int]:
    scales, layout, pixel_count = [], [], 0
    scale, height, width = first_scale, round(shape[0] * first_scale), round(shape[1] * first_scale)
    while min(height, width) >= min_side:
        scales.append(scale)
        layout.append((pixel_count, height, width))
        pixel_count += height * width
        scale, height, width = scale / scale_step, round(height * (1 / scale_step)), round(width * (1 / scale_step))
    if first_scale < 1 / MAX_STEP or (len(scales) > 1 and scale_step > MAX_STEP):
        raise ValueError(f"first_scale={first_scale} or scale_step={scale_step} downscales by more than {MAX_STEP}")
    return tuple(scales), np.array(layout, np.int64).reshape(-1, 3), pixel_count


@jit_compile
def _build_levels(gray: UInt8Array, layout: Int64Array, pixel_count: int, first_step: float, step: float) -> UInt8Array:
    """Resize each level from the previous one: small bilinear steps are cheap and do not alias."""
    pixels, previous = np.empty(pixel_count, np.uint8), gray
    for index in range(len(layout)):
        offset, height, width = layout[index]
        level = pixels[offset : offset + height * width].reshape(height, width)
        if index == 0 and first_step == 1:
            target, source = level.ravel(), gray.ravel()
            for i in range(len(target)):
                target[i] = source[i]
        else:
            _resize_bilinear(previous, level, step if index else first_step)
        previous = level
    return pixels


@jit_compile
def _resize_bilinear(source: UInt8Array, target: UInt8Array, step: float) -> None:
    """Resize in 8-bit fixed point, which is several times faster than `cv2.resize` on images this small."""
    width = target.shape[1]
    padded_width = -(-width // _RUN_LENGTH) * _RUN_LENGTH
    # The pixel pairs for each run of outputs are within LOOKUP_WIDTH pixels of the run's start.
    starts, pair_indices = np.empty(padded_width // _RUN_LENGTH, np.int64), np.empty(2 * padded_width, np.uint8)
    x_weights = np.empty(padded_width, np.uint16)
    for x in range(padded_width):
        left, x_weights[x] = _map_to_source(x, step, source.shape[1])
        if x % _RUN_LENGTH == 0:
            starts[x // _RUN_LENGTH] = left
        pair_indices[2 * x] = index = left - starts[x // _RUN_LENGTH]
        pair_indices[2 * x + 1] = index + 1
    blended_row, pairs = np.zeros(source.shape[1] + LOOKUP_WIDTH, np.uint8), np.empty(2 * padded_width, np.uint8)
    packed_pairs = pairs.view(np.uint16)
    for y in range(len(target)):
        top, y_weight = _map_to_source(y, step, len(source))
        upper_row, lower_row, target_row = source[top], source[min(top + 1, len(source) - 1)], target[y]
        for x in range(len(upper_row)):
            blended_row[x] = _blend_pixels(upper_row[x], lower_row[x], y_weight)
        for run in range(len(starts)):
            look_up_bytes(blended_row, starts[run], pair_indices, pairs, run * LOOKUP_WIDTH)
        for x in range(width):
            target_row[x] = _blend_pixels(packed_pairs[x] & 255, packed_pairs[x] >> 8, x_weights[x])


@jit_compile
def _map_to_source(index: int, step: float, length: int) -> tuple[int, np.uint16]:
    """Return the source index preceding target pixel `index`, and the weight of the next source pixel in 256ths."""
    position = min(max((index + 0.5) * step - 0.5, 0), length - 1)
    return int(position), np.uint16((position - int(position)) * 256 + 0.5)


@jit_compile
def _blend_pixels(a: np.integer, b: np.integer, b_weight: np.uint16) -> np.integer:
    return np.uint16(a * np.uint16(256 - b_weight) + b * b_weight + 128) >> 8
