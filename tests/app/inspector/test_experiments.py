from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider
from support.inspector import for_each_method
from support.paper import read_astronaut

from eigenblock.core.methods import MethodName
from eigenblock.core.methods.paper import DEFAULT_PARAMETERS, PaperMethod


def get_gray(scene):
    return scene.inspection.result.frame.gray


def test_sliders_refit_the_paper_method_and_reset_without_writing_the_gallery(
    open_inspector, astronaut_gallery, tmp_path
):
    contents = {path: path.read_bytes() for path in tmp_path.glob("gallery.db*") if not path.name.endswith("-shm")}
    driver = open_inspector(MethodName.LEARNED, gallery=astronaut_gallery)
    driver.open_panel("identity")
    editor = driver.window.parameter_editor
    for field in "block_size", "directions", "filter_size":
        editor.sliders_by_field[field].slider.triggerAction(QSlider.SliderAction.SliderSingleStepAdd)
    editor.band_weight_sliders[0].slider.setValue(0)
    parameters = replace(DEFAULT_PARAMETERS, block_size=12, directions=6, filter_size=7, band_weights=(0, 1, 0, 1, 1))
    method = PaperMethod(parameters)
    scene = driver.wait_for_scene(
        lambda scene: (
            scene.blocks.settings == parameters.block_settings
            and scene.inspection.identity.explanation.contributions[0] == 0
        )
    )
    assert driver.window.method_selector.value == MethodName.PAPER
    assert (scene.blocks.features == method.detector.compute_block_features(read_astronaut()).features).all()
    face = scene.inspection.result.faces[0]
    assert (face.descriptor == method.embedder.compute_descriptor(read_astronaut(), face.landmarks)).all()
    assert face.label == "<b>Ada</b>"

    editor.reset_button.click()
    driver.wait_for_scene(lambda scene: scene.blocks.settings == DEFAULT_PARAMETERS.block_settings)
    assert editor.sliders_by_field["block_size"].value == 8
    assert contents == {path: path.read_bytes() for path in contents}


@pytest.mark.parametrize("get_limit", [QSlider.minimum, QSlider.maximum], ids=["minimum", "maximum"])
def test_all_panels_render_at_slider_limits(open_inspector, astronaut_gallery, panning_video, get_limit):
    driver = open_inspector(source=panning_video, gallery=astronaut_gallery)
    driver.press_key(Qt.Key.Key_Right)
    window, editor = driver.window, driver.window.parameter_editor
    window.panel_selector.buttons["all"].click()
    for control in (*editor.sliders_by_field.values(), *editor.band_weight_sliders):
        control.slider.setValue(get_limit(control.slider))
    expected = window.session.parameters.block_settings, window.session.parameters.peak_threshold
    driver.wait_for_scene(lambda scene: (scene.blocks.settings, scene.detection.threshold) == expected)
    assert all(len(driver.read_texts(panel)) > 2 for panel in window.panels.values())
    for name, panel in window.panels.items():
        window.panel_selector.buttons[name].click()
        assert len(driver.read_texts(panel)) > 2


def test_occlusion_reaches_the_pipeline_and_can_be_cleared(open_inspector):
    driver = open_inspector()
    driver.select_tool("Cover")
    driver.drag_mouse((180, 145), (270, 145))
    gray = get_gray(driver.wait_for_scene(lambda scene: not get_gray(scene)[145, 265]))
    assert not gray[138:152, 180:270].any()
    assert (gray[:120] == read_astronaut()[:120]).all()
    assert (driver.scene.blocks.classes == PaperMethod().detector.compute_block_features(gray).classes).all()
    driver.window.clear_button.click()
    driver.wait_for_scene(lambda scene: (get_gray(scene) == read_astronaut()).all())


def test_light_brightens_one_side_and_darkens_the_other(open_inspector):
    driver = open_inspector()
    driver.select_tool("Light")
    driver.click_at(driver.canvas, driver.viewport.map_point(120, 120))
    gray = get_gray(driver.wait_for_scene(lambda scene: (get_gray(scene) != read_astronaut()).any()))
    near_region, far_region = np.s_[100:140, 150:190], np.s_[100:140, 380:420]
    assert gray[near_region].mean() > 1.2 * read_astronaut()[near_region].mean()
    assert gray[far_region].mean() < 0.5 * read_astronaut()[far_region].mean()


@for_each_method
def test_dragged_template_is_matched_in_later_frames(open_inspector, panning_video, method_name):
    driver = open_inspector(method_name, panning_video)
    player = driver.window.session.player
    player.pause_at(2)
    driver.wait_for_scene(lambda scene: scene.inspection.result.frame.index == 2 and not player.is_playing)
    driver.select_tool("Template")
    driver.drag_mouse((140, 80), (204, 160))
    driver.wait_for_scene(
        lambda scene: (match := scene.inspection.template_match) and match.template.image.shape == (80, 64)
    )
    assert driver.window.panel_selector.value == "template"
    driver.window.timeline.slider.setValue(9)
    match = driver.wait_for_frame(9).inspection.template_match
    texts = driver.read_texts(driver.window.panels["template"])
    assert any(text.startswith(f"Translation ({140 - 7 * 4}, 80)") for text in texts)
    assert f"{match.comparison_count:,}" in texts
    assert f"{40 * 30 * 15 * 19:,}" in texts
