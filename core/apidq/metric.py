"""The learned metric: a convolutional network from the tile histograms to a descriptor.

A descriptor has four parts:

- the identity, a unit vector;
- the reliability: the network's estimate of that vector's cosine to the teacher's for a clear image of the face;
- the cohort term: how far the identity's mean cosine to its nearest bundled faces exceeds a typical face's;
- the conditions, a unit vector from `conditions.py`.

The similarity is the identities' cosine, less what would raise it for any two people: common features, a shared
camera and light, and the correlated errors of two unreliable descriptors, as under the same mask.
"""

import zlib
from pathlib import Path

import numpy as np

from eigenblock.core.apidq.conditions import CONDITION_SIZE, compute_conditions
from eigenblock.core.common.array_types import Float32Array, Int8Array, Int64Array
from eigenblock.core.matching.cosine import normalize_vectors
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.network import Network

IDENTITY_SIZE = 256
RELIABILITY, COHORT_TERM = IDENTITY_SIZE, IDENTITY_SIZE + 1
DESCRIPTOR_SIZE = IDENTITY_SIZE + 2 + CONDITION_SIZE
IDENTITY, CONDITIONS = slice(IDENTITY_SIZE), slice(COHORT_TERM + 1, DESCRIPTOR_SIZE)
CONDITION_WEIGHT = 0.1
COHORT_WEIGHT = 0.4
COHORT_NEIGHBOR_COUNT = 20
# Only the excess over this counts. Faces unlike the cohort get no bonus, since their errors are correlated too.
TYPICAL_COHORT_TERM = 0.23
COHORT_NORM = 255  # of the cohort's int8 rows
FULL_RELIABILITY = 0.62  # a pair loses what its more reliable descriptor lacks of this
# Many training faces are blurred, so the network's estimate misses blur. Below this, blur limits the reliability.
FULL_SHARPNESS, RELIABILITY_PER_SHARPNESS = 1.27, 0.6
MIN_SAMPLE_WEIGHT = 0.01

_FIXED_POINT_NORM = 16384


class NetworkMetric:
    """The file holds a `Network`, the average face's features, the cohort and the projection of the conditions."""

    def __init__(self, path: Path) -> None:
        self.checksum = zlib.crc32(path.read_bytes())
        with np.load(path) as file:
            arrays = dict(file)
        self.network = Network(arrays)
        self.mean_features: Float32Array = arrays["mean_input"].astype(np.float32)
        self.cohort: Int8Array = arrays["cohort"]
        self.condition_projection = arrays["condition_mean"], arrays["condition_axes"]

    def compute_descriptors(self, features: Float32Array, sharpness: float) -> Float32Array:
        """Return (n, DESCRIPTOR_SIZE) for n variants of one face's `features`; see `analyze_face`."""
        descriptors = _create_descriptors(self.network.compute_outputs(features), self.cohort)
        descriptors[:, CONDITIONS] = compute_conditions(features, *self.condition_projection)
        if sharpness < FULL_SHARPNESS:
            limit = FULL_RELIABILITY - RELIABILITY_PER_SHARPNESS * (FULL_SHARPNESS - sharpness)
            descriptors[:, RELIABILITY] = np.minimum(descriptors[:, RELIABILITY], limit)
        return descriptors


def compute_similarity(descriptor: Float32Array, others: Float32Array) -> Float32Array:
    """Return the similarity, (n,), of `descriptor` to each row of `others`, or (m, n) for m stacked descriptors."""
    similarities = descriptor[..., IDENTITY] @ others[:, IDENTITY].T
    similarities -= COHORT_WEIGHT * others[:, COHORT_TERM]
    similarities -= COHORT_WEIGHT * descriptor[..., COHORT_TERM, None]
    similarities -= np.maximum(CONDITION_WEIGHT * descriptor[..., CONDITIONS] @ others[:, CONDITIONS].T, 0)
    if (reliability := descriptor[..., RELIABILITY, None]).min() < FULL_RELIABILITY:
        deficits = np.maximum(FULL_RELIABILITY - others[:, RELIABILITY], 0)
        similarities -= np.minimum(deficits, np.maximum(FULL_RELIABILITY - reliability, 0))
    return similarities


def compute_templates(descriptors: Float32Array, row_offsets: Int64Array) -> Float32Array:
    """Return, for each i, the mean of rows `row_offsets[i] : row_offsets[i + 1]`, weighted by their reliability."""
    weights = descriptors[:, RELIABILITY, None].clip(min=MIN_SAMPLE_WEIGHT) ** 2
    templates: np.ndarray = np.add.reduceat(descriptors * weights, row_offsets[:-1])
    templates /= np.add.reduceat(weights, row_offsets[:-1])
    for part in IDENTITY, CONDITIONS:
        templates[:, part] = normalize_vectors(templates[:, part])
    return templates


@jit_compile
def _create_descriptors(outputs: Float32Array, cohort: Int8Array) -> Float32Array:
    """Fill in every part but the conditions."""
    descriptors, fixed_point = np.empty((len(outputs), DESCRIPTOR_SIZE), np.float32), np.empty(IDENTITY_SIZE, np.int16)
    nearest = np.empty(COHORT_NEIGHBOR_COUNT, np.int32)  # the highest products so far, ascending
    for index in range(len(outputs)):
        squared_norm = 1e-20
        for i in range(IDENTITY_SIZE):
            squared_norm += outputs[index, i] * outputs[index, i]
        for i in range(IDENTITY_SIZE):
            descriptors[index, i] = outputs[index, i] / np.sqrt(squared_norm)
            fixed_point[i] = np.int32(descriptors[index, i] * _FIXED_POINT_NORM)
        for i in range(COHORT_NEIGHBOR_COUNT):
            nearest[i] = -_FIXED_POINT_NORM * COHORT_NORM
        for row in range(len(cohort)):
            product = np.int32(0)
            for i in range(IDENTITY_SIZE):  # stays in int32, which allows the CPU's multiply-add instruction
                product = np.int32(product + np.int32(cohort[row, i]) * np.int32(fixed_point[i]))
            if product > nearest[0]:
                rank = 0
                while rank + 1 < COHORT_NEIGHBOR_COUNT and nearest[rank + 1] < product:
                    nearest[rank], rank = nearest[rank + 1], rank + 1
                nearest[rank] = product
        total = 0.0
        for i in range(COHORT_NEIGHBOR_COUNT):
            total += nearest[i] / (_FIXED_POINT_NORM * COHORT_NORM)
        descriptors[index, RELIABILITY] = outputs[index, RELIABILITY]
        descriptors[index, COHORT_TERM] = max(0.0, total / COHORT_NEIGHBOR_COUNT - TYPICAL_COHORT_TERM)
    return descriptors
