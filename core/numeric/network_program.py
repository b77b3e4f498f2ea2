"""Converts a network file into the flat tables that the kernel of `network.py` executes.

Activations are stored with their padding, so that the inputs of one kernel row are contiguous.
"""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int8Array, Int16Array, Int32Array, Int64Array, UInt8Array
from eigenblock.core.numeric.dot_product import BLOCK_SIZE, MAX_WEIGHT

GROUP_SIZE = 6  # output pixels that share each load of weights; their accumulators fill AVX2's registers
INPUTS, RESIDUALS, OUTPUTS = 2, 2 + GROUP_SIZE, 2 + 2 * GROUP_SIZE  # first columns in `Program.groups`
_BUFFER_COUNT = 3  # a layer's input, its output and the residual


class Buffer(NamedTuple):
    """A padded activation map."""

    start: int
    height: int  # without the padding, like `width`
    width: int
    channel_count: int
    padding: int

    @property
    def row_size(self) -> int:
        return (self.width + 2 * self.padding) * self.channel_count

    @property
    def row_count(self) -> int:
        return self.height + 2 * self.padding

    def get_offsets(self, ys: Int64Array, xs: Int64Array) -> Int64Array:
        """Return the offsets of pixels in the activations; a negative coordinate is in the padding."""
        return self.start + (ys + self.padding) * self.row_size + (xs + self.padding) * self.channel_count


class Layer(NamedTuple):
    """One row of `Program.layers`."""

    first_group: int
    end_group: int
    output_count: int  # of channels
    kernel_height: int
    kernel_row_size: int
    input_row_size: int
    input_row_count: int  # 0 if the input has no padding to fill
    input_start: int
    zero_row_start: int


class Program(NamedTuple):
    layers: Int64Array
    groups: Int32Array  # per group: its range of kernel rows, then its pixels' INPUTS, RESIDUALS and OUTPUTS offsets
    weights: Int8Array  # per block of output channels and kernel row: (inputs / 4, BLOCK_SIZE, 4)
    initial_sums: Int16Array  # per block and kernel row: what cancels the zero points in each accumulator
    coefficients: Float32Array  # per block, as `store_activations` reads them
    zero_rows: UInt8Array  # per layer: one padded row of its input's zero points
    input_gains: Float32Array  # one row of the input, in steps per unit
    activation_count: int


def compile_program(arrays: Mapping[str, np.ndarray]) -> Program:
    """See `Network` for `arrays`."""
    specs = arrays["layers"].tolist()
    kernels = [arrays[f"weights_{index}"] for index in range(len(specs))]
    if any(kernel.min() < -MAX_WEIGHT or kernel.max() > MAX_WEIGHT for kernel in kernels):
        raise ValueError(f"The weights must be from {-MAX_WEIGHT} to {MAX_WEIGHT}")
    buffers, activation_count = _allocate_buffers(arrays["input_shape"].tolist(), kernels, specs)
    zero_points = [arrays[f"zero_points_{index}"] for index in range(len(specs))]
    zero_rows = [np.resize(points, buffer.row_size) for points, buffer in zip(zero_points, buffers, strict=False)]
    zero_row_starts = [0, *accumulate(map(len, zero_rows))]

    layers, weights, initial_sums, coefficients = [], [], [], []
    groups: list[np.ndarray] = []
    for index, (kernel, (stride, padding, is_residual)) in enumerate(zip(kernels, specs, strict=True)):
        source, first_group, (output_count, height, width, _) = buffers[index], len(groups), kernel.shape
        residual = buffers[index - 1 if is_residual else index + 1]
        groups.extend(_create_groups(source, residual, buffers[index + 1], height, stride))
        input_layout = source.row_size, source.row_count * bool(padding), source.start, zero_row_starts[index]
        layers.append(Layer(first_group, len(groups), output_count, height, kernel[0, 0].size, *input_layout))
        # As one int32, four weights are transposed several times faster.
        quads = np.ascontiguousarray(kernel).view(np.int32).reshape(output_count // BLOCK_SIZE, BLOCK_SIZE, -1)
        weights.append(quads.mT.ravel().view(np.int8))
        initial_sums.append(_compute_initial_sums(kernel, np.tile(zero_points[index], width)))
        coefficients.append(arrays[f"coefficients_{index}"].reshape(3, -1, BLOCK_SIZE).transpose(1, 0, 2).ravel())
    return Program(
        np.array(layers, np.int64),
        np.array(groups, np.int32),
        _concatenate_aligned(weights, np.int8),
        _concatenate_aligned(initial_sums, np.int16),
        _concatenate_aligned(coefficients, np.float32),
        np.concatenate(zero_rows, dtype=np.uint8),
        np.tile(arrays["input_gains"].astype(np.float32), buffers[0].width),
        activation_count,
    )


def _allocate_buffers(
    input_shape: list[int], kernels: list[np.ndarray], specs: list[list[int]]
) -> tuple[list[Buffer], int]:
    """Return each layer's input and the last output, and the size of the array in which they rotate."""
    buffers, (height, width, channel_count) = [], input_shape
    for kernel, (stride, padding, _) in zip(kernels, specs, strict=True):
        buffers.append(Buffer(0, height, width, channel_count, padding))
        height = (height + 2 * padding - kernel.shape[1]) // stride + 1
        width, channel_count = (width + 2 * padding - kernel.shape[2]) // stride + 1, len(kernel)
    buffers.append(Buffer(0, height, width, channel_count, 0))
    sizes = [buffer.row_count * buffer.row_size for buffer in buffers]
    starts = [0, *accumulate(max(sizes[slot::_BUFFER_COUNT], default=0) for slot in range(_BUFFER_COUNT))]
    return [buffer._replace(start=starts[index % _BUFFER_COUNT]) for index, buffer in enumerate(buffers)], starts[-1]


def _create_groups(source: Buffer, residual: Buffer, target: Buffer, kernel_height: int, stride: int) -> np.ndarray:
    """Return rows of `Program.groups`. The last repeats its last pixel; kernel rows of only padding are skipped."""
    pixel_count = target.height * target.width
    pixels = np.arange(-(-pixel_count // GROUP_SIZE) * GROUP_SIZE).clip(max=pixel_count - 1).reshape(-1, GROUP_SIZE)
    ys, xs = np.divmod(pixels, target.width)
    tops, lefts = ys * stride - source.padding, xs * stride - source.padding
    first_rows, end_rows = (-tops[:, -1]).clip(min=0), (source.height - tops[:, 0]).clip(max=kernel_height)
    offsets = source.get_offsets(tops, lefts), residual.get_offsets(ys, xs), target.get_offsets(ys, xs)
    return np.column_stack([first_rows, end_rows, *offsets])


def _compute_initial_sums(kernel: Int8Array, zero_points: UInt8Array) -> Int16Array:
    """An output channel's first accumulator takes the first two of every four inputs, and its second the others."""
    selection = np.arange(len(zero_points))[:, None] // 2 % 2 == np.arange(2)
    rows = kernel.reshape(-1, len(zero_points)).astype(np.float32)  # exact, and far faster than an integer product
    sums = (rows @ (selection * zero_points[:, None]).astype(np.float32)).astype(np.int32)
    return (-sums).astype(np.int16).reshape(-1, BLOCK_SIZE, kernel.shape[1], 2).transpose(0, 2, 1, 3).ravel()


def _concatenate_aligned(parts: list[np.ndarray], dtype: type) -> np.ndarray:
    """Start the result on a cache line, so that no vector load spans two."""
    size = sum(map(len, parts))
    buffer: np.ndarray = np.empty(size + 64, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return np.concatenate(parts, out=buffer[start : start + size], casting="same_kind")
