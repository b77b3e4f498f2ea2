"""Cosine similarity to mean templates, and its normalization by the runners-up."""

from weakref import WeakKeyDictionary

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.matching.policy import RUNNER_UP_COUNT
from eigenblock.core.matching.snapshot import GallerySnapshot

MIN_RUNNER_UP_SIMILARITY = 0.2
MIN_NORM = 1e-12

_templates_by_snapshot: WeakKeyDictionary[GallerySnapshot, Float32Array] = WeakKeyDictionary()


def normalize_vectors(vectors: Float32Array) -> Float32Array:
    """Scale `vectors` to unit length along the last axis. A zero vector remains zero."""
    norms: np.ndarray = np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=MIN_NORM)
    return np.divide(vectors, norms)


def compute_cosine_similarity(descriptor: Float32Array, references: Float32Array) -> Float32Array:
    """Return the cosine, shape (n,), between `descriptor` and each row of `references`."""
    return normalize_vectors(references) @ normalize_vectors(descriptor)


def compute_template_similarities(descriptor: Float32Array, snapshot: GallerySnapshot) -> Float32Array:
    """Return the cosine, shape (len(snapshot),), between `descriptor` and each person's mean descriptor.

    Stacked descriptors give one row each. The means are cached per snapshot, so the cost does not depend on the
    sample count.
    """
    if not len(snapshot):
        return np.zeros((*descriptor.shape[:-1], 0), np.float32)
    if snapshot not in _templates_by_snapshot:
        sums = np.add.reduceat(snapshot.descriptors, snapshot.row_offsets[:-1])
        _templates_by_snapshot[snapshot] = normalize_vectors(sums)
    return normalize_vectors(descriptor) @ _templates_by_snapshot[snapshot].T


def normalize_scores(similarities: Float32Array, floor: float = MIN_RUNNER_UP_SIMILARITY) -> Float32Array:
    """Subtract half the mean similarity of the runners-up from `similarities`, which are in descending order.

    A shared camera raises the similarity of impostors, and the runners-up measure that bias. A missing or dissimilar
    runner-up counts as `floor`, so that a small or diverse gallery does not raise the scores.
    """
    runners_up = similarities[1 : 1 + RUNNER_UP_COUNT].tolist()
    excess = sum(max(0, similarity - floor) for similarity in runners_up)
    return similarities - (floor + excess / RUNNER_UP_COUNT) / 2
