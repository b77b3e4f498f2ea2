"""Square patches around faces, sampled from a pyramid of octaves."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.faces.geometry import FACE_CENTER, SimilarityTransform
from eigenblock.core.numeric.intensity import LOG_INTENSITIES
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.pyramid import Pyramid

_MAX_STEP = 1.6  # level pixels between samples; a larger step would alias


def sample_patches(octaves: Pyramid, transforms: Sequence[SimilarityTransform], size: int, span: float) -> UInt8Array:
    """Return (n, size, size) upright patches that cover `span` eye distances around each face's center."""
    windows = np.fromiter(chain.from_iterable(transforms), np.complex128)  # far faster than np.array on tuples
    return _sample_patches(octaves.pixels, octaves.layout, octaves.scales[0], windows, size, span)


def standardize_patches(patches: UInt8Array) -> Float32Array:
    """Return each patch's log intensity at zero mean and about unit deviation, (n, size / 4, size / 4, 16)."""
    return _standardize_patches(patches, LOG_INTENSITIES)


@jit_compile
def _sample_patches(
    pixels: UInt8Array, layout: Int64Array, first_scale: float, windows: np.ndarray, size: int, span: float
) -> UInt8Array:
    """Interpolate bilinearly with a replicated border. With separate loops, only the gather stays scalar."""
    count = size * size
    patches, indices = np.empty((len(windows) // 2, count), np.uint8), np.empty(count, np.uint32)
    xs, ys = np.empty(count, np.float32), np.empty(count, np.float32)
    upper, lower = np.empty(count, np.uint16), np.empty(count, np.uint16)
    inverse_size = np.float32(1 / size)
    for index in range(len(patches)):
        origin, axis = windows[2 * index], windows[2 * index + 1]
        level, scale = 0, first_scale
        while abs(axis) * span / size * scale > _MAX_STEP and level + 1 < len(layout):
            level, scale = level + 1, scale / 2
        offset, height, width = layout[level, 0], layout[level, 1], layout[level, 2]
        step = axis * span / size * scale
        corner = (origin + FACE_CENTER * axis + (0.5 + 0.5j)) * scale - (0.5 + step * (size - 1) / 2) * (1 + 1j)
        step_x, step_y = np.float32(step.real), np.float32(step.imag)
        for i in range(count):
            position = np.float32(np.int32(i))
            row = np.floor((position + np.float32(0.5)) * inverse_size)
            column = position - row * np.float32(size)
            x = np.float32(corner.real) + column * step_x - row * step_y
            y = np.float32(corner.imag) + column * step_y + row * step_x
            x = min(max(np.float32(0), x), np.float32(width - 1.01))
            y = min(max(np.float32(0), y), np.float32(height - 1.01))
            indices[i] = np.int32(y) * np.int32(width) + np.int32(x)
            xs[i], ys[i] = x - np.floor(x), y - np.floor(y)
        this_row, next_row = pixels[offset:], pixels[offset + width :]
        for i in range(count):
            # With unsigned indices, each pixel pair compiles to one load.
            left, right = np.uint64(indices[i]), np.uint64(indices[i]) + np.uint64(1)
            upper[i], lower[i] = this_row[left] | this_row[right] << 8, next_row[left] | next_row[right] << 8
        for i in range(count):
            a, b = np.float32(upper[i] & 255), np.float32(upper[i] >> 8)
            c, d = np.float32(lower[i] & 255), np.float32(lower[i] >> 8)
            top, bottom = a + xs[i] * (b - a), c + xs[i] * (d - c)
            patches[index, i] = np.int32(top + ys[i] * (bottom - top) + np.float32(0.5))
    return patches.reshape(len(patches), size, size)


@jit_compile
def _standardize_patches(patches: UInt8Array, logarithms: Float32Array) -> Float32Array:
    side = patches.shape[1] // 4
    tiles = np.empty((len(patches), side, side, 16), np.float32)
    for index in range(len(patches)):
        for y in range(4 * side):
            for column in range(side):
                for x in range(4):
                    tiles[index, y // 4, column, 4 * (y % 4) + x] = logarithms[patches[index, y, 4 * column + x]]
        values, total, square_total = tiles[index].ravel(), np.float32(0), np.float32(0)
        for i in range(len(values)):
            total += values[i]
        mean = total / np.float32(len(values))
        for i in range(len(values)):
            square_total += (values[i] - mean) * (values[i] - mean)
        gain = np.float32(1 / (np.sqrt(square_total / len(values)) + 0.03))
        for i in range(len(values)):
            values[i] = (values[i] - mean) * gain
    return tiles
