"""Appearance features that take microseconds to compute, for detecting that a tracked face has changed."""

import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.patches import sample_patches
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.pyramid import Pyramid

ORIENTATION_COUNT, CELLS_PER_SIDE, CELL_STRIDE = 8, 9, 3
PATCH_SIZE, PATCH_SPAN = CELL_STRIDE * CELLS_PER_SIDE + 3, 2.1  # covers the face and excludes the background
STABLE_CELL_COUNT = CELLS_PER_SIDE**2 // 4
CHANGE_THRESHOLD = 0.03  # mean squared change per cell; well below the change between two different people

# A gradient g is split between its two nearest orientations: each gets max(0, min(a . g, b . g)). Rows are (a, b).
_ORIENTATIONS = np.arange(ORIENTATION_COUNT) * 2 * np.pi / ORIENTATION_COUNT
_BINNING_VECTORS = np.stack(
    [component(_ORIENTATIONS + sign * np.pi / 4) for sign in (-1, 1) for component in (np.cos, np.sin)], 1
).astype(np.float32)


def compute_appearance_features(octaves: Pyramid, transform: SimilarityTransform) -> Float32Array:
    """Return gradient histograms of the face at `transform`, shape (ORIENTATION_COUNT, CELLS_PER_SIDE**2)."""
    return compute_gradient_histograms(sample_patches(octaves, [transform], PATCH_SIZE, PATCH_SPAN)[0])


def has_appearance_changed(previous: Float32Array, current: Float32Array) -> bool:
    """Return whether the mean squared change per cell exceeds CHANGE_THRESHOLD."""
    return _compute_mean_change(previous, current, CELLS_PER_SIDE**2) > CHANGE_THRESHOLD


def compute_stable_region_change(previous: Float32Array, current: Float32Array) -> float:
    """Return the mean squared change of the 25% of the cells that changed least.

    A partial occlusion leaves some cells unchanged, whereas a cut to another person changes all of them.
    """
    return _compute_mean_change(previous, current, STABLE_CELL_COUNT)


@jit_compile
def _compute_mean_change(previous: Float32Array, current: Float32Array, cell_count: int) -> float:
    """Return the mean squared change of the `cell_count` cells that changed least."""
    changes = np.zeros(CELLS_PER_SIDE**2, np.float32)
    for orientation in range(ORIENTATION_COUNT):
        for cell in range(len(changes)):
            changes[cell] += (current[orientation, cell] - previous[orientation, cell]) ** 2
    total = 0.0
    for cell in range(len(changes)):
        rank = 0  # counting vectorizes, and compiles far faster than a sort
        for other in range(len(changes)):
            rank += (changes[other] < changes[cell]) | ((changes[other] == changes[cell]) & (other < cell))
        total += changes[cell] * (rank < cell_count)
    return total / cell_count


@jit_compile
def compute_gradient_histograms(patch: UInt8Array) -> Float32Array:
    """Pool the gradients of a patch in overlapping cells, and return the square roots of the normalized histograms."""
    pixels, count = patch.ravel(), (PATCH_SIZE - 1) * PATCH_SIZE - 1
    gx, gy = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        diagonal = np.float32(pixels[i + PATCH_SIZE + 1]) - np.float32(pixels[i])
        antidiagonal = np.float32(pixels[i + 1]) - np.float32(pixels[i + PATCH_SIZE])
        gx[i], gy[i] = diagonal + antidiagonal, diagonal - antidiagonal
    magnitudes, column_sums = np.zeros(count + 1, np.float32), np.empty(PATCH_SIZE, np.float32)
    histograms, norms = (
        np.empty((ORIENTATION_COUNT, CELLS_PER_SIDE**2), np.float32),
        np.zeros(CELLS_PER_SIDE**2, np.float32),
    )
    total = np.float32(0)
    for orientation in range(ORIENTATION_COUNT):
        ax, ay, bx, by = _BINNING_VECTORS[orientation]
        for i in range(count):
            magnitudes[i] = max(np.float32(0), min(ax * gx[i] + ay * gy[i], bx * gx[i] + by * gy[i]))
        for row in range(CELLS_PER_SIDE):
            for i in range(PATCH_SIZE):
                column_sums[i] = _apply_triangle_filter(magnitudes, row * CELL_STRIDE * PATCH_SIZE + i, PATCH_SIZE)
            for column in range(CELLS_PER_SIDE):
                cell, value = (
                    row * CELLS_PER_SIDE + column,
                    _apply_triangle_filter(column_sums, column * CELL_STRIDE, 1),
                )
                histograms[orientation, cell] = value
                norms[cell] += value
                total += value
    regularizer = np.float32(0.5 * total / len(norms) + 60)  # keeps the noise of a flat cell small
    for orientation in range(ORIENTATION_COUNT):
        for cell in range(len(norms)):
            histograms[orientation, cell] = np.sqrt(histograms[orientation, cell] / (norms[cell] + regularizer))
    return histograms


@jit_compile
def _apply_triangle_filter(values: Float32Array, start: int, stride: int) -> np.float32:
    """Return the sum of five values from `start`, `stride` apart, with weights 1, 2, 3, 2, 1."""
    first, step = np.uint64(start), np.uint64(stride)
    middle = first + step + step
    inner, outer = values[middle - step] + values[middle + step], values[first] + values[middle + step + step]
    return np.float32(3) * values[middle] + np.float32(2) * inner + outer
