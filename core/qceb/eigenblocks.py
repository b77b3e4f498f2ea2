"""Section 4: per-class PCA in the DCT domain, quantized to a few weights, and the local feature vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int8Array, UInt8Array
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.simd import LOOKUP_WIDTH, look_up_bytes

QUANTIZATION_STEP = 0.1
_PAGE_SIZE = LOOKUP_WIDTH - 1  # classes per lookup table; its last entry is the 0 of all other classes
_CHUNK_SIZE = 1024  # cells whose features stay in the L1 cache


@dataclass(frozen=True, eq=False)
class EigenBlocks:
    """One PCA basis per reliable class, over energy-normalized coefficients with a zero DC term."""

    means: Float32Array  # (classes, coefficients)
    vectors: Float32Array  # (classes, features, coefficients), before quantization

    @classmethod
    def from_samples(cls, samples: Float32Array, classes: UInt8Array, class_count: int, feature_count: int) -> Self:
        """Eqs. (14) to (16), from normalized `samples`, (n, coefficients), and their `classes` below `class_count`."""
        means = np.zeros((class_count, samples.shape[1]), np.float32)
        vectors = np.zeros((class_count, feature_count, samples.shape[1]), np.float32)
        for class_index in range(class_count):
            class_samples = samples[classes == class_index]
            if len(class_samples) > 1:
                means[class_index] = class_samples.mean(axis=0)
                components = np.linalg.eigh(np.cov(class_samples, rowvar=False))[1].T[::-1][:feature_count]
                # An eigenvector's sign is arbitrary; fixing it makes training reproducible.
                largest_weights = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], axis=1)
                vectors[class_index] = components * np.sign(largest_weights)
        return cls(means, vectors)

    @cached_property
    def quantized_vectors(self) -> Float32Array:
        """Eq. (17): `vectors` rounded to `QUANTIZATION_STEP`, with weights below one step set to zero."""
        rounded = np.round(self.vectors / QUANTIZATION_STEP) * QUANTIZATION_STEP
        return (rounded * (np.abs(self.vectors) >= QUANTIZATION_STEP)).astype(np.float32)

    def project_blocks(self, coefficients: Float32Array, energy: Float32Array, classes: UInt8Array) -> Float32Array:
        """Eq. (19): return each block's local feature vector, (features, cells); it is zero for an unreliable block."""
        return _project_blocks(coefficients, energy, classes, *self._projection_tables)

    @cached_property
    def _projection_tables(self) -> tuple[Int8Array, Float32Array]:
        """The weights in steps, (pages, coefficients, features, LOOKUP_WIDTH), and each class's projected mean."""
        steps = np.round(self.quantized_vectors / QUANTIZATION_STEP)
        pages = np.split(steps, range(_PAGE_SIZE, len(steps), _PAGE_SIZE))
        tables = [np.pad(page, ((0, LOOKUP_WIDTH - len(page)), (0, 0), (0, 0))).T for page in pages]
        biases = np.pad(np.einsum("kfc,kc->fk", self.quantized_vectors, self.means), ((0, 0), (0, 1)))
        return np.ascontiguousarray(tables, np.int8), np.ascontiguousarray(biases)


@jit_compile
def _project_blocks(
    coefficients: Float32Array, energy: Float32Array, classes: UInt8Array, tables: Int8Array, biases: Float32Array
) -> Float32Array:
    features = np.zeros((len(biases), len(classes)), np.float32)
    indices, weights = np.zeros(_CHUNK_SIZE, np.uint8), np.empty(_CHUNK_SIZE, np.int8)
    scales = np.empty(_CHUNK_SIZE, np.float32)
    for start in range(0, len(classes), _CHUNK_SIZE):
        chunk_classes, chunk_energy = classes[start : start + _CHUNK_SIZE], energy[start:]
        cell_count = len(chunk_classes)
        for page in range(len(tables)):
            for i in range(cell_count):
                indices[i] = min(np.uint8(chunk_classes[i] - page * _PAGE_SIZE), np.uint8(_PAGE_SIZE))
            for coefficient in range(len(coefficients)):
                for feature in range(len(features)):
                    table, nonzero_count = tables[page, coefficient, feature], 0
                    for k in range(LOOKUP_WIDTH):
                        nonzero_count += table[k] != 0
                    if nonzero_count:  # most weights are zero in every class
                        for i in range(0, cell_count, LOOKUP_WIDTH):
                            look_up_bytes(table, 0, indices, weights, i)
                        plane, output = coefficients[coefficient][start:], features[feature][start:]
                        for i in range(cell_count):
                            output[i] += np.float32(weights[i]) * plane[i]
        for i in range(cell_count):
            scales[i] = np.float32(QUANTIZATION_STEP) / max(chunk_energy[i], np.float32(1e-6))
        for feature in range(len(features)):
            output, bias = features[feature][start:], biases[feature]
            for i in range(cell_count):
                output[i] = output[i] * scales[i] - bias[chunk_classes[i]]
    return features
