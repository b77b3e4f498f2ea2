"""Section II's region division: the histograms of five horizontal bands, and their weighted Manhattan distance."""

from collections.abc import Sequence

import cv2
import numpy as np

from eigenblock.core.apidq.histograms import Quantizer, compute_differences, compute_region_histograms
from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.matching.explanation import RegionFeatures
from eigenblock.core.numeric.jit import jit_compile

WIDTH, HEIGHT = 146, 200  # of the aligned face, in pixels
EYE_DISTANCE, EYE_Y = 66, 82  # the paper specifies neither
BAND_NAMES = ("forehead", "eyes", "nose", "mouth", "jaw")
BANDS = np.array([(0, y, WIDTH, height) for y, height in [(0, 65), (65, 40), (105, 30), (135, 35), (170, 30)]])
BAND_WEIGHTS = (1.0, 1.0, 0.0, 1.0, 1.0)
QUANTIZER = Quantizer()
BIN_COUNT = QUANTIZER.level_count**2


def compute_band_histograms(face: UInt8Array, filter_size: int, regions: Int64Array = BANDS) -> RegionFeatures:
    """Fig. 1: apply a moving average, quantize the differences, and return one L1-normalized histogram per region."""
    dx, dy = compute_differences(cv2.blur(face, (filter_size, filter_size)))
    counts = compute_region_histograms(QUANTIZER.compute_bins(dx, dy), regions, BIN_COUNT)
    return RegionFeatures(face, dx, dy, counts / counts.sum(axis=1, keepdims=True))


def normalize_weights(weights: Sequence[float]) -> Float32Array:
    """Return `weights` divided by their sum, or uniform weights if all are zero."""
    values = np.array(weights if any(weights) else np.ones(len(weights)), np.float32)
    return values / values.sum()


def compute_distances(descriptor: Float32Array, others: Float32Array, weights: Sequence[float]) -> Float32Array:
    """Eqs. (2) and (3): return D, from 0 to 2, between `descriptor`, (bands * bins,), and each row of `others`."""
    band_count = len(weights)
    histograms = np.ascontiguousarray(descriptor, np.float32).reshape(band_count, -1)
    other_histograms = np.ascontiguousarray(others, np.float32).reshape(len(others), *histograms.shape)
    return _compute_distances(histograms, other_histograms, normalize_weights(weights))


@jit_compile
def _compute_distances(histograms: Float32Array, others: Float32Array, weights: Float32Array) -> Float32Array:
    distances = np.zeros(len(others), np.float32)
    for index in range(len(others)):
        for band in range(len(weights)):
            if weights[band]:
                band_distance = np.float32(0)
                for j in range(histograms.shape[1]):
                    band_distance += abs(histograms[band, j] - others[index, band, j])
                distances[index] += weights[band] * band_distance
    return distances
