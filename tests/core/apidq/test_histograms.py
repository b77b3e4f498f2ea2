import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.apidq import bands
from eigenblock.core.apidq.histograms import Quantizer, compute_differences, compute_region_histograms

seeds = st.integers(0, 2**32 - 1)


def quantize_value_reference(value, edges):
    return len(edges) + int(np.sign(value)) * sum(abs(value) >= edge for edge in edges)


def test_differences_match_worked_example():
    dx, dy = compute_differences(np.array([[10, 0, 5], [255, 3, 5], [0, 0, 0]], np.uint8))
    assert dx.tolist() == [[-10, 5], [-252, 2]]
    assert dy.tolist() == [[245, 3], [-255, -3]]


def test_default_quantizer_has_thirteen_levels_of_paper():
    values = np.array([0, 1, 2, 3, 4, 6, 7, 11, 12, 19, 20, 255], np.float32)
    levels = [0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]
    assert Quantizer().compute_bins(values, 0 * values).tolist() == [6 * 13 + 6 + level for level in levels]
    assert Quantizer().compute_bins(0 * values, -values).tolist() == [(6 - level) * 13 + 6 for level in levels]
    assert bands.BIN_COUNT == 169


@pytest.mark.parametrize("quantizer", [Quantizer(), Quantizer((0.5, 1.25), resolution=0.25)])
@given(seed=seeds)
def test_table_lookup_matches_reference(quantizer, seed):
    dx, dy = np.random.default_rng(seed).normal(0, quantizer.edges[-1], (2, 7, 9)).astype(np.float32)
    quantize_array = np.vectorize(lambda value: quantize_value_reference(value, quantizer.edges))
    assert (quantizer.compute_bins(dx, dy) == quantize_array(dy) * quantizer.level_count + quantize_array(dx)).all()


@given(seeds)
def test_region_histograms_match_reference_including_out_of_bounds_regions(seed):
    rng = np.random.default_rng(seed)
    bins = rng.integers(0, 25, (12, 10), np.uint8)
    regions = np.hstack([rng.integers(-8, 14, (6, 2)), rng.integers(0, 12, (6, 2))])
    expected = np.zeros((6, 25))
    for index, (x, y, width, height) in enumerate(regions):
        for (row, column), bin_index in np.ndenumerate(bins):
            expected[index, bin_index] += x <= column < x + width and y <= row < y + height
    assert (compute_region_histograms(bins, regions, 25) == expected).all()


@given(seeds)
def test_distances_match_equations_2_and_3(seed):
    rng = np.random.default_rng(seed)
    probe, others, weights = rng.random((5, 169)), rng.random((4, 5, 169)), rng.integers(0, 3, 5) + np.eye(5)[0]
    expected = [np.average(np.abs(probe - other).sum(axis=1), weights=weights) for other in others]
    actual = bands.compute_distances(probe.ravel(), others.reshape(4, -1), tuple(weights))
    assert actual == pytest.approx(expected, rel=1e-4)


def test_bands_have_paper_heights_and_tile_face():
    assert bands.BANDS[:, 3].tolist() == [65, 40, 30, 35, 30]
    assert bands.BANDS[:, 1].tolist() == [0, *np.cumsum(bands.BANDS[:-1, 3])]


def test_distance_ignores_brightness_and_nose_but_not_mouth():
    face = np.random.default_rng(0).integers(0, 200, (200, 146), np.uint8)
    nose_masked, mouth_masked = face.copy(), face.copy()
    nose_masked[110:130] = mouth_masked[140:165] = 0
    images = face, face + 50, nose_masked, mouth_masked
    rows = np.array([bands.compute_band_histograms(image, 5).histograms.ravel() for image in images])
    brightness_distance, nose_distance, mouth_distance = bands.compute_distances(rows[0], rows[1:], bands.BAND_WEIGHTS)
    assert brightness_distance == nose_distance == 0
    assert mouth_distance > 0.2
