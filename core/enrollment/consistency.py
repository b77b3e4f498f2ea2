"""Consistency of names and identities: outliers under one name, and one identity under two names."""

import math
from collections.abc import Container, Iterator, Sequence
from itertools import compress

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.enrollment.file_reader import FileSamples
from eigenblock.core.enrollment.selection import stack_descriptors, verify_identity
from eigenblock.core.gallery.descriptor_cache import ProgressCallback
from eigenblock.core.matching.decision import Candidate
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method

MAX_REFERENCES = 10  # each additional reference raises the chance that an impostor matches one
MAX_BLOCK_SIMILARITIES = 2**21  # per matrix product of the duplicate search: 8 MiB


def partition_outliers(
    method: Method, files: Sequence[FileSamples], enrolled_descriptors: Float32Array | None = None
) -> tuple[list[FileSamples], list[FileSamples]]:
    """Return the files that match the reference identity, and the files that do not.

    The reference is `enrolled_descriptors`, shape `(n, descriptor_size)`, or else the medoid of `files`. Files are
    tested in order of decreasing similarity and each inlier becomes a reference, which tolerates changes of lighting.
    """
    if not files or (enrolled_descriptors is None and len(files) == 1):
        return list(files), []
    descriptors = np.array([stack_descriptors(file.candidates).mean(axis=0) for file in files])
    is_inlier = np.zeros(len(files), bool)
    references = enrolled_descriptors
    if references is None:
        is_inlier[_find_medoid_index(method, descriptors)] = True
        references = descriptors[is_inlier]
    similarities = np.stack([method.embedder.compute_similarity(row, descriptors) for row in references]).max(axis=0)
    for index in np.argsort(-similarities, kind="stable"):
        if is_inlier[index]:
            continue
        (candidate,) = verify_identity(method, descriptors[index], references).candidates
        is_inlier[index] = candidate.score >= method.policy.inlier_threshold
        if is_inlier[index] and len(references) < MAX_REFERENCES:
            references = np.vstack([references, descriptors[index]])
    return list(compress(files, is_inlier)), list(compress(files, ~is_inlier))


def find_duplicate_identities(
    method: Method,
    snapshot: GallerySnapshot,
    new_person_ids: Container[str],
    report_progress: ProgressCallback = lambda *_: None,
) -> Iterator[tuple[str, Candidate]]:
    """Yield a new person's id with each other person that their first sample matches, once per pair.

    `report_progress` receives the searched count and the total before each block of people.
    """
    snapshot.check_model_version(method.embedder.model_version)
    person_indices = [index for index, person_id in enumerate(snapshot.ids) if person_id in new_person_ids]
    block_size = math.ceil(MAX_BLOCK_SIMILARITIES / max(1, len(snapshot)))
    reported_pairs = set()
    for start in range(0, len(person_indices), block_size):
        report_progress(start, len(person_indices))
        block_indices = person_indices[start : start + block_size]
        first_samples = snapshot.descriptors[snapshot.row_offsets[block_indices]]
        block = method.embedder.compute_person_similarities(first_samples, snapshot)
        for person_index, similarities in zip(block_indices, block, strict=True):
            person_id = snapshot.ids[person_index]
            decision = method.policy.decide_identity(similarities, snapshot, Strictness.NORMAL)
            for other in decision.candidates:
                is_duplicate = other.id != person_id and other.score >= decision.threshold
                if is_duplicate and (other.id, person_id) not in reported_pairs:
                    reported_pairs.add((person_id, other.id))
                    yield person_id, other


def _find_medoid_index(method: Method, descriptors: Float32Array) -> int:
    """Return the index of the row with the highest mean similarity to an evenly spaced subset of the rows."""
    subset = descriptors[:: max(1, len(descriptors) // MAX_REFERENCES)]
    mean_similarities = np.mean([method.embedder.compute_similarity(row, descriptors) for row in subset], axis=0)
    return int(np.round(mean_similarities, 4).argmax())  # rounded, so that a tie between two files selects the first
