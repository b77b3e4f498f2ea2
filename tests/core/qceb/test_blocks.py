"""The DCT, classification and projection kernels against reference implementations."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn

from eigenblock.core.numeric.pyramid import build_pyramid, build_single_level_pyramid
from eigenblock.core.qceb.blocks import BlockSettings, compute_block_features, fit_eigenblocks
from eigenblock.core.qceb.classification import ClassificationRules, classify_blocks, evaluate_rules
from eigenblock.core.qceb.dct import compute_block_dct, compute_inverse_dct

seeds = st.integers(0, 2**32 - 1)
sides = st.integers(20, 70)


def create_texture(seed, height=64, width=80):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    return cv2.GaussianBlur(noise, (0, 0), 1.0)


def analyze_image(image, settings):
    eigenblocks = fit_eigenblocks([build_pyramid(create_texture(0, 160, 160), min_side=100)], settings, 3)
    return compute_block_features(build_pyramid(image, min_side=16), settings, eigenblocks)


def create_random_coefficients(seed):
    """Return the coefficients, (16, 200), and AC energies of 200 blocks."""
    coefficients = np.random.default_rng(seed).normal(0, 6, (16, 200)).astype(np.float32)
    return coefficients, np.linalg.norm(coefficients[1:], axis=0)


def classify_block_reference(block, energy, rules):
    d, b11_magnitude = complex(block[0, 1], block[1, 0]), abs(block[1, 1])
    if energy < rules.min_energy:
        return rules.unreliable_class
    if b11_magnitude > rules.mixed_ratio * abs(d) and b11_magnitude >= rules.min_direction * energy:
        return rules.mixed_class
    if abs(d) < rules.min_direction * energy:
        return rules.unreliable_class
    return int(math.atan2(d.imag, d.real) % math.pi / math.pi * rules.direction_count)


def test_image_smaller_than_min_side_has_no_blocks():
    assert analyze_image(create_texture(0, 5, 300), BlockSettings()).classes.size == 0


@given(seeds, sides, sides, st.sampled_from([(8, 4, 4), (8, 8, 8), (4, 2, 4), (12, 6, 12), (16, 16, 8)]))
def test_coefficients_match_orthonormal_dct(seed, height, width, geometry):
    size, step, frequency_count = geometry
    blocks = analyze_image(create_texture(seed, height, width), BlockSettings(size, step, frequency_count))
    for index in range(len(blocks.pyramid)):
        level = blocks.get_level(index)
        windows = np.lib.stride_tricks.sliding_window_view(level.image.astype(float), (size, size))[::step, ::step]
        expected = dctn(windows, axes=(2, 3), norm="ortho")[..., :frequency_count, :frequency_count]
        expected = expected.reshape(*windows.shape[:2], -1)
        np.testing.assert_allclose(np.moveaxis(level.coefficients, 0, 2), expected, atol=0.01)
        np.testing.assert_allclose(level.energy, np.linalg.norm(expected[..., 1:], axis=2), atol=0.01)


def test_inverse_dct_restores_block():
    block = create_texture(0, 8, 8)
    _, coefficients = compute_block_dct(build_single_level_pyramid(block), 8, 8, 8)
    np.testing.assert_allclose(compute_inverse_dct(coefficients[:, 0], 8), block, atol=0.01)


@pytest.mark.parametrize(
    ("step", "frequency_count", "message"),
    [(3, 4, "multiple of step=3"), (4, 6, "frequency_count=6"), (4, 12, "frequency_count=12")],
)
def test_invalid_block_geometry_is_rejected(step, frequency_count, message):
    with pytest.raises(ValueError, match=message):
        compute_block_dct(build_pyramid(create_texture(0)), 8, step, frequency_count)


@given(seeds, st.integers(2, 18))
def test_classes_match_reference(seed, direction_count):
    (coefficients, energy), rules = create_random_coefficients(seed), ClassificationRules(direction_count)
    blocks = coefficients.T.reshape(-1, 4, 4)
    expected = [classify_block_reference(*pair, rules) for pair in zip(blocks, energy, strict=True)]
    assert classify_blocks(coefficients, energy, rules).tolist() == expected


@given(seeds, st.integers(2, 18))
def test_first_matching_rule_of_evaluation_gives_class(seed, direction_count):
    (coefficients, energy), rules = create_random_coefficients(seed), ClassificationRules(direction_count)
    for cell, expected_class in enumerate(classify_blocks(coefficients, energy, rules)):
        evaluation = evaluate_rules(coefficients[:, cell], float(energy[cell]), rules)
        outcomes = [
            (evaluation.is_low_energy, rules.unreliable_class),
            (evaluation.is_mixed, rules.mixed_class),
            (evaluation.is_nondirectional, rules.unreliable_class),
            (True, evaluation.direction_class),
        ]
        assert next(block_class for matches, block_class in outcomes if matches) == expected_class
        assert evaluation.is_mixed == (evaluation.b11_magnitude > evaluation.mixed_threshold)
        assert evaluation.is_nondirectional == (abs(evaluation.d) < evaluation.direction_threshold)
        assert evaluation.direction_class == int(evaluation.angle_degrees * direction_count / 180)


def test_inverted_edge_has_same_class_and_flat_block_is_unreliable():
    edge = np.repeat(np.uint8([40, 200]), 4)[:, None].repeat(8, axis=1)
    image = np.tile(np.hstack([edge, 240 - edge, np.full((8, 8), 90, np.uint8)]), (2, 1))
    assert analyze_image(image, BlockSettings()).get_level(0).classes[0].tolist() == [4, 4, 10]


@given(seeds, st.sampled_from([9, 14, 15, 18]))  # one lookup table holds 15 classes
def test_features_are_projections_on_quantized_eigenblocks(seed, direction_count):
    rules = ClassificationRules(direction_count)
    blocks = analyze_image(create_texture(seed, 264, 264), BlockSettings(rules=rules))  # more than one chunk of cells
    normalized = np.vstack([0 * blocks.energy, blocks.coefficients[1:] / blocks.energy]).T
    expected = np.zeros_like(blocks.features)
    for k, (vectors, mean) in enumerate(
        zip(blocks.eigenblocks.quantized_vectors, blocks.eigenblocks.means, strict=True)
    ):
        expected[:, blocks.classes == k] = vectors @ (normalized[blocks.classes == k] - mean).T
    np.testing.assert_allclose(blocks.features, expected, atol=1e-4)
