"""The tile histograms against a reference implementation."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import correlate

from eigenblock.core.apidq import tiles

BINOMIAL = np.outer([1, 2, 1], [1, 2, 1]) / 16


def blur(values, pass_count):
    for _ in range(pass_count):
        values = correlate(values, BINOMIAL, mode="nearest")
    return values


def crop(values, x=0, y=0):
    return np.roll(values, (-y, -x), (0, 1))[tiles.MARGIN : -tiles.MARGIN, tiles.MARGIN : -tiles.MARGIN]


def split_tiles(values, size=4):
    return (
        values.reshape(tiles.ROW_COUNT, size, tiles.COLUMN_COUNT, size)
        .transpose(0, 2, 1, 3)
        .reshape(tiles.ROW_COUNT, tiles.COLUMN_COUNT, -1)
    )


def compute_reference_analysis(face):
    fine, medium, coarse = (blur(np.log(face + 8.0), count) for count in (1, 2, 4))
    planes = [[crop(plane, x, y) - crop(plane) for x, y in ((1, 0), (0, 1))] for plane in (fine, coarse)]
    planes.append([2 * (crop(medium, x, y) + crop(medium, -x, -y) - 2 * crop(medium)) for x, y in ((1, 0), (0, 1))])
    channels, magnitudes = [], [blur(split_tiles(np.hypot(*plane)).mean(axis=2), 4)[..., None] for plane in planes]
    for plane, magnitude in zip(planes, magnitudes, strict=True):
        steps = [np.clip(np.round(5 * split_tiles(axis) / (magnitude + 0.005)) / 5, -1.6, 1.6) for axis in plane]
        weights_x, weights_y = (np.maximum(0, 1 - np.abs(axis[..., None] - tiles.LEVELS) / 0.8) for axis in steps)
        fractions = np.einsum("rcpy,rcpx->rcyx", weights_y, weights_x) / 16
        channels.append(2 * np.sqrt(fractions).reshape(*magnitude.shape[:2], -1))
    means = cv2.resize(crop(fine), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    channels += [split_tiles((means - means.mean()) / (means.std() + 0.1) / 2, 2), 4 * np.sqrt(magnitudes[0])]
    return np.dstack(channels), magnitudes[0][6:22, 4:18].mean() / magnitudes[1][6:22, 4:18].mean()


@given(st.integers(0, 1000), st.integers(5, 60))
def test_features_match_reference(seed, cell_count):
    noise = np.random.default_rng(seed).integers(0, 256, (cell_count, cell_count), np.uint8)
    face = cv2.resize(noise, (tiles.FACE_WIDTH, tiles.FACE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    (features, sharpness), (expected, expected_sharpness) = tiles.analyze_face(face), compute_reference_analysis(face)
    errors = np.abs(features - expected)
    assert sharpness == pytest.approx(expected_sharpness, rel=1e-3)
    assert (errors > 1e-3).mean() < 1e-3  # a difference halfway between two steps may round either way
    assert errors[..., tiles.PLANE_COUNT * tiles.BIN_COUNT :].max() < 1e-3


def test_wrong_face_shape_is_rejected():
    with pytest.raises(ValueError, match="must have shape"):
        tiles.compute_tile_features(np.zeros((112, 112), np.uint8))
