import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paper import read_astronaut

from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.numeric.pyramid import build_single_level_pyramid
from eigenblock.core.qceb.blocks import compute_block_features
from eigenblock.core.qceb.template_matching import Template, TemplateDetectionResult

DETECTOR = PaperMethod().detector
SIGMA = 0.7


def analyze_image(image):
    return compute_block_features(build_single_level_pyramid(image), DETECTOR.block_settings, DETECTOR.eigenblocks)


def match_template(patch, image, threshold=0.2, max_peaks=5):
    template = Template.from_image(patch, DETECTOR.block_settings, DETECTOR.eigenblocks)
    return TemplateDetectionResult(analyze_image(image), template, SIGMA, threshold, max_peaks)


def analyze_blocks_separately(image, step):
    """Return the class and feature vector of each 8x8 block, by its x and y."""
    blocks = {
        (x, y): analyze_image(image[y : y + 8, x : x + 8].copy())
        for y in range(0, image.shape[0] - 7, step)
        for x in range(0, image.shape[1] - 7, step)
    }
    return {position: (block.classes[0], block.features[:, 0]) for position, block in blocks.items()}


def accumulate_matches_reference(patch, image):
    """Return the sum of MD for each translation in pixels and the comparison count, by the paper's pseudocode."""
    template_blocks = analyze_blocks_separately(patch, step=4)
    votes, comparison_count = {}, 0
    for (x, y), (block_class, features) in analyze_blocks_separately(image, step=8).items():
        for (template_x, template_y), (template_class, template_features) in template_blocks.items():
            if block_class == template_class != DETECTOR.block_settings.rules.unreliable_class:
                translation = x - template_x, y - template_y
                vote = np.exp(-np.sum((features - template_features) ** 2) / SIGMA**2)
                votes[translation] = votes.get(translation, 0) + vote
                comparison_count += 1
    return votes, comparison_count


@given(st.integers(100, 300), st.integers(50, 200), st.integers(8, 27), st.integers(8, 27))
def test_accumulation_matches_paper_pseudocode(x, y, width, height):
    image = read_astronaut()[y : y + 43, x : x + 50].copy()
    patch = read_astronaut()[y + 3 : y + 3 + height, x + 9 : x + 9 + width].copy()
    detection, (votes, comparison_count) = match_template(patch, image), accumulate_matches_reference(patch, image)
    actual = {
        detection.get_translation(detection.get_peak(0, *cell)): value
        for cell, value in np.ndenumerate(detection.get_heatmap(0).values)
        if value
    }
    expected = {translation: detection.template.gain * vote for translation, vote in votes.items()}
    assert actual == pytest.approx(expected, abs=1e-4)
    assert detection.comparison_count == comparison_count


@given(st.integers(30, 60), st.integers(10, 40))
def test_patch_is_localized_at_any_half_block_offset(column, row):
    x, y = 4 * column, 4 * row
    detection = match_template(read_astronaut()[y : y + 96, x : x + 80].copy(), read_astronaut())
    peak = detection.peaks[0]
    assert detection.get_translation(peak) == (x, y)
    assert (peak.x, peak.y) == (x + 39.5, y + 47.5)
    assert peak.score == pytest.approx(1, abs=0.25)


def test_half_occluded_and_dimmed_copy_is_localized():
    image = (read_astronaut() * 0.6).astype(np.uint8)
    image[120:] = 0
    detection = match_template(read_astronaut()[64:176, 176:272].copy(), image)
    assert detection.get_translation(detection.peaks[0]) == (176, 64)


def test_two_copies_give_two_peaks():
    patch = read_astronaut()[64:176, 176:272].copy()
    image = np.full((200, 320), 128, np.uint8)
    image[8:120, 16:112] = image[60:172, 204:300] = patch
    detection = match_template(patch, image, threshold=0.6)
    assert {detection.get_translation(peak) for peak in detection.peaks} == {(16, 8), (204, 60)}
    assert len(match_template(patch, image, threshold=0.6, max_peaks=1).peaks) == 1


def test_peaks_are_sorted_local_maxima_above_threshold():
    patch, image = read_astronaut()[100:124, 200:216].copy(), read_astronaut()[:200, 100:300].copy()
    detection = match_template(patch, image, threshold=0.15, max_peaks=10_000)
    values = detection.get_heatmap(0).values
    neighborhood_maxima = np.lib.stride_tricks.sliding_window_view(np.pad(values, 1), (3, 3)).max(axis=(2, 3))
    expected = {tuple(cell) for cell in np.argwhere((values > 0.15) & (values == neighborhood_maxima)).tolist()}
    assert len(expected) > 3
    assert {(peak.row, peak.column) for peak in detection.peaks} == expected
    scores = [peak.score for peak in detection.peaks]
    assert scores == sorted(scores, reverse=True)


def test_contributing_blocks_sum_to_peak_score_and_vote_targets_to_heatmap():
    detection = DETECTOR.detect_faces(DETECTOR.compute_block_features(read_astronaut()[20:220, 130:330].copy()))
    for peak in (*detection.peaks, detection.get_peak(0, 0, 0)):
        assert detection.get_contributing_blocks(peak).weights.sum() == pytest.approx(peak.score, abs=1e-5)
    total = np.zeros_like(detection.get_heatmap(4).values)
    for block in np.ndindex(detection.blocks.get_level(4).classes.shape):
        votes = detection.get_vote_targets(4, *block)
        total[votes.rows, votes.columns] += votes.weights
    assert total == pytest.approx(detection.get_heatmap(4).values, abs=1e-5)


def test_selective_matching_compares_under_one_eighth_of_block_pairs():
    detection = DETECTOR.detect_faces(DETECTOR.compute_block_features(read_astronaut()))
    assert 0 < 8 * detection.comparison_count < detection.full_comparison_count


def test_flat_template_has_no_matches():
    detection = match_template(np.full((16, 16), 90, np.uint8), read_astronaut())
    assert (detection.peaks, detection.comparison_count, detection.matchness) == ((), 0, 0)
