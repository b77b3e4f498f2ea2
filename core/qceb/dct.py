"""Section 2: the block-wise 2D DCT, and each block's AC energy."""

import math
from functools import lru_cache

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.pyramid import Pyramid
from eigenblock.core.numeric.simd import FLOAT32_WIDTH, add_scaled_vector, store_vector, zero_vector


@lru_cache
def compute_dct_basis(size: int, frequency_count: int) -> Float32Array:
    """Return the lowest-frequency rows of the orthonormal DCT-II matrix, (frequency_count, size)."""
    frequency, position = np.ogrid[:frequency_count, :size]
    scale = np.where(frequency == 0, np.sqrt(1 / size), np.sqrt(2 / size))
    return (scale * np.cos((2 * position + 1) * np.pi * frequency / (2 * size))).astype(np.float32)


def compute_block_dct(pyramid: Pyramid, size: int, step: int, frequency_count: int) -> tuple[Int64Array, Float32Array]:
    """Eq. (2): transform a block of `size` x `size` pixels at every `step` pixels of every level.

    Returns the grid, (levels, 3), with each level's first cell, row count and column count, and the coefficients,
    (frequency_count ** 2, cells), with B(u,v) in row `v * frequency_count + u`. The coefficients of a block that
    extends beyond its level are undefined.
    """
    if size % step:
        raise ValueError(f"size={size} must be a multiple of step={step}")
    if frequency_count % 4 or not 0 < frequency_count <= size:
        raise ValueError(f"frequency_count={frequency_count} must be a multiple of 4 from 4 to size={size}")
    return _compute_block_dct(pyramid.pixels, pyramid.layout, compute_dct_basis(size, frequency_count), step)


def compute_inverse_dct(coefficients: np.ndarray, size: int) -> Float32Array:
    """Reconstruct (..., size, size) pixels from (..., frequency_count ** 2) coefficients."""
    frequency_count = math.isqrt(coefficients.shape[-1])
    basis = compute_dct_basis(size, frequency_count)
    return basis.T @ coefficients.reshape(*coefficients.shape[:-1], frequency_count, frequency_count) @ basis


@jit_compile
def compute_ac_energy(coefficients: Float32Array) -> Float32Array:
    """Return the divisor of eq. (1)', (cells,): the L2 norm of each block's coefficients, excluding the DC term."""
    energy = np.zeros(coefficients.shape[1], np.float32)
    for row in range(1, len(coefficients)):
        plane = coefficients[row]
        for cell in range(len(energy)):
            energy[cell] += plane[cell] * plane[cell]
    for cell in range(len(energy)):
        energy[cell] = np.sqrt(energy[cell])
    return energy


@jit_compile
def _compute_block_dct(
    pixels: UInt8Array, layout: Int64Array, basis: Float32Array, step: int
) -> tuple[Int64Array, Float32Array]:
    frequency_count, size = basis.shape
    grid = np.empty(layout.shape, np.int64)
    total_cells = phase_length = 0
    for level in range(len(layout)):
        row_count, column_count = layout[level, 1] // step, layout[level, 2] // step
        grid[level, 0], grid[level, 1], grid[level, 2] = total_cells, row_count, column_count
        total_cells += row_count * column_count
        phase_length = max(phase_length, (row_count + size // step) * column_count + size + 2 * FLOAT32_WIDTH)
    coefficients = np.empty((frequency_count * frequency_count, total_cells), np.float32)
    # In the polyphase layout, the same tap of adjacent blocks is contiguous in memory.
    phases = np.zeros((step * step, phase_length), np.uint8)
    vertical = np.empty((frequency_count, step, phase_length), np.float32)
    tail = np.empty((frequency_count, FLOAT32_WIDTH), np.float32)
    x_taps, y_taps = np.empty(size, np.int64), np.empty(size, np.int64)
    for level in range(len(layout)):
        pixel_offset, height, width = layout[level]
        first_cell, row_count, column_count = grid[level]
        cell_count = row_count * column_count
        _split_phases(pixels[pixel_offset : pixel_offset + height * width].reshape(height, width), step, phases)
        for tap in range(size):
            x_taps[tap] = tap % step * phase_length + tap // step
            y_taps[tap] = tap % step * step * phase_length + tap // step * column_count
        for phase in range(step):
            start = phase * phase_length
            for offset in range(start, start + cell_count + FLOAT32_WIDTH + size // step, FLOAT32_WIDTH):
                _compute_dct_1d(basis, phases, offset, y_taps, vertical, offset, step * phase_length)
        for v in range(frequency_count):
            source, target = v * step * phase_length, v * frequency_count * total_cells + first_cell
            tail_start = cell_count // FLOAT32_WIDTH * FLOAT32_WIDTH
            for cell in range(0, tail_start, FLOAT32_WIDTH):
                _compute_dct_1d(basis, vertical, source + cell, x_taps, coefficients, target + cell, total_cells)
            _compute_dct_1d(basis, vertical, source + tail_start, x_taps, tail, 0, FLOAT32_WIDTH)
            for u in range(frequency_count):
                for cell in range(tail_start, cell_count):
                    coefficients[v * frequency_count + u, first_cell + cell] = tail[u, cell - tail_start]
    return grid, coefficients


@jit_compile
def _split_phases(image: UInt8Array, step: int, phases: UInt8Array) -> None:
    """Write `image[y::step, x::step]`, flattened, to `phases[y * step + x]`."""
    row_count, column_count = image.shape[0] // step, image.shape[1] // step
    concatenated_rows = np.empty(row_count * column_count * step, np.uint8)
    for y_phase in range(step):
        for row in range(row_count):
            source, target = image[row * step + y_phase], concatenated_rows[row * column_count * step :]
            for x in range(column_count * step):
                target[x] = source[x]
        for x_phase in range(step):
            source, target = concatenated_rows[x_phase:], phases[y_phase * step + x_phase]
            # The loop is duplicated because it vectorizes only with a constant stride.
            if step == 4:
                for cell in range(row_count * column_count):
                    target[cell] = source[np.uint64(cell * 4)]
            else:
                for cell in range(row_count * column_count):
                    target[cell] = source[np.uint64(cell * step)]


@jit_compile
def _compute_dct_1d(
    basis: Float32Array,
    source: np.ndarray,
    source_offset: int,
    taps: Int64Array,
    target: Float32Array,
    target_offset: int,
    target_stride: int,
) -> None:
    """Compute `FLOAT32_WIDTH` adjacent 1D DCTs, one per vector element.

    Tap t is read at `source_offset + taps[t]`, and frequency f is stored at `target_offset + f * target_stride`.
    """
    for f in range(0, len(basis), 4):
        a = b = c = d = zero_vector(np.float32)
        for t in range(len(taps)):
            a = add_scaled_vector(a, basis[f, t], source, source_offset + taps[t])
            b = add_scaled_vector(b, basis[f + 1, t], source, source_offset + taps[t])
            c = add_scaled_vector(c, basis[f + 2, t], source, source_offset + taps[t])
            d = add_scaled_vector(d, basis[f + 3, t], source, source_offset + taps[t])
        store_vector(a, target, target_offset + f * target_stride)
        store_vector(b, target, target_offset + (f + 1) * target_stride)
        store_vector(c, target, target_offset + (f + 2) * target_stride)
        store_vector(d, target, target_offset + (f + 3) * target_stride)
