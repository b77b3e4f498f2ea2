"""Section II: adjacent pixel intensity differences, quantized by table lookup and counted per region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.numeric.jit import jit_compile


@jit_compile
def compute_differences(face: np.ndarray) -> tuple[Float32Array, Float32Array]:
    """Eq. (1): return dIx and dIy, each (height - 1, width - 1), for a gray `face`, (height, width)."""
    height, width = face.shape[0] - 1, face.shape[1] - 1
    dx, dy = np.empty((height, width), np.float32), np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            pixel = np.float32(face[y, x])
            dx[y, x], dy[y, x] = np.float32(face[y, x + 1]) - pixel, np.float32(face[y + 1, x]) - pixel
    return dx, dy


@dataclass(frozen=True)
class Quantizer:
    """Fig. 3: the same quantization levels along both axes of the (dIx, dIy) plane, symmetric about zero."""

    edges: tuple[float, ...] = (1, 2, 4, 7, 12, 20)  # the magnitude at which each nonzero level begins
    resolution: float = 1.0  # of the lookup table; every edge is a multiple of it

    @property
    def level_count(self) -> int:
        return 2 * len(self.edges) + 1

    def compute_bins(self, dx: Float32Array, dy: Float32Array) -> UInt8Array:
        """Return `level(dIy) * level_count + level(dIx)` for each pixel; level 0 is the most negative."""
        bins = _look_up_bins(dx.ravel(), dy.ravel(), self._lookup_table, np.float32(1 / self.resolution))
        return bins.reshape(dx.shape)

    @cached_property
    def _lookup_table(self) -> UInt8Array:
        """The level of each multiple of `resolution` from `-edges[-1]` to `edges[-1]`."""
        edges = np.round(np.array(self.edges) / self.resolution)
        steps = np.arange(-edges[-1], edges[-1] + 1)
        return (len(edges) + np.sign(steps) * np.searchsorted(edges, np.abs(steps), side="right")).astype(np.uint8)


def compute_region_histograms(bins: UInt8Array, regions: Int64Array, bin_count: int) -> Float32Array:
    """Return the counts, (regions, bin_count), of `bins` in each region (x, y, width, height), clipped to the image."""
    return _count_bins(np.ascontiguousarray(bins), np.ascontiguousarray(regions, np.int64), bin_count)


@jit_compile
def _look_up_bins(dx: Float32Array, dy: Float32Array, table: UInt8Array, scale: np.float32) -> UInt8Array:
    zero_index, level_count = len(table) // 2, table[-1] + 1
    limit = np.float32(zero_index)
    bins = np.empty(len(dx), np.uint8)
    for i in range(len(bins)):
        x_index = int(min(max(dx[i] * scale, -limit), limit)) + zero_index
        y_index = int(min(max(dy[i] * scale, -limit), limit)) + zero_index
        bins[i] = table[np.uint64(y_index)] * level_count + table[np.uint64(x_index)]
    return bins


@jit_compile
def _count_bins(bins: UInt8Array, regions: Int64Array, bin_count: int) -> Float32Array:
    counts = np.zeros((len(regions), bin_count), np.int32)
    for index in range(len(regions)):
        x, y, width, height = regions[index]
        histogram = counts[index]
        for row in range(max(y, 0), min(y + height, len(bins))):
            for bin_index in bins[row, max(x, 0) : max(x + width, 0)]:
                histogram[bin_index] += 1
    return counts.astype(np.float32)
