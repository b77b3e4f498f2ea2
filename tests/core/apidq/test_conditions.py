import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.faces import METHOD, detect_orl_face, read_orl_image

from eigenblock.core.apidq import conditions, metric, tiles
from eigenblock.core.methods.learned import align_for_tiles

FEATURE_SHAPE = tiles.ROW_COUNT, tiles.COLUMN_COUNT, tiles.CHANNEL_COUNT


def compute_reference_statistics(features):
    cells = features.reshape(13, 2, 11, 2, -1).mean(axis=(1, 3)).reshape(143, -1)
    return np.concatenate([cells[:, :75].mean(axis=0), cells[:, 75:79].mean(axis=1), np.log(cells[:, 79] + 0.1)])


@given(st.integers(0, 1000))
def test_conditions_match_reference(seed):
    rng = np.random.default_rng(seed)
    features, mean, axes = (rng.random(shape, np.float32) for shape in ((2, *FEATURE_SHAPE), 361, (56, 361)))
    groups = np.split(axes @ (compute_reference_statistics(features[1]) - mean), [8, 32])
    expected = np.concatenate([group / np.linalg.norm(group) for group in groups]) / 3**0.5
    np.testing.assert_allclose(conditions.compute_conditions(features, mean, axes)[1], expected, atol=1e-4)


def test_fitted_projection_whitens_intensity_map():
    features = np.random.default_rng(0).random((60, *FEATURE_SHAPE), np.float32)
    mean, axes = conditions.fit_condition_projection(features)
    projections = np.array([axes @ (compute_reference_statistics(face) - mean) for face in features])
    np.testing.assert_allclose(projections.mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose(np.cov(projections[:, 8:32].T), np.eye(24), atol=0.01)


@pytest.mark.parametrize("subjects", [("s05", "s22"), ("s10", "s34")])
def test_shared_blur_and_light_give_similar_conditions(subjects):
    faces = [align_for_tiles(read_orl_image(name, 1), detect_orl_face(name, 1).landmarks) for name in subjects]
    light = np.linspace(0.2, 1, tiles.FACE_WIDTH)
    first, second, clean_second = (
        METHOD.embedder.embed_face(face)[metric.CONDITIONS]
        for face in (*((cv2.GaussianBlur(face, (0, 0), 1.5) * light).astype(np.uint8) for face in faces), faces[1])
    )
    assert first @ second > first @ clean_second + 0.1
