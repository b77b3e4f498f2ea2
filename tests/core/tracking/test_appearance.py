"""The appearance histograms against a reference implementation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.tracking import appearance


@given(st.integers(0, 1000), st.integers(1, 256))
def test_gradient_histograms_match_reference(seed, level_count):
    patch = np.random.default_rng(seed).integers(0, level_count, (appearance.PATCH_SIZE,) * 2, np.uint8)
    dx, dy = np.diff(patch.astype(float), axis=1), np.diff(patch.astype(float), axis=0)
    gradients = dx[:-1] + dx[1:] + 1j * (dy[:, :-1] + dy[:, 1:])
    histograms = np.zeros((appearance.ORIENTATION_COUNT, appearance.CELLS_PER_SIDE, appearance.CELLS_PER_SIDE))
    window = np.outer([1, 2, 3, 2, 1], [1, 2, 3, 2, 1])
    for orientation, row, column in np.ndindex(histograms.shape):
        cell_gradients = gradients[appearance.CELL_STRIDE * row :, appearance.CELL_STRIDE * column :][:5, :5]
        rotated = cell_gradients * np.exp(-2j * np.pi * orientation / appearance.ORIENTATION_COUNT)
        histograms[orientation, row, column] = (window * np.maximum(0, rotated.real - abs(rotated.imag))).sum() / 2**0.5
    norms = histograms.sum(axis=0)
    expected = (histograms / (norms + norms.mean() / 2 + 60)).reshape(appearance.ORIENTATION_COUNT, -1)
    np.testing.assert_allclose(appearance.compute_gradient_histograms(patch) ** 2, expected, atol=1e-4)


@given(st.integers(0, 1000), st.sampled_from([0.01, 0.1, 1]), st.integers(0, 60))
def test_changes_match_reference(seed, amplitude, tie_count):
    shape = 2, appearance.ORIENTATION_COUNT, appearance.CELLS_PER_SIDE**2
    previous, current = amplitude * np.random.default_rng(seed).random(shape, np.float32)
    previous[:, :tie_count], current[:, :tie_count] = 0, amplitude / 4
    changes = np.sort(np.square(current - previous).sum(axis=0))
    expected = changes[: appearance.STABLE_CELL_COUNT].mean()
    assert appearance.compute_stable_region_change(previous, current) == pytest.approx(expected, rel=1e-4)
    assert appearance.has_appearance_changed(previous, current) == (changes.mean() > appearance.CHANGE_THRESHOLD)
