"""Pause, single step, full screen, snapshots, recordings, and playback during loading."""

import os
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.sources import create_scene, write_video
from support.waiting import TIMEOUT_SECONDS
from support.window import get_face_labels, qimage_to_array

from eigenblock.app.live import recorder
from eigenblock.app.rendering.overlays import Layer
from eigenblock.app.runtime import capture, recognition_service
from eigenblock.core.sources import open_source, read_picture


@pytest.fixture(autouse=True)
def output_directory(tmp_path, monkeypatch):
    for function_name in "user_pictures_path", "user_videos_path":
        monkeypatch.setattr(recorder, function_name, lambda: tmp_path / "output")
    monkeypatch.setattr(capture, "REPEAT_INTERVAL_SECONDS", 0.01)
    return tmp_path / "output"


@pytest.fixture
def clip(tmp_path):
    return open_source(write_video(tmp_path / "clip.avi", [create_scene("s05")] * 30))


@pytest.fixture
def wait_for_pause(process_events_until):
    def wait_for_pause(controller):
        """Return the index of the frame that is being repeated."""
        frames = []
        connection = controller.service.result_ready.connect(lambda result: frames.append(result.frame))
        process_events_until(lambda: len(frames) > 3 and frames[-1] is frames[-4])
        controller.service.disconnect(connection)
        return frames[-1].index

    return wait_for_pause


def test_pause_holds_frame_and_step_advances_by_one(open_window, clip, qtbot, process_events_until, wait_for_pause):
    window, controller = open_window(clip)
    process_events_until(lambda: get_face_labels(window))
    qtbot.keyClick(window.view, Qt.Key.Key_Space)
    index = wait_for_pause(controller)
    window.toolbar.step_button.click()
    process_events_until(lambda: window.view.result.frame.index != index)
    assert wait_for_pause(controller) == (index + 1) % 30
    qtbot.keyClick(window.view, Qt.Key.Key_Space)
    process_events_until(lambda: (window.view.result.frame.index - index) % 30 > 2)


def test_paused_frame_follows_gallery_and_layers(
    open_window, clip, gallery, enrolled_person, process_events_until, wait_for_pause
):
    window, controller = open_window(clip)
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    window.toolbar.pause_button.click()
    index = wait_for_pause(controller)
    window.toolbar.layer_toggles[Layer.HEATMAP].click()
    with gallery.change() as transaction:
        transaction.forget(enrolled_person.id)
    process_events_until(lambda: get_face_labels(window) == ["Unknown"] and window.view.result.detection)
    assert window.view.result.frame.index == index


def test_camera_resumes_with_its_current_image(open_window, cameras, process_events_until, wait_for_pause):
    device = cameras.plug_in(image=create_scene("s05"))
    window, controller = open_window()
    process_events_until(lambda: get_face_labels(window))
    window.toolbar.pause_button.click()
    wait_for_pause(controller)
    device.image = create_scene()
    wait_for_pause(controller)
    assert get_face_labels(window)
    window.toolbar.pause_button.click()
    process_events_until(lambda: not get_face_labels(window))


def test_video_plays_while_a_method_loads(open_window, clip, process_events_until, monkeypatch):
    may_load, load_method = threading.Event(), recognition_service.load_compiled_method
    monkeypatch.setattr(
        recognition_service, "load_compiled_method", lambda spec: may_load.wait(TIMEOUT_SECONDS) and load_method(spec)
    )
    window, controller = open_window(clip)
    previews = []
    controller.service.preview_ready.connect(previews.append)
    for method_name in "learned", "paper":
        may_load.clear()
        previews.clear()
        window.method_selector.buttons[method_name].click()
        process_events_until(lambda name=method_name: len(previews) > 3 and name in window.view.loading_status)
        assert window.view.result.frame is previews[-1] is not previews[-2]
        assert not get_face_labels(window)
        may_load.set()
        process_events_until(lambda: get_face_labels(window))
        assert (controller.service.method.name, window.view.loading_status) == (method_name, "")


def test_full_screen_toggles_and_escape_leaves_it(open_window, clip, qtbot):
    window, _ = open_window(clip)
    window.toolbar.full_screen_button.click()
    assert window.isFullScreen()
    qtbot.keyClick(window.view, Qt.Key.Key_Escape)
    assert not window.isFullScreen()


def test_snapshots_match_view_and_never_overwrite(open_window, clip, output_directory, process_events_until):
    window, controller = open_window(clip)
    process_events_until(lambda: get_face_labels(window))
    expected = qimage_to_array(window.view.render_image())
    messages = []
    controller.recorder.file_saved.connect(messages.append)
    for _ in range(2):
        window.toolbar.snapshot_button.click()
    process_events_until(lambda: len(messages) == 2)
    paths = list(output_directory.iterdir())
    assert {f"Saved {path}" for path in paths} == set(messages)
    assert len(paths) == 2
    assert all((read_picture(path) == expected).all() for path in paths)
    assert np.ptp(expected, axis=2).max() > 80  # a colored overlay on a gray image


@pytest.mark.parametrize("is_stopped_by_closing", [False, True])
def test_recording_is_a_private_annotated_video(
    open_window, clip, output_directory, process_events_until, is_stopped_by_closing
):
    window, _ = open_window(clip)
    process_events_until(lambda: get_face_labels(window))
    window.toolbar.record_button.click()
    index = window.view.result.frame.index
    process_events_until(lambda: (window.view.result.frame.index - index) % 30 > 3)
    if is_stopped_by_closing:
        window.close()
    else:
        window.toolbar.record_button.click()
        process_events_until(lambda: "Saved" in window.status_label.text())
    (path,) = output_directory.iterdir()
    with open_source(path) as video:
        frames = list(video)
    assert len(frames) > 1
    assert np.ptp(frames[-1].picture, axis=2).max() > 80
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_write_error_stops_recording(open_window, clip, output_directory, process_events_until):
    output_directory.touch()
    window, _ = open_window(clip)
    process_events_until(lambda: window.view.result)
    window.toolbar.record_button.click()
    process_events_until(lambda: "Cannot write" in window.status_label.text())
    assert not window.toolbar.record_button.isChecked()
