from dataclasses import replace

import numpy as np
import pytest
from support.faces import SUBJECTS
from support.paper import crop_subject_faces, read_astronaut

from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods.paper import DEFAULT_PARAMETERS, PaperMethod
from eigenblock.core.pipeline import Pipeline

METHOD = PaperMethod()
MODEL_VERSION = METHOD.embedder.model_version


@pytest.fixture(scope="module")
def descriptors():
    return {
        subject: [
            METHOD.embedder.compute_descriptor(crop.image, crop.landmarks) for crop in crop_subject_faces(subject)
        ]
        for subject in SUBJECTS
    }


def build_snapshot(descriptors, subjects):
    people = [(subject, subject, descriptors[subject][:3]) for subject in subjects]
    return GallerySnapshot.from_people(MODEL_VERSION, people)


def find_peaks(method, gray):
    return method.detector.detect_faces(method.detector.compute_block_features(gray)).peaks


def test_mean_face_template_detects_most_faces(descriptors):
    assert sum(map(len, descriptors.values())) >= 72
    [face] = Pipeline(METHOD).process(Frame.of_still(read_astronaut())).faces
    assert face.eyes == pytest.approx(np.array([(203, 101), (247, 104)]), abs=4)


def test_enrolled_people_rank_first_without_misidentification(descriptors):
    snapshot = build_snapshot(descriptors, SUBJECTS)
    decisions = [(subject, METHOD.identify(row, snapshot)) for subject, rows in descriptors.items() for row in rows[3:]]
    assert np.mean([decision.nearest.id == subject for subject, decision in decisions]) >= 0.9
    assert np.mean([decision.person is not None for _, decision in decisions]) >= 1 / 3
    assert all(decision.person.id == subject for subject, decision in decisions if decision.person)


@pytest.mark.parametrize("gallery_size", [1, 2, 7])
def test_impostors_are_rejected_at_any_gallery_size(descriptors, gallery_size):
    for offset in range(len(SUBJECTS)):
        order = SUBJECTS[offset:] + SUBJECTS[:offset]
        snapshot, impostors = build_snapshot(descriptors, order[:gallery_size]), order[gallery_size:]
        assert not any(METHOD.identify(row, snapshot).person for impostor in impostors for row in descriptors[impostor])


def test_reason_for_single_duplicate_and_empty_gallery(descriptors):
    descriptor = descriptors["s05"][0]
    duplicates = GallerySnapshot.from_people(MODEL_VERSION, [("a", "A", [descriptor]), ("b", "B", [descriptor])])
    assert METHOD.identify(descriptor, build_snapshot(descriptors, ["s05"])).reason is Reason.MATCH
    assert METHOD.identify(descriptor, duplicates).reason is Reason.AMBIGUOUS
    assert METHOD.identify(descriptor, EMPTY_SNAPSHOT).reason is Reason.EMPTY_GALLERY


def test_threshold_increases_with_strictness(descriptors):
    strict, normal, lenient = (
        METHOD.identify(descriptors["s05"][0], EMPTY_SNAPSHOT, strictness).threshold for strictness in Strictness
    )
    assert strict > normal > lenient > METHOD.policy.same_identity_threshold


def test_band_contributions_sum_to_similarity(descriptors):
    probe, reference = crop_subject_faces("s10")[:2]
    explanation = METHOD.embedder.explain_similarity(probe.image, probe.landmarks, reference)
    similarity = METHOD.embedder.compute_similarity(descriptors["s10"][0], descriptors["s10"][1][None])[0]
    assert explanation.contributions.sum() == pytest.approx(similarity, abs=1e-5)
    assert explanation.contributions[explanation.region_names.index("nose")] == 0
    assert (explanation.probe.histograms.ravel() == descriptors["s10"][0]).all()


@pytest.mark.parametrize("block_size", [4, 12, 16])
def test_non_default_block_settings_refit_eigenblocks(block_size):
    method = PaperMethod(replace(DEFAULT_PARAMETERS, block_size=block_size, directions=6, features=5, min_contrast=2))
    vectors = method.detector.eigenblocks.vectors
    assert vectors.shape == (7, 5, block_size * block_size)
    assert np.linalg.norm(vectors, axis=2) == pytest.approx(1, abs=1e-4)
    assert find_peaks(method, read_astronaut()[40:200, 150:300].copy())


def test_model_version_depends_only_on_filter_size():
    reweighted = PaperMethod(replace(DEFAULT_PARAMETERS, sigma=2, band_weights=(1, 0, 0, 0, 0)))
    assert reweighted.embedder.model_version == MODEL_VERSION
    assert PaperMethod(replace(DEFAULT_PARAMETERS, filter_size=3)).embedder.model_version != MODEL_VERSION


@pytest.mark.parametrize("shape", [(1, 1), (30, 400), (240, 320)])
def test_tiny_and_blank_images_have_no_peaks(shape):
    assert find_peaks(METHOD, np.zeros(shape, np.uint8)) == ()
