"""A unit vector for the conditions under which a face was imaged, from coarse statistics of its tiles.

It has three groups of equal weight, each whitened by PCA: the mean histograms, which show blur and noise, and maps of
intensity and of contrast, which show light and pose.
"""

import numpy as np

from eigenblock.core.apidq.tiles import BIN_COUNT, CHANNEL_COUNT, COLUMN_COUNT, PLANE_COUNT, ROW_COUNT
from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.numeric.jit import jit_compile

_HISTOGRAM_SIZE, _MAP_SIZE = PLANE_COUNT * BIN_COUNT, ROW_COUNT * COLUMN_COUNT // 4  # a map has cells of 2x2 tiles
STATISTIC_BOUNDS = 0, _HISTOGRAM_SIZE, _HISTOGRAM_SIZE + _MAP_SIZE, _HISTOGRAM_SIZE + 2 * _MAP_SIZE  # of the groups
CONDITION_BOUNDS = 0, 8, 32, 56
CONDITION_SIZE = CONDITION_BOUNDS[-1]
_WHITENING_EXPONENTS = 0.5, 0.5, 0.4


def fit_condition_projection(features: Float32Array) -> tuple[Float32Array, Float32Array]:
    """Return the `mean` and `axes` for `compute_conditions`, from the tile features of varied faces."""
    statistics = np.array([compute_tile_statistics(face) for face in features])
    axes = np.zeros((CONDITION_SIZE, statistics.shape[1]), np.float32)
    for group, exponent in enumerate(_WHITENING_EXPONENTS):
        rows, columns = (slice(*bounds[group : group + 2]) for bounds in (CONDITION_BOUNDS, STATISTIC_BOUNDS))
        variances, vectors = np.linalg.eigh(np.cov(statistics[:, columns].T))
        count = rows.stop - rows.start
        axes[rows, columns] = (vectors[:, -count:] / variances[-count:] ** exponent).T
    return statistics.mean(axis=0), axes


@jit_compile
def compute_conditions(features: Float32Array, mean: Float32Array, axes: Float32Array) -> Float32Array:
    """Return (n, CONDITION_SIZE) for n results of `compute_tile_features`."""
    conditions, group_count = np.empty((len(features), CONDITION_SIZE), np.float32), len(CONDITION_BOUNDS) - 1
    for index in range(len(features)):
        statistics = compute_tile_statistics(features[index])
        for group in range(group_count):
            squared_norm = np.float32(1e-20)
            for row in range(CONDITION_BOUNDS[group], CONDITION_BOUNDS[group + 1]):
                value = np.float32(0)
                for i in range(len(mean)):
                    value += axes[row, i] * (statistics[i] - mean[i])
                conditions[index, row], squared_norm = value, squared_norm + value * value
            for row in range(CONDITION_BOUNDS[group], CONDITION_BOUNDS[group + 1]):
                conditions[index, row] /= np.sqrt(group_count * squared_norm)
    return conditions


@jit_compile
def compute_tile_statistics(features: Float32Array) -> Float32Array:
    """Return one face's mean histograms, intensity map and log contrast map, concatenated."""
    statistics = np.zeros(STATISTIC_BOUNDS[-1], np.float32)
    for row in range(ROW_COUNT):
        for column in range(COLUMN_COUNT):
            for i in range(_HISTOGRAM_SIZE):
                statistics[i] += features[row, column, i] * np.float32(1 / (ROW_COUNT * COLUMN_COUNT))
            cell = _HISTOGRAM_SIZE + row // 2 * (COLUMN_COUNT // 2) + column // 2
            for i in range(_HISTOGRAM_SIZE, CHANNEL_COUNT - 1):
                statistics[cell] += features[row, column, i] / 16
            statistics[cell + _MAP_SIZE] += features[row, column, CHANNEL_COUNT - 1] / 4
    for i in range(STATISTIC_BOUNDS[2], len(statistics)):
        statistics[i] = np.log(statistics[i] + np.float32(0.1))
    return statistics
