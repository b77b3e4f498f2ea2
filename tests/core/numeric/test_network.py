"""The 8-bit network against an integer reference implementation, and its quantization against floating point."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from numba.core.errors import TypingError
from training.quantization import FloatLayer, quantize_network

from eigenblock.core.numeric.dot_product import MAX_WEIGHT, add_byte_products, flush_accumulators, store_activations
from eigenblock.core.numeric.network import Network
from eigenblock.core.numeric.simd import zero_vector

# Output channels, kernel size, stride, ReLU and residual; a kernel size of 0 is fully connected.
LAYERS = [(32, 3, 2, 1, 0), (16, 1, 1, 0, 0), (32, 3, 1, 1, 0), (16, 3, 1, 0, 1), (32, 0, 1, 1, 0), (16, 0, 1, 0, 0)]
sides = st.integers(1, 13)


def convolve(values, weights, stride, padding):
    padded = np.pad(values, ((0, 0), (padding, padding), (padding, padding), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[1:], axis=(1, 2, 3))
    return np.tensordot(windows[:, ::stride, ::stride, 0], weights, axes=([3, 4, 5], [1, 2, 3]))


def create_random_network(rng, inputs):
    """Return a network's arrays, calibrated on `inputs`, and its floating-point outputs for them."""
    layers, activations = [], [inputs]
    for channel_count, size, stride, has_relu, is_residual in LAYERS:
        _, height, width, input_count = activations[-1].shape
        kernel = rng.standard_normal((channel_count, size or height, size or width, input_count))
        kernel *= rng.uniform(0.5, 2, (channel_count, 1, 1, 1)) / kernel[0].size ** 0.5
        layer = FloatLayer(kernel, rng.normal(0, 0.3, channel_count), stride, size // 2, is_residual, activations[-1])
        values = convolve(layer.inputs, kernel, stride, layer.padding) + layer.biases
        values = values + activations[-2] if is_residual else values
        layers.append(layer)
        activations.append(np.maximum(values, 0) if has_relu else values)
    return quantize_network(layers), activations[-1][:, 0, 0]


def compute_reference_outputs(arrays, inputs):
    values, activations = inputs * arrays["input_gains"] + arrays["zero_points_0"], []
    for index, (stride, padding, is_residual) in enumerate(arrays["layers"]):
        activations.append(np.floor(values + 0.5).clip(0, 255))
        scales, gains, biases = arrays[f"coefficients_{index}"]
        sums = convolve(activations[-1] - arrays[f"zero_points_{index}"], arrays[f"weights_{index}"], stride, padding)
        values = sums * scales + biases + (activations[-2] * gains if is_residual else 0)
    return values[:, 0, 0]


@settings(max_examples=15)
@given(st.integers(0, 1000), sides, sides)
def test_outputs_match_integer_reference(seed, height, width):
    rng = np.random.default_rng(seed)
    inputs = rng.standard_normal((40, height, width, 16), np.float32)
    arrays, _ = create_random_network(rng, inputs)
    network = Network(arrays)
    outputs = network.compute_outputs(inputs)
    errors = np.abs(outputs - compute_reference_outputs(arrays, inputs)).max(axis=1)
    assert (errors < 1e-4).mean() >= 0.8  # an activation halfway between two steps may round either way
    assert errors.max() < 0.05 * np.abs(outputs).max()
    np.testing.assert_array_equal(network.compute_outputs(inputs[7:8])[0], outputs[7])


def test_quantized_outputs_approximate_floating_point():
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((200, 7, 6, 16), np.float32) * np.geomspace(0.3, 3, 16, dtype=np.float32)
    arrays, expected = create_random_network(rng, inputs)
    assert np.linalg.norm(Network(arrays).compute_outputs(inputs) - expected) < 0.05 * np.linalg.norm(expected)


def test_wrong_input_shape_and_large_weights_are_rejected():
    inputs = np.ones((4, 4, 4, 16), np.float32)
    arrays, _ = create_random_network(np.random.default_rng(0), inputs)
    with pytest.raises(ValueError, match="must have shape"):
        Network(arrays).compute_outputs(inputs[:, :3])
    arrays["weights_2"][0, 0, 0, 0] = MAX_WEIGHT + 1
    with pytest.raises(ValueError, match="from -64 to 64"):
        Network(arrays)


@njit
def run_intrinsics(inputs, weights, coefficients, activations, sums):
    flush_accumulators(add_byte_products(zero_vector(np.int16), inputs, 1, weights, 3), sums, 0)
    store_activations(sums, 0, coefficients, 0, activations, 0, 16)


@given(st.integers(0, 1000))
def test_intrinsics_match_reference_and_saturate(seed):
    rng = np.random.default_rng(seed)
    inputs, activations = np.uint8([0, 255, 255, *rng.integers(0, 256, 2)]), rng.integers(0, 256, 32, np.uint8)
    weights = np.int8([0, 0, 0, *[MAX_WEIGHT] * 4, *[-MAX_WEIGHT] * 4, *rng.integers(-MAX_WEIGHT, MAX_WEIGHT, 56)])
    scales, gains, biases = rng.uniform(0, 0.01, 16), rng.random(16), rng.normal(0, 99, 16)
    sums = np.full(16, 5, np.int32)
    run_intrinsics(inputs, weights, np.float32([scales, gains, biases]), activations, sums)
    np.testing.assert_array_equal(sums, 5 + weights[3:].reshape(16, 4).astype(int) @ inputs[1:])
    expected = np.clip(sums * scales + activations[:16] * gains + biases, 0, 255)
    np.testing.assert_allclose(activations[16:], expected, atol=0.501)


@pytest.mark.parametrize("weights", [np.zeros(140, np.int8)[::2], np.zeros(70, np.uint8)])
def test_intrinsics_reject_strided_or_mistyped_array(weights):
    with pytest.raises(TypingError, match="C-contiguous array of int8"):
        run_intrinsics(
            np.zeros(5, np.uint8), weights, np.zeros(48, np.float32), np.zeros(32, np.uint8), np.zeros(16, np.int32)
        )
