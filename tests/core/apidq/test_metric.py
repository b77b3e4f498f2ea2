import numpy as np
import pytest
from support.faces import METHOD, detect_orl_face, read_orl_image

from eigenblock.core.apidq import metric, tiles
from eigenblock.core.methods.learned import align_for_tiles

METRIC = METHOD.embedder.metric


def test_descriptors_match_reference():
    faces = [align_for_tiles(read_orl_image(name, 1), detect_orl_face(name, 1).landmarks) for name in ("s05", "s34")]
    features = np.array([tiles.compute_tile_features(face) for face in faces])
    descriptors = METRIC.compute_descriptors(features, metric.FULL_SHARPNESS)
    for descriptor, outputs in zip(descriptors, METRIC.network.compute_outputs(features), strict=True):
        identity = outputs[: metric.IDENTITY_SIZE] / np.linalg.norm(outputs[: metric.IDENTITY_SIZE])
        nearest = np.sort(METRIC.cohort @ identity / metric.COHORT_NORM)[-metric.COHORT_NEIGHBOR_COUNT :]
        expected = [*identity, outputs[metric.RELIABILITY], max(0, nearest.mean() - metric.TYPICAL_COHORT_TERM)]
        np.testing.assert_allclose(descriptor[: len(expected)], expected, atol=5e-4)


def test_cohort_term_counts_only_excess_similarity():
    outputs = np.pad(METRIC.cohort[::100].astype(np.float32), ((0, 0), (0, 16)))
    outputs[-1] = np.random.default_rng(0).standard_normal(outputs.shape[1])
    descriptors = metric._create_descriptors(outputs, METRIC.cohort)
    cosines = np.sort(descriptors[:, metric.IDENTITY] @ METRIC.cohort.T / metric.COHORT_NORM)
    excess = cosines[:, -metric.COHORT_NEIGHBOR_COUNT :].mean(axis=1) - metric.TYPICAL_COHORT_TERM
    assert excess[-1] < 0 < excess.max()
    np.testing.assert_allclose(descriptors[:, metric.COHORT_TERM], excess.clip(min=0), atol=5e-4)


def test_bundled_cohort_has_expected_norm():
    np.testing.assert_allclose(np.linalg.norm(METRIC.cohort, axis=1), metric.COHORT_NORM, rtol=0.01)


def test_similarity_is_symmetric():
    a, b = detect_orl_face("s05", 1).descriptor, detect_orl_face("s06", 1).descriptor
    assert metric.compute_similarity(a, b[None]) == pytest.approx(metric.compute_similarity(b, a[None]), abs=1e-6)


@pytest.mark.parametrize(
    ("deficits", "expected_loss"), [((0.2, -0.1), 0), ((-0.1, 0.2), 0), ((0.2, 0.1), 0.1), ((0.1, 0.2), 0.1)]
)
def test_only_pair_of_unreliable_descriptors_loses_similarity(deficits, expected_loss):
    pair = np.array([detect_orl_face(subject, 1).descriptor for subject in ("s05", "s06")])
    pair[:, metric.RELIABILITY] = 1
    expected = metric.compute_similarity(pair[0], pair[1:]) - expected_loss
    pair[:, metric.RELIABILITY] = metric.FULL_RELIABILITY - np.array(deficits)
    assert metric.compute_similarity(pair[0], pair[1:]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("sign", "expected_loss"), [(1, metric.CONDITION_WEIGHT), (-1, 0)])
def test_only_shared_conditions_lower_similarity(sign, expected_loss):
    probe, reference = (detect_orl_face(subject, 1).descriptor.copy() for subject in ("s05", "s06"))
    reference[metric.CONDITIONS] = 0
    expected = metric.compute_similarity(probe, reference[None]) - expected_loss
    reference[metric.CONDITIONS] = sign * probe[metric.CONDITIONS]
    assert metric.compute_similarity(probe, reference[None]) == pytest.approx(expected, abs=1e-6)


def test_template_of_identical_descriptors_is_that_descriptor():
    a, b = detect_orl_face("s05", 1).descriptor, detect_orl_face("s06", 1).descriptor
    np.testing.assert_allclose(metric.compute_templates(np.array([a, b, b]), np.array([0, 1, 3])), [a, b], atol=1e-6)


def test_template_is_nearer_to_more_reliable_sample():
    samples = np.array([detect_orl_face(subject, 1).descriptor for subject in ("s05", "s06")])
    samples[:, metric.RELIABILITY] = 0.8, 0.4
    (template,) = metric.compute_templates(samples, np.array([0, 2]))
    reliable, unreliable = metric.compute_similarity(template, samples)
    assert reliable > unreliable + 0.3


def test_stacked_descriptors_of_mixed_reliability_equal_single_ones():
    descriptors = np.array([detect_orl_face(name, 1).descriptor for name in ("s05", "s06", "s34")])
    descriptors[:, metric.RELIABILITY] = metric.FULL_RELIABILITY + np.array([0.1, -0.1, -0.3])
    expected = [metric.compute_similarity(row, descriptors) for row in descriptors]
    np.testing.assert_allclose(metric.compute_similarity(descriptors, descriptors), expected, atol=1e-6)
