import shutil

import numpy as np
from PySide6.QtCore import QPointF, Qt
from support.paper import ASTRONAUT_PATH, read_astronaut
from support.sources import write_video

from eigenblock.core.frames import Frame
from eigenblock.core.identification import identify_sources
from eigenblock.core.inspection.inspector import Inspector
from eigenblock.core.methods import MethodName, MethodSpec
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import open_file


def test_video_plays_seeks_and_steps(open_inspector, panning_video):
    driver = open_inspector(source=panning_video)
    driver.wait_for_scene(lambda scene: scene.inspection.result.frame.index > 3)
    timeline = driver.window.timeline
    driver.click_at(timeline.slider, QPointF(timeline.slider.width() / 11, timeline.slider.height() / 2))
    driver.wait_for_scene(
        lambda scene: scene.inspection.result.frame.index == 1 and timeline.play_button.text() == "Play"
    )
    for key, index in (Qt.Key.Key_Right, 2), (Qt.Key.Key_Right, 3), (Qt.Key.Key_Left, 2):
        driver.press_key(key)
        expected = read_astronaut()[:240, 40 + 4 * index :][:, :320].astype(int)
        assert np.abs(driver.wait_for_frame(index).inspection.result.frame.gray - expected).mean() < 5
    assert timeline.position_label.text() == "Frame 2 of 12"
    driver.press_key(Qt.Key.Key_Space)
    driver.wait_for_scene(lambda scene: scene.inspection.result.frame.index > 3)


def test_all_panels_show_the_last_frame_when_frames_stop(open_inspector):
    driver = open_inspector(source=None)
    driver.window.panel_selector.buttons["all"].click()
    for index in range(2):
        driver.window.submit_frame(Frame.of_video(read_astronaut()[:240, 60:380], index, index / 30))
        driver.wait_for_frame(index)
    driver.wait_for_scene(lambda scene: all(panel.scene is scene for panel in driver.window.panels.values()))


def test_opening_a_panel_reuses_the_result_of_a_paused_frame(open_inspector):
    driver = open_inspector()
    result = driver.scene.inspection.result
    driver.open_panel("identity")
    assert driver.scene.inspection.result is result


def test_history_of_submitted_frames_is_seekable(open_inspector):
    driver = open_inspector(source=None)
    for index in range(4):
        driver.window.submit_frame(Frame.of_video(read_astronaut()[:240, 60 + index : 380 + index], index, index / 10))
        driver.wait_for_frame(index)
    driver.window.timeline.slider.setValue(1)
    driver.wait_for_frame(1)
    assert driver.window.timeline.position_label.text() == "0.20 s before the pause"


def test_camera_failure_is_reported_and_its_history_remains(open_inspector):
    driver = open_inspector(source=None)
    driver.window.submit_frame(Frame.of_video(read_astronaut()[:240, 60:380], 7, 0))
    driver.wait_for_scene()
    driver.window.submit_error("Door: was disconnected")
    driver.wait_until(lambda: driver.canvas.message == "Door: was disconnected")
    assert driver.scene is None
    driver.press_key(Qt.Key.Key_Left)
    driver.wait_for_frame(7)


def test_video_is_analyzed_at_the_resolution_of_identify(open_inspector, tmp_path):
    path = write_video(tmp_path / "large.avi", [np.dstack([read_astronaut()] * 3)] * 2)
    with identify_sources([str(path)], Pipeline, lambda _, result: result) as results:
        expected_shape = next(results).frame.gray.shape
    inspector = Inspector()
    inspector.prepare_pipeline(MethodSpec())
    with open_file(path) as source:
        exported = inspector.inspect_frame_at(source, 0)
    for inspection in exported, open_inspector(MethodName.LEARNED, path).scene.inspection:
        assert inspection.result.frame.gray.shape == expected_shape


def test_directory_continues_after_an_empty_file_and_a_tiny_image(open_inspector, tmp_path):
    shutil.copy(ASTRONAUT_PATH, tmp_path / "1.jpg")
    (tmp_path / "2.jpg").write_bytes(b"")
    (tmp_path / "3.pgm").write_bytes(b"P5 2 2 255 abcd")
    shutil.copy(ASTRONAUT_PATH, tmp_path / "4.jpg")
    driver = open_inspector(source=tmp_path)
    for expected_text in "2.jpg", "too small":
        driver.press_key(Qt.Key.Key_Right)
        driver.wait_until(lambda text=expected_text: text in driver.canvas.message)
        assert driver.scene is None
    driver.press_key(Qt.Key.Key_Right)
    driver.wait_for_scene(lambda scene: scene.inspection.result.faces)
    assert driver.window.timeline.position_label.text() == "File 4 of 4: 4.jpg"
    assert driver.scene.inspection.source_name == str(tmp_path / "4.jpg")
