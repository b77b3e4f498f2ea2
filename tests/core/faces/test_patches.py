"""Patch sampling and standardization against reference implementations."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates
from support.paper import read_astronaut

from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.patches import sample_patches, standardize_patches
from eigenblock.core.numeric.pyramid import build_octave_pyramid

OCTAVES = build_octave_pyramid(read_astronaut())


@given(
    st.integers(-20, 530),
    st.integers(-20, 530),
    st.sampled_from([(10, 0), (17, 0), (30, 1), (60, 2)]),
    st.integers(0, 359),
)
def test_patch_matches_bilinear_reference(x, y, size_and_level, roll_degrees):
    eye_distance, level = size_and_level
    transform = SimilarityTransform.from_center(x, y, eye_distance, roll_degrees)
    rows, columns = (np.indices((32, 32)) - 15.5) * 3 / 32
    points = (transform.center + transform.axis * (columns + 1j * rows) + (0.5 + 0.5j)) / 2**level - (0.5 + 0.5j)
    expected = map_coordinates(
        OCTAVES.get_level(level).astype(float), [points.imag, points.real], order=1, mode="nearest"
    )
    np.testing.assert_allclose(sample_patches(OCTAVES, [transform], 32, 3.0)[0], expected, atol=2)


@given(st.integers(0, 1000), st.integers(1, 256))
def test_standardization_matches_reference(seed, level_count):
    patches = np.random.default_rng(seed).integers(0, level_count, (2, 8, 8), np.uint8)
    values = np.log(patches + 8.0)
    expected = (values - values.mean((1, 2), keepdims=True)) / (values.std((1, 2), keepdims=True) + 0.03)
    expected_tiles = expected.reshape(2, 2, 4, 2, 4).transpose(0, 1, 3, 2, 4).reshape(2, 2, 2, 16)
    np.testing.assert_allclose(standardize_patches(patches), expected_tiles, atol=1e-3)
