from itertools import permutations

import cv2
import numpy as np
import pytest
from support.faces import METHOD, SUBJECTS, detect_orl_face, read_orl_image

from eigenblock.core.apidq import metric, tiles
from eigenblock.core.faces.crop import crop_face
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods.learned import align_for_tiles

EMBEDDER = METHOD.embedder


def explain_match(probe_subject, reference_subject):
    probe, reference = detect_orl_face(probe_subject, 4), detect_orl_face(reference_subject, 1)
    crop = crop_face(read_orl_image(reference_subject, 1), reference.landmarks)
    return probe, reference, EMBEDDER.explain_similarity(read_orl_image(probe_subject, 4), probe.landmarks, crop)


@pytest.mark.parametrize("subject", ["s05", "s22"])
def test_cell_contributions_sum_to_similarity(subject):
    probe, reference, explanation = explain_match("s05", subject)
    similarity = EMBEDDER.compute_similarity(probe.descriptor, reference.descriptor[None])[0]
    assert explanation.contributions.sum() == pytest.approx(similarity, abs=0.01)


def test_cells_partition_aligned_face():
    _, _, explanation = explain_match("s05", "s05")
    counts = np.zeros(explanation.probe.aligned_face.shape)
    for x, y, width, height in explanation.regions:
        counts[y : y + height, x : x + width] += 1
    np.testing.assert_array_equal(counts, 1)
    np.testing.assert_allclose(explanation.probe.histograms.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("subject", ["s05", "s10", "s22", "s34"])
def test_covering_top_cells_lowers_similarity_most(subject):
    probe, reference, explanation = explain_match(subject, subject)
    face = align_for_tiles(read_orl_image(subject, 4), probe.landmarks)

    def measure_covered_similarity(indices):
        covered = face.copy()
        for x, y, width, height in explanation.regions[indices] + (tiles.MARGIN, tiles.MARGIN, 0, 0):
            covered[y : y + height, x : x + width] = face[y : y + height, x : x + width].mean()
        return EMBEDDER.compute_similarity(EMBEDDER.embed_face(covered), reference.descriptor[None])[0]

    ranked_groups = np.argsort(-explanation.contributions).reshape(3, -1)
    top_similarity, *other_similarities = map(measure_covered_similarity, ranked_groups)
    assert top_similarity < min(other_similarities)


@pytest.mark.parametrize("subject", ["s05", "s22"])
def test_blur_limits_reliability(subject):
    face = align_for_tiles(read_orl_image(subject, 1), detect_orl_face(subject, 1).landmarks)
    blurred = cv2.GaussianBlur(face, (0, 0), 1.6)
    assert 1 < tiles.analyze_face(blurred)[1] < tiles.analyze_face(face)[1] - 0.05
    assert EMBEDDER.embed_face(blurred)[metric.RELIABILITY] < metric.FULL_RELIABILITY - 0.03


@pytest.mark.parametrize("subject", ["s05", "s22"])
def test_covering_lowers_reliability(subject):
    face = align_for_tiles(read_orl_image(subject, 1), detect_orl_face(subject, 1).landmarks)
    masked = face.copy()
    masked[58:] = 190
    bare_descriptor, masked_descriptor = EMBEDDER.embed_face(face), EMBEDDER.embed_face(masked)
    assert masked_descriptor[metric.RELIABILITY] < bare_descriptor[metric.RELIABILITY] - 0.1
    assert (EMBEDDER.is_reliable(bare_descriptor), EMBEDDER.is_reliable(masked_descriptor)) == (True, False)


def test_masked_sample_in_gallery_names_no_bare_impostor():
    for member, impostor in permutations(SUBJECTS, 2):
        face = align_for_tiles(read_orl_image(member, 1), detect_orl_face(member, 1).landmarks)
        face[58:] = 190
        snapshot = GallerySnapshot.from_people(EMBEDDER.model_version, [(member, member, [EMBEDDER.embed_face(face)])])
        assert METHOD.identify(detect_orl_face(impostor, 1).descriptor, snapshot).person is None
