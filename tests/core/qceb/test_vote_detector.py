"""Code words, vote accumulation and peaks against reference implementations."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.qceb.vote_detector import VoteDetector
from eigenblock.core.qceb.vote_table import BORDER_PADDING, VIEWS, WINDOW_BLOCKS, VoteTable
from eigenblock.resources import RESOURCE_DIRECTORY

DETECTOR = VoteDetector.load(RESOURCE_DIRECTORY / "models" / "votes.npz")
WINDOW_SHAPE = WINDOW_BLOCKS, WINDOW_BLOCKS


@pytest.fixture(scope="module")
def detection():
    image = cv2.imread(str(RESOURCE_DIRECTORY / "pictures" / "astronaut.jpg"), cv2.IMREAD_GRAYSCALE)
    return DETECTOR.detect_faces(DETECTOR.compute_block_features(image[:240, 80:400]))


def accumulate_random_votes(seed, row_count, column_count):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-127, 128, (20, *WINDOW_SHAPE, len(VIEWS))).astype(np.int8)
    weights[0] = 0
    table = VoteTable(weights, 0.5, np.float32([-3, 0, 4, 1, -2, 2]))
    codes = rng.integers(0, 20, (row_count, column_count)).astype(np.uint16)
    return table, codes, table.accumulate_votes(codes.ravel(), np.array([[0, row_count, column_count]]))


def test_code_word_packs_class_polarity_contrast_and_feature_signs(detection):
    level, contrast_threshold = detection.blocks.get_level(1), np.float32(DETECTOR.codebook.contrast_threshold)
    for (row, column), code in np.ndenumerate(detection.get_level_codes(1)):
        k, block = int(level.classes[row, column]), level.coefficients[:, row, column]
        bits = [block[5 if k == 9 else 4] < 0, level.energy[row, column] > contrast_threshold * block[0]]
        bits += list(level.features[:, row, column] > 0)
        assert code == (0 if k == 10 else 1 + int(f"{k:b}" + "".join(str(int(bit)) for bit in bits), 2))


@given(st.integers(0, 1000), st.integers(7, 18), st.integers(7, 18))
def test_accumulation_sums_votes_of_each_window(seed, row_count, column_count):
    table, codes, accumulator = accumulate_random_votes(seed, row_count, column_count)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(codes[:-1, :-1], BORDER_PADDING), WINDOW_SHAPE)
    expected = table.weights[windows, *np.indices(WINDOW_SHAPE)].sum(axis=(2, 3)) * table.weight_scale + table.priors
    np.testing.assert_array_equal(accumulator.get_level(0), expected)


@given(st.integers(0, 1000), st.integers(-300, 600))
def test_find_maxima_returns_sorted_local_maxima_above_threshold(seed, threshold):
    accumulator = accumulate_random_votes(seed, 16, 19)[2]
    scores = accumulator.get_level(0)
    expected = {
        (row, column, view_index)
        for (row, column, view_index), score in np.ndenumerate(scores)
        if score > threshold and score == scores[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max()
    }
    maxima = accumulator.find_maxima(threshold)
    assert {tuple(cell) for cell in maxima[:, 1:4].tolist()} == expected
    assert (np.diff(maxima[:, 4]) <= 0).all()


def test_best_peak_is_face_and_maximum_of_combined_heatmap(detection):
    peak, heatmap = detection.peaks[0], detection.compute_combined_heatmap()
    assert (peak.x, peak.y, peak.eye_distance) == pytest.approx((144, 123, 43), abs=10)
    row, column = round((peak.y - heatmap.y) / heatmap.spacing), round((peak.x - heatmap.x) / heatmap.spacing)
    assert heatmap.values[row, column] == heatmap.values.max() == pytest.approx(peak.score)


def test_contributing_blocks_sum_to_peak_score_and_target_peak(detection):
    for peak in detection.peaks[:5]:
        votes = detection.get_contributing_blocks(peak)
        assert votes.weights.sum() == pytest.approx(peak.score, abs=1e-3)
        targets = detection.get_vote_targets(peak.level, votes.rows[0], votes.columns[0])
        assert (peak.row, peak.column) in zip(targets.rows, targets.columns, strict=True)
