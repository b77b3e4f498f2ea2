"""Converts a trained network to the 8-bit arrays that `core/numeric/network.py` reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenblock.core.numeric.dot_product import MAX_ACTIVATION, MAX_WEIGHT

TYPICAL_DEVIATION = 36  # steps; finer activations would need coarser weights to fit the accumulators
# Other inputs may exceed the calibration's extremes by these factors before they clip or wrap around.
ACTIVATION_HEADROOM, ACCUMULATOR_HEADROOM = 1.15, 1.6
MAX_WINDOW_COUNT = 20_000
DAMPING = 0.05  # of the inputs' mean variance


class FloatLayer(NamedTuple):
    kernel: np.ndarray  # (outputs, height, width, inputs)
    biases: np.ndarray
    stride: int
    padding: int
    is_residual: bool
    inputs: np.ndarray  # (n, height, width, channels), for calibration; never negative if they follow a ReLU


def quantize_network(layers: Sequence[FloatLayer]) -> dict[str, np.ndarray]:
    """Return the `arrays` of `Network`."""
    ranges = [*map(_choose_activation_range, layers), (np.ones(1), np.zeros(1))]
    arrays: dict[str, np.ndarray] = {
        "input_shape": np.array(layers[0].inputs.shape[1:]),
        "input_gains": 1 / ranges[0][0],
        "layers": np.array([(layer.stride, layer.padding, layer.is_residual) for layer in layers]),
    }
    for index, layer in enumerate(layers):
        (units, zero_points), (output_units, output_zero_points) = ranges[index : index + 2]
        weights, scales, biases = _quantize_weights(layer, units)
        gains, residual_zero_points = ranges[index - 1] if layer.is_residual else (np.zeros_like(biases), 0)
        coefficients = np.stack([scales, gains, biases - gains * residual_zero_points]) / output_units
        coefficients[2] += output_zero_points
        arrays[f"weights_{index}"], arrays[f"zero_points_{index}"] = weights, zero_points.astype(np.uint8)
        arrays[f"coefficients_{index}"] = coefficients.astype(np.float32)
    return arrays


def _choose_activation_range(layer: FloatLayer) -> tuple[np.ndarray, np.ndarray]:
    """Return each input channel's step and zero point. Unless its range forbids it, each step adds the same error."""
    values = layer.inputs.reshape(-1, layer.inputs.shape[3])
    low, high = values.min(axis=0, initial=0), values.max(axis=0, initial=1e-6)
    influences = np.sqrt(np.square(layer.kernel).mean(axis=(0, 1, 2)))
    typical_effect = np.sqrt(np.mean(np.square(values).mean(axis=0) * influences**2))
    balanced_units = typical_effect / influences.clip(min=0.1 * influences.mean()) / TYPICAL_DEVIATION
    units = np.maximum(ACTIVATION_HEADROOM * (high - low) / MAX_ACTIVATION, balanced_units)
    return units.astype(np.float32), np.round(MAX_ACTIVATION * low / (low - high))


def _quantize_weights(layer: FloatLayer, units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the integer kernel for inputs in steps of `units`, each output's scale, and the corrected biases."""
    windows, kernel = _sample_windows(layer) / units, layer.kernel * units
    peaks = np.zeros(len(kernel))
    for row in range(kernel.shape[1]):
        for accumulator in range(2):
            channels = np.arange(kernel.shape[3]) // 2 % 2 == accumulator
            sums = np.tensordot(windows[:, row][..., channels], kernel[:, row][..., channels], axes=([1, 2], [1, 2]))
            peaks = np.maximum(peaks, np.abs(sums).max(axis=0))
    matrix, samples = kernel.reshape(len(kernel), -1), windows.reshape(len(windows), -1)
    scales = np.maximum(np.abs(matrix).max(axis=1) / MAX_WEIGHT, ACCUMULATOR_HEADROOM * peaks / 2**15)[:, None] + 1e-12
    mean = samples.mean(axis=0)
    weights = _round_weights(matrix / scales, samples - mean)
    return (
        weights.astype(np.int8).reshape(kernel.shape),
        scales[:, 0],
        layer.biases + (matrix - weights * scales) @ mean,
    )


def _sample_windows(layer: FloatLayer) -> np.ndarray:
    """Return (n, height, width, channels) inputs of the kernel, from the first calibration inputs."""
    padded = np.pad(layer.inputs, [(0, 0), (layer.padding,) * 2, (layer.padding,) * 2, (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, layer.kernel.shape[1:], axis=(1, 2, 3))
    windows = windows[:, :: layer.stride, :: layer.stride, 0]
    return windows[: MAX_WINDOW_COUNT // (windows.shape[1] * windows.shape[2])].reshape(-1, *layer.kernel.shape[1:])


def _round_weights(matrix: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Round one column at a time, and let the later ones compensate for its error (GPTQ; Frantar et al. 2023)."""
    covariance = (samples.T @ samples).astype(np.float64)
    covariance += np.eye(len(covariance)) * (DAMPING * covariance.diagonal().mean() + 1e-6)
    factor = np.linalg.cholesky(np.linalg.inv(covariance))
    rounded, errors = np.empty(matrix.shape[::-1]), np.empty(matrix.shape[::-1])
    for column in range(len(factor)):
        values = matrix[:, column] - factor[column, :column] @ errors[:column]
        rounded[column] = values.round().clip(-MAX_WEIGHT, MAX_WEIGHT)
        errors[column] = (values - rounded[column]) / factor[column, column]
    return rounded.T
