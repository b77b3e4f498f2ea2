"""Sample candidates, their comparison, and the selection of a diverse subset."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.faces.crop import MAX_EYE_DISTANCE, FaceCrop, crop_face
from eigenblock.core.faces.geometry import compute_eye_distance
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.sample_pruning import find_redundant_sample
from eigenblock.core.matching.decision import Decision
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method, MethodName, load_method
from eigenblock.core.results import Face

# Thresholds on `compute_normalized_similarity`.
SAME_IDENTITY_SIMILARITY = 0.0
DUPLICATE_SIMILARITY = 0.95


@dataclass(frozen=True, eq=False)
class SampleCandidate:
    crop: FaceCrop
    descriptor: Float32Array  # computed from `crop`, so it equals the gallery's descriptor
    quality_score: float  # 0 to 1


def get_selection_method(method: Method) -> Method:
    """Return the method that checks and selects files for `method`: itself if it is dependable, or else the default."""
    return method if method.name is not MethodName.PAPER and method.policy.is_calibrated else load_method()


def create_sample_candidate(method: Method, frame: Frame, face: Face) -> SampleCandidate:
    """Crop `face` from `frame` and compute the descriptor of the crop."""
    crop = crop_face(frame.picture, face.landmarks)
    # In a still image `face.descriptor` is current, and a crop that was not downscaled has the same pixels.
    if frame.is_still and compute_eye_distance(face.landmarks) <= MAX_EYE_DISTANCE:
        descriptor = face.descriptor
    else:
        descriptor = method.embedder.compute_descriptor(crop.image, crop.landmarks)
    return SampleCandidate(crop, descriptor, face.quality.quality_score)


def stack_descriptors(candidates: Sequence[SampleCandidate]) -> Float32Array:
    """Return the descriptors as an array of shape `(len(candidates), descriptor_size)`."""
    return np.array([candidate.descriptor for candidate in candidates], np.float32)


def compute_normalized_similarity(method: Method, descriptor: Float32Array, references: Float32Array) -> Float32Array:
    """Return the similarity, shape `(n,)`, of `descriptor` to `references`, shape `(n, descriptor_size)`.

    The scale is common to all methods: 0 at `same_identity_threshold`, and 1 for an identical descriptor.
    """
    threshold = method.policy.same_identity_threshold
    self_similarity = method.embedder.compute_similarity(descriptor, descriptor[None])[0]
    return (method.embedder.compute_similarity(descriptor, references) - threshold) / (self_similarity - threshold)


def verify_identity(method: Method, descriptor: Float32Array, references: Float32Array) -> Decision:
    """Match `descriptor` against a gallery of one person, whose descriptors are the rows of `references`."""
    row_offsets = np.array([0, len(references)], np.int64)
    snapshot = GallerySnapshot(method.embedder.model_version, ("",), ("",), references, row_offsets)
    return method.identify(descriptor, snapshot)


def select_diverse_samples(
    method: Method, candidates: Iterable[SampleCandidate], limit: int, retained: Sequence[SampleCandidate] = ()
) -> list[SampleCandidate]:
    """Return at most `limit` of `retained` and `candidates`, without duplicates.

    Candidates are added one at a time. Of the most similar pair, the one with the lower quality score is dropped.
    """
    selected = list(retained)
    for candidate in candidates:
        selected.append(candidate)
        if len(selected) == 1:
            continue
        exceeds_limit = len(selected) > limit
        redundant_index, similarity = find_redundant_sample(
            stack_descriptors(selected),
            partial(compute_normalized_similarity, method),
            [sample.quality_score for sample in selected],
            first_index=1 if exceeds_limit else len(selected) - 1,  # only the new candidate can be a duplicate
        )
        if exceeds_limit or similarity >= DUPLICATE_SIMILARITY:
            del selected[redundant_index]
    return selected
