"""Selective matching with a learned table: A(m,n) is the sum of the table rows that the blocks' code words select."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int8Array, Int16Array, Int64Array, UInt16Array
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.simd import INT16_WIDTH, add_vector, store_vector, zero_vector


class FaceView(NamedTuple):
    """The kind of face that one vote table responds to."""

    roll_degrees: float = 0.0  # clockwise
    yaw_sign: int = 0  # -1 and 1 for a head turned to the image's left and right
    is_masked: bool = False


VIEWS = (FaceView(-22), FaceView(), FaceView(22), FaceView(yaw_sign=-1), FaceView(yaw_sign=1), FaceView(is_masked=True))
WINDOW_BLOCKS = 10  # block positions per side of the detection window
BORDER_PADDING = 3  # block positions by which a window may extend beyond the image

_VIEW_COUNT = len(VIEWS)
_PACKED_SIZE = 2 * INT16_WIDTH  # holds WINDOW_BLOCKS * _VIEW_COUNT votes
_TRIMMED_CELLS = WINDOW_BLOCKS - 1 - BORDER_PADDING  # per side of the full correlation


@dataclass(frozen=True, eq=False)
class VoteTable:
    weights: Int8Array  # (codes, rows, columns, views): the vote of each code word at each position in the window
    weight_scale: float  # log-odds per unit of `weights`
    priors: Float32Array  # (views,), log-odds before any vote

    def accumulate_votes(self, codes: UInt16Array, grid: Int64Array) -> VoteAccumulator:
        """Return A(m,n) of every level, from `codes`, (cells,), and `BlockFeatures.grid`."""
        return VoteAccumulator(self, *_accumulate_votes(codes, grid, self._packed_weights, self._rounded_priors))

    @cached_property
    def _rounded_priors(self) -> Int16Array:
        return np.round(self.priors / self.weight_scale).astype(np.int16)

    @cached_property
    def _packed_weights(self) -> Int8Array:
        """Two SIMD vectors per code word and window column. Rows are flipped: a lower block votes further up."""
        flipped = self.weights[:, ::-1].transpose(0, 2, 1, 3).reshape(len(self.weights), WINDOW_BLOCKS, -1)
        padded = np.pad(flipped, ((0, 0), (0, 0), (0, _PACKED_SIZE - WINDOW_BLOCKS * _VIEW_COUNT)))
        return padded.reshape(len(self.weights), -1)


@dataclass(frozen=True, eq=False)
class VoteAccumulator:
    """Cell (row, column) of a level scores the window whose first block is (row, column) - `BORDER_PADDING`."""

    table: VoteTable
    sums: Int16Array  # (columns, rows, views) per level, flattened and concatenated
    layout: Int64Array  # (levels, 3): offset in `sums`, row count, column count

    def get_level(self, index: int) -> Float32Array:
        """Return A(m,n) in log-odds, (rows, columns, views)."""
        offset, row_count, column_count = self.layout[index].tolist()
        sums = self.sums[offset : offset + row_count * column_count * _VIEW_COUNT]
        sums = sums.reshape(column_count, row_count, _VIEW_COUNT)
        return sums.transpose(1, 0, 2) * np.float32(self.table.weight_scale)

    def find_maxima(self, threshold: float) -> Int64Array:
        """Return the local maxima above `threshold` log-odds, best first, (n, 5): level, row, column, view, sum."""
        maxima = _find_maxima(self.sums, self.layout, round(threshold / self.table.weight_scale))
        return maxima[np.argsort(-maxima[:, 4], kind="stable")]


@jit_compile
def _accumulate_votes(
    codes: UInt16Array, grid: Int64Array, table: Int8Array, priors: Int16Array
) -> tuple[Int16Array, Int64Array]:
    layout = np.empty(grid.shape, np.int64)
    total_size = 0
    for level in range(len(grid)):
        row_count = grid[level, 1] + BORDER_PADDING - _TRIMMED_CELLS - 1
        column_count = grid[level, 2] + BORDER_PADDING - _TRIMMED_CELLS - 1
        layout[level, 0], layout[level, 1], layout[level, 2] = total_size, row_count, column_count
        total_size += row_count * column_count * _VIEW_COUNT
    sums = np.empty(total_size, np.int16)
    for level in range(len(grid)):
        first_cell, row_count, column_count = grid[level]
        # Two vectors hold the votes of one window column, so a row of blocks is summed in registers.
        column_stride = row_count * _VIEW_COUNT + _PACKED_SIZE
        untrimmed = np.zeros(layout[level, 2] * column_stride, np.int16)
        table_offsets = np.zeros(column_count + 2 * BORDER_PADDING, np.int64)
        for row in range(row_count - 1):
            row_offsets, row_codes = table_offsets[BORDER_PADDING:], codes[first_cell + row * column_count :]
            for column in range(column_count - 1):
                row_offsets[column] = row_codes[column] * (WINDOW_BLOCKS * _PACKED_SIZE)
            for column in range(layout[level, 2]):
                offset = column * column_stride + row * _VIEW_COUNT
                first = add_vector(zero_vector(np.int16), untrimmed, offset)
                second = add_vector(zero_vector(np.int16), untrimmed, offset + INT16_WIDTH)
                for x in range(WINDOW_BLOCKS):
                    start = table_offsets[np.uint64(column + x)] + x * _PACKED_SIZE
                    first, second = add_vector(first, table, start), add_vector(second, table, start + INT16_WIDTH)
                store_vector(first, untrimmed, offset)
                store_vector(second, untrimmed, offset + INT16_WIDTH)
        level_offset, row_count, column_count = layout[level]
        column_priors = np.empty(row_count * _VIEW_COUNT, np.int16)
        for i in range(len(column_priors)):
            column_priors[i] = priors[i % _VIEW_COUNT]
        for column in range(column_count):
            output = sums[level_offset + column * len(column_priors) :]
            trimmed = untrimmed[column * column_stride + _TRIMMED_CELLS * _VIEW_COUNT :]
            for i in range(len(column_priors)):
                output[i] = trimmed[i] + column_priors[i]
    return sums, layout


@jit_compile
def _find_maxima(sums: Int16Array, layout: Int64Array, threshold: int) -> Int64Array:
    records = []
    for level in range(len(layout)):
        offset, row_count, column_count = layout[level]
        column_length = row_count * _VIEW_COUNT
        cells = sums[offset : offset + column_count * column_length].reshape(column_count, column_length)
        for column in range(column_count):
            scores, column_maximum = cells[column], np.int16(threshold)
            for i in range(len(scores)):
                column_maximum = max(column_maximum, scores[i])
            if column_maximum > threshold:
                for i in range(len(scores)):
                    if scores[i] > threshold:
                        row = i // _VIEW_COUNT
                        maximum = scores[i]
                        for x in range(max(column - 1, 0), min(column + 2, column_count)):
                            for j in range(max(row - 1, 0) * _VIEW_COUNT, min(row + 2, row_count) * _VIEW_COUNT):
                                maximum = max(maximum, cells[x, j])
                        if scores[i] == maximum:
                            records.append((level, row, column, i % _VIEW_COUNT, np.int64(scores[i])))
    maxima = np.empty((len(records), 5), np.int64)
    for index, record in enumerate(records):
        for i in range(5):
            maxima[index, i] = record[i]
    return maxima
