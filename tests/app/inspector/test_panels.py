"""Compares what each panel displays with the result of an independent pipeline."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from support.inspector import for_each_method
from support.paper import ASTRONAUT_PATH

from eigenblock.app.rendering.block_tiles import create_class_tiles, get_class_color
from eigenblock.app.rendering.blocks import get_block_rect
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.inspection.scene import Selection
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT
from eigenblock.core.methods import MethodName, load_method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import open_file


def compute_expected_result(method_name, gallery=None):
    method = load_method(method_name)
    snapshot = gallery.roster(method, update_cache=False) if gallery else EMPTY_SNAPSHOT
    return Pipeline(method, snapshot).process(open_file(ASTRONAUT_PATH).frame, include_detection=True)


def scroll_wheel(canvas, point, step_count):
    defaults = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    canvas.wheelEvent(QWheelEvent(point, point, QPoint(), QPoint(0, 120 * step_count), *defaults))


def get_map_viewport(votes_panel):
    return Viewport(votes_panel.scene.blocks.pyramid.shape, votes_panel.click_targets["map"].area)


@for_each_method
def test_legend_counts_the_classes_of_the_selected_level(open_inspector, method_name):
    driver, blocks = open_inspector(method_name), compute_expected_result(method_name).detection.blocks
    for level in 0, 5:
        driver.window.image_pane.level_slider.setValue(level)
        classes = blocks.get_level(level).classes
        expected = [str(np.sum(classes == index)) for index in range(blocks.settings.rules.class_count)]
        assert driver.read_texts(driver.window.image_pane.legend)[1::2] == expected


@for_each_method
def test_isolating_a_class_highlights_exactly_its_blocks(open_inspector, method_name):
    driver, blocks, level = open_inspector(method_name), compute_expected_result(method_name).detection.blocks, 7
    pane = driver.window.image_pane
    driver.open_panel("eigenblocks")
    pane.level_slider.setValue(level)
    pane.faces_button.click()
    driver.click_at(pane.legend, pane.legend.get_entry_rects(driver.scene)[2].center())
    image, viewport, classes = pane.canvas.grab().toImage(), driver.viewport, blocks.get_level(level).classes
    centers = [get_block_rect(blocks, level, viewport, *cell).center().toPoint() for cell in np.ndindex(classes.shape)]
    offsets = [QPoint(x, y) for x in (-1, 0) for y in (-1, 0)]
    max_reds = [max(image.pixelColor(center + offset).red() for offset in offsets) for center in centers]
    is_highlighted = np.reshape(max_reds, classes.shape) > 150
    assert is_highlighted.any()
    assert (is_highlighted == (classes == 2)).all()


@for_each_method
def test_block_clicked_after_zooming_displays_its_values(open_inspector, method_name):
    driver, blocks = open_inspector(method_name), compute_expected_result(method_name).detection.blocks
    block_level = blocks.get_level(driver.scene.level)
    row, column = np.argwhere(block_level.classes == 4)[20]
    point = get_block_rect(blocks, driver.scene.level, driver.viewport, row, column).center()
    scroll_wheel(driver.canvas, point, 5)
    assert driver.canvas.zoom > 3
    driver.click_at(driver.canvas, point)
    texts = driver.read_texts(driver.open_panel("block"))
    assert driver.scene.block == (row, column)
    assert "Class: 80° to 100°" in texts
    assert any(f"AC energy {block_level.energy[row, column]:.1f} " in text for text in texts)
    features = block_level.features[:, row, column]
    assert texts[-2 - len(features) : -2] == [f"{value:z.2f}" for value in features]


@for_each_method
def test_votes_panel_displays_the_heatmap_the_cursor_value_and_a_rejected_peak(open_inspector, method_name):
    driver, result = open_inspector(method_name), compute_expected_result(method_name)
    detection, panel = result.detection, driver.open_panel("votes")
    viewport, heatmap = get_map_viewport(panel), detection.compute_combined_heatmap()
    assert (driver.scene.heatmap.values == heatmap.values).all()
    assert f"{detection.threshold:.3g}" in driver.read_texts(panel)

    panel.cursor_position = viewport.map_point(heatmap.x + 50 * heatmap.spacing, heatmap.y + 70 * heatmap.spacing)
    assert any(text.startswith(f"A = {heatmap.values[70, 50]:.3f} at") for text in driver.read_texts(panel))

    def is_near_face(peak):
        transform = SimilarityTransform.from_center(peak.x, peak.y, 2 * peak.eye_distance)
        return any(SimilarityTransform.from_eyes(face.landmarks).overlaps(transform) for face in result.faces)

    peak = next(peak for peak in detection.peaks if not is_near_face(peak))
    driver.click_target(panel, f"level {peak.level}")
    assert (driver.scene.heatmap.values == detection.get_heatmap(peak.level).values).all()
    panel.grab()
    driver.click_at(panel, panel.widget_transform.map(viewport.map_point(peak.x, peak.y)))
    weights, texts = detection.get_contributing_blocks(peak).weights, driver.read_texts(panel)
    assert driver.scene.peak == peak
    assert f"{(weights > 0).sum()} blocks voted for: {weights[weights > 0].sum():+.3f}" in texts
    assert texts[-1].startswith("Rejected")


def test_contributing_blocks_are_highlighted_on_the_canvas(open_inspector):
    driver, result = open_inspector(), compute_expected_result(MethodName.PAPER)
    peak, panel = result.faces[0].peak, driver.open_panel("votes")
    driver.window.image_pane.faces_button.click()
    driver.click_at(panel, panel.widget_transform.map(get_map_viewport(panel).map_point(peak.x, peak.y)))
    assert driver.read_texts(panel)[-1].startswith("Accepted")
    votes, blocks = result.detection.get_contributing_blocks(peak), result.detection.blocks
    image, viewport = driver.canvas.grab().toImage(), driver.viewport

    def is_orange(cell):
        color = image.pixelColor(get_block_rect(blocks, peak.level, viewport, *cell).center().toPoint())
        return color.red() > color.blue() + 30

    highlighted_cells = set(filter(is_orange, np.ndindex(blocks.get_level(peak.level).classes.shape)))
    expected_cells = np.column_stack([votes.rows, votes.columns])
    assert highlighted_cells <= set(map(tuple, expected_cells))
    # The smallest weights and the blocks under the peak marker are not visible.
    assert len(highlighted_cells) > 0.7 * len(expected_cells)


@for_each_method
def test_eigenblocks_panel_lists_the_weights_of_the_selected_eigenblock(open_inspector, method_name):
    driver, blocks = open_inspector(method_name), compute_expected_result(method_name).detection.blocks
    panel, frequency_count = driver.open_panel("eigenblocks"), blocks.settings.frequency_count
    driver.click_target(panel, "eigenblock 3 2")
    texts = driver.read_texts(panel)
    cells = texts[texts.index("Position") + 3 :]
    exact, quantized = blocks.eigenblocks.vectors[3, 2], blocks.eigenblocks.quantized_vectors[3, 2]
    expected = {
        (f"({index % frequency_count}, {index // frequency_count})", f"{exact[index]:+.3f}", f"{quantized[index]:+.1f}")
        for index in np.flatnonzero(quantized)
    }
    assert set(zip(cells[::3], cells[1::3], cells[2::3], strict=True)) == expected


@for_each_method
def test_identity_panel_explains_the_decision_with_the_nearest_sample(open_inspector, astronaut_gallery, method_name):
    driver = open_inspector(method_name, gallery=astronaut_gallery)
    face = compute_expected_result(method_name, astronaut_gallery).faces[0]
    panel, decision = driver.open_panel("identity"), face.decision
    texts, report = driver.read_texts(panel), driver.scene.inspection.identity
    score, threshold = f"{decision.nearest.score:.2f}", f"{decision.threshold:.2f}"
    assert f"<b>Ada</b>, because the score of {score} passes the threshold of {threshold}." in texts
    expected_cells = [text for candidate in decision.candidates for text in (candidate.name, f"{candidate.score:z.2f}")]
    assert texts[-6:-2] == expected_cells

    crop, embedder = astronaut_gallery.list_samples(decision.nearest.id)[1].crop, load_method(method_name).embedder
    reference = embedder.compute_descriptor(crop.image, crop.landmarks)
    similarity = embedder.compute_similarity(face.descriptor, reference[None])[0]
    assert report.similarity == pytest.approx(similarity, abs=0.01)
    assert f"similarity {report.similarity:.2f}" in texts
    assert report.compute_contribution_map().sum() == pytest.approx(report.explanation.contributions.sum(), abs=0.01)

    driver.click_target(panel, "face 0")
    index, explanation = driver.scene.selection.region_index, report.explanation
    (x, y, width, height), (face_height, face_width) = explanation.regions[index], explanation.probe.aligned_face.shape
    assert x <= face_width / 2 <= x + width
    assert y <= face_height / 2 <= y + height
    heading = f"Histogram of {explanation.region_names[index]}: contributes {explanation.contributions[index]:+.3f}"
    assert heading in driver.read_texts(panel)
    assert report.compute_difference_plane(index).sum() == explanation.probe.dx[y : y + height, x : x + width].size


def test_identity_panel_reports_an_empty_gallery(open_inspector):
    driver = open_inspector()
    assert "Unknown, because nobody is enrolled." in driver.read_texts(driver.open_panel("identity"))


def test_hidden_panels_compute_nothing(open_inspector):
    driver = open_inspector()
    driver.open_panel("eigenblocks")
    driver.window.image_pane.level_slider.setValue(3)
    driver.window.grab()
    scene = driver.scene
    assert scene.inspection.identity is None
    assert scene.inspection.template_match is None
    assert not {"block_report", "vote_targets", "heatmap", "contributing_blocks"} & vars(scene).keys()
    driver.window.panel_selector.buttons["all"].click()
    scene = driver.wait_for_scene(lambda scene: scene.inspection.identity and scene.inspection.template_match)
    driver.window.grab()
    assert {"block_report", "heatmap"} <= vars(scene).keys()
    for panel_name, property_name in ("block", "vote_targets"), ("votes", "contributing_blocks"):
        driver.window.panel_selector.buttons[panel_name].click()
        driver.window.grab()
        assert property_name in vars(driver.scene)


def test_tile_stroke_is_parallel_to_the_edge():
    tile = create_class_tiles(9, 32)[4]  # D points down, so the edge is horizontal
    assert QColor(*tile[16, 24, 2::-1]) == QColor(get_class_color(4, 9).name())
    assert tile[24, 16, 3] < 255


def test_drag_pans_and_reset_zoom_restores_the_viewport(open_inspector):
    driver = open_inspector()
    initial_rect = driver.viewport.rect
    scroll_wheel(driver.canvas, QPointF(driver.canvas.rect().center()), 4)
    position = driver.viewport.map_point(256, 256)
    driver.drag_mouse((256, 256), (276, 256))
    assert driver.viewport.map_to_image(position).x() == pytest.approx(236, abs=1)
    driver.canvas.reset_zoom()
    assert driver.viewport.rect == initial_rect


@for_each_method
def test_canvas_click_selects_a_peak_and_escape_clears_it(open_inspector, method_name):
    driver, peak = open_inspector(method_name), compute_expected_result(method_name).faces[0].peak
    panel = driver.open_panel("votes")
    driver.click_at(driver.canvas, driver.viewport.map_point(100, 400))
    assert driver.scene.selection.peak
    assert not driver.scene.find_face_at(driver.scene.peak)
    driver.click_at(driver.canvas, driver.viewport.map_point(peak.x + 4, peak.y - 4))
    assert driver.read_texts(panel)[-1].startswith(("Accepted", "On a face"))
    driver.press_key(Qt.Key.Key_Escape)
    assert driver.scene.selection == Selection()


def test_compact_panels_are_legible_on_a_small_screen_and_expand(open_inspector, astronaut_gallery):
    driver = open_inspector(gallery=astronaut_gallery)
    window = driver.window
    window.resize(1280, 700)
    window.panel_selector.buttons["all"].click()
    scene = driver.wait_for_scene(lambda scene: scene.inspection.identity and scene.inspection.template_match)
    driver.qtbot.wait(1)
    assert all(panel.visibleRegion().boundingRect() == panel.rect() for panel in window.panels.values())
    assert scene.inspection.identity.face.reason_sentence in driver.read_texts(window.panels["identity"])
    assert scene.explain_peak(scene.peak) in driver.read_texts(window.panels["votes"])
    driver.click_target(window.panels["identity"], "title")
    assert "Leading candidates" in driver.read_texts(window.panels["identity"])
    assert not window.panels["votes"].isVisible()
