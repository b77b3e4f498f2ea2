"""Inference for small convolutional networks, with 8-bit weights and activations.

A network is a sequence of dense convolutions, each with an optional residual from the input of the layer before. The
last layer is fully connected. `scripts/training/quantization.py` creates the arrays.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int8Array, Int16Array, Int32Array, Int64Array, UInt8Array
from eigenblock.core.numeric.dot_product import (
    BLOCK_SIZE,
    MAX_ACTIVATION,
    add_byte_products,
    flush_accumulators,
    store_activations,
)
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.network_program import GROUP_SIZE, INPUTS, OUTPUTS, RESIDUALS, Layer, compile_program
from eigenblock.core.numeric.simd import INT16_WIDTH, add_vector, zero_vector

_OUTPUT_COUNT, _INPUT_ROW_SIZE = map(Layer._fields.index, ("output_count", "input_row_size"))  # columns of `layers`


class Network:
    """Immutable, so threads may share one. Channel counts are multiples of 16.

    `arrays` has `input_shape`; `input_gains`, the integer steps per unit of each input channel; `layers`, rows of
    stride, padding and residual flag; and for each layer i:

    - `weights_i`, int8 (outputs, height, width, inputs), at most MAX_WEIGHT in magnitude;
    - `zero_points_i`, the uint8 value that stands for 0 in each input channel. Clipping at a zero point of 0 is a ReLU;
    - `coefficients_i`, (3, outputs): the scale of the sum, the gain of the residual, and the bias.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.input_shape = tuple(arrays["input_shape"].tolist())
        self._program = compile_program(arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(dict(arrays))

    def compute_outputs(self, inputs: Float32Array) -> Float32Array:
        """Return (n, outputs) for contiguous `inputs` of shape (n, height, width, channels)."""
        if inputs.shape[1:] != self.input_shape:
            raise ValueError(f"`inputs` must have shape (n, *{self.input_shape}), got {inputs.shape}")
        return _run_network(inputs, *self._program)


@jit_compile
def _run_network(
    inputs: Float32Array,
    layers: Int64Array,
    groups: Int32Array,
    weights: Int8Array,
    initial_sums: Int16Array,
    coefficients: Float32Array,
    zero_rows: UInt8Array,
    input_gains: Float32Array,
    activation_count: int,
) -> Float32Array:
    """Compute each layer in blocks of output channels; the arguments after `inputs` are a `Program`."""
    outputs, activations = (
        np.empty((len(inputs), layers[-1, _OUTPUT_COUNT]), np.float32),
        np.empty(activation_count, np.uint8),
    )
    sums = np.empty(GROUP_SIZE * BLOCK_SIZE, np.int32)
    for index in range(len(inputs)):
        _fill_padding(activations, layers[0], zero_rows)
        _quantize_input(inputs[index], input_gains, zero_rows, layers[0, _INPUT_ROW_SIZE], activations)
        weight_start = initial_start = coefficient_start = np.int64(0)
        for layer in range(len(layers)):
            first_group, end_group, output_count, kernel_height, kernel_row_size, input_row_size = layers[layer, :6]
            is_last = layer == len(layers) - 1
            if not is_last:
                _fill_padding(activations, layers[layer + 1], zero_rows)
            for channel in range(0, output_count, BLOCK_SIZE):
                for group in range(first_group, end_group):
                    for i in range(GROUP_SIZE * BLOCK_SIZE):
                        sums[i] = 0
                    for row in range(groups[group, 0], groups[group, 1]):
                        initial = add_vector(zero_vector(np.int16), initial_sums, initial_start + row * INT16_WIDTH)
                        start, offset = weight_start + row * kernel_row_size * BLOCK_SIZE, row * input_row_size
                        _multiply_row(
                            activations, groups, group, offset, weights, start, kernel_row_size, initial, sums
                        )
                    if is_last:  # keeps the precision of the sums
                        for i in range(BLOCK_SIZE):
                            scale, _, bias = coefficients[coefficient_start + i :: BLOCK_SIZE][:3]
                            outputs[index, channel + i] = np.float32(sums[i]) * scale + bias
                        continue
                    for pixel in range(GROUP_SIZE):
                        residual, output = groups[group, RESIDUALS + pixel], groups[group, OUTPUTS + pixel]
                        store_activations(
                            sums,
                            pixel * BLOCK_SIZE,
                            coefficients,
                            coefficient_start,
                            activations,
                            residual + channel,
                            output + channel,
                        )
                weight_start += kernel_height * kernel_row_size * BLOCK_SIZE
                initial_start += kernel_height * INT16_WIDTH
                coefficient_start += 3 * BLOCK_SIZE
    return outputs


@jit_compile
def _multiply_row(
    activations: UInt8Array,
    groups: Int32Array,
    group: int,
    offset: int,
    weights: Int8Array,
    weight_start: int,
    input_count: int,
    initial: Any,
    sums: Int32Array,
) -> None:
    """Add the products of one kernel row with each pixel's inputs, from `offset`, to that pixel's `sums`."""
    x0, x1, x2 = groups[group, INPUTS] + offset, groups[group, INPUTS + 1] + offset, groups[group, INPUTS + 2] + offset
    x3, x4 = groups[group, INPUTS + 3] + offset, groups[group, INPUTS + 4] + offset
    x5 = groups[group, INPUTS + 5] + offset
    a = b = c = d = e = f = initial
    if x0 == x5:  # a fully connected layer has one pixel
        for quad in range(input_count // 4):
            a = add_byte_products(a, activations, x0 + 4 * quad, weights, weight_start + 4 * BLOCK_SIZE * quad)
        b = c = d = e = f = a
    else:
        for quad in range(input_count // 4):
            i, w = 4 * quad, weight_start + 4 * BLOCK_SIZE * quad
            a = add_byte_products(a, activations, x0 + i, weights, w)
            b = add_byte_products(b, activations, x1 + i, weights, w)
            c = add_byte_products(c, activations, x2 + i, weights, w)
            d = add_byte_products(d, activations, x3 + i, weights, w)
            e = add_byte_products(e, activations, x4 + i, weights, w)
            f = add_byte_products(f, activations, x5 + i, weights, w)
    flush_accumulators(a, sums, 0)
    flush_accumulators(b, sums, BLOCK_SIZE)
    flush_accumulators(c, sums, 2 * BLOCK_SIZE)
    flush_accumulators(d, sums, 3 * BLOCK_SIZE)
    flush_accumulators(e, sums, 4 * BLOCK_SIZE)
    flush_accumulators(f, sums, 5 * BLOCK_SIZE)


@jit_compile
def _fill_padding(activations: UInt8Array, layer: Int64Array, zero_rows: UInt8Array) -> None:
    """Fill the whole input buffer of `layer` with its zero points."""
    row_size, row_count, start, zero_row_start = layer[_INPUT_ROW_SIZE:]
    zero_row = zero_rows[zero_row_start:]
    for y in range(row_count):
        row = activations[start + y * row_size :]
        for i in range(row_size):
            row[i] = zero_row[i]


@jit_compile
def _quantize_input(
    values: Float32Array, gains: Float32Array, zero_row: UInt8Array, row_size: int, activations: UInt8Array
) -> None:
    margin = (row_size - len(gains)) // 2  # the padding on each side of a row
    for y in range(len(values)):
        source, target = values[y].ravel(), activations[(y + margin // values.shape[2]) * row_size + margin :]
        for i in range(len(gains)):
            step = source[i] * gains[i] + np.float32(zero_row[i]) + np.float32(0.5)
            target[i] = min(max(np.int32(step), np.int32(0)), np.int32(MAX_ACTIVATION))
