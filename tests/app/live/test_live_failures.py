"""How the live window shows a failing source or gallery."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QInputDialog
from support.sources import create_scene, serve_stream
from support.window import click_face, get_face_labels

from eigenblock.app.live.naming_dialog import NamingDialog
from eigenblock.app.live.settings import get_settings_path


def test_unplugged_camera_clears_names_and_reconnects_at_new_index(
    open_window, cameras, enrolled_person, process_events_until
):
    device = cameras.plug_in("Door", 0, create_scene("s05"))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    assert window.view.mirrored
    cameras.unplug_device(device)
    other_device = cameras.plug_in("Ceiling", 0)
    process_events_until(lambda: "Door" in window.source_banner.text)
    assert window.view.result is None
    assert not any(tile.isVisible() for tile in window.face_strip.tiles)
    cameras.plug_in("Door", 3, create_scene("s05"))
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    assert not window.source_banner.isVisible()
    assert not other_device.handles


@pytest.mark.parametrize(
    ("fault", "reason"), [({"is_frozen": True}, "frozen"), ({"image": np.zeros((240, 320, 3), np.uint8)}, "black")]
)
def test_camera_fault_is_reported_and_recovers(open_window, cameras, process_events_until, fault, reason):
    device = cameras.plug_in(image=create_scene("s05"))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window))
    vars(device).update(fault)
    process_events_until(lambda: reason in window.view.message)
    vars(device).update(is_frozen=False, image=create_scene("s05", size=(480, 270)))
    process_events_until(lambda: get_face_labels(window) and window.view.result.frame.picture.shape[1] == 480)


def test_busy_camera_shows_reason_and_demo_button(open_window, cameras, gallery, process_events_until):
    cameras.plug_in().is_busy = True
    window, _ = open_window()
    process_events_until(lambda: "in use" in window.source_banner.text and window.demo_button.isVisible())
    window.demo_button.click()
    process_events_until(lambda: any(label.startswith("Subject") for label in get_face_labels(window)))
    assert not window.view.mirrored
    assert not window.source_banner.isVisible()
    assert not gallery.people()


def test_demo_plays_until_camera_is_connected(open_window, cameras, enrolled_person, qtbot, process_events_until):
    window, controller = open_window()
    process_events_until(lambda: get_face_labels(window))
    assert "No camera" in window.source_banner.text
    assert not window.enroll_button.isEnabled()
    click_face(qtbot, window, window.view.result.faces[0])
    assert not window.findChild(NamingDialog)
    demo_gallery_path = Path(controller.active_gallery.label)
    cameras.plug_in(image=create_scene("s05"))
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    assert window.enroll_button.isEnabled()
    assert not window.source_banner.isVisible()
    assert demo_gallery_path.exists()
    window.close()
    assert not demo_gallery_path.exists()


def test_saved_camera_opens_after_indices_change(open_window, cameras):
    door, ceiling = cameras.plug_in("Door", 0), cameras.plug_in("Ceiling", 1)
    open_window()[0].close()
    door.index, ceiling.index = 1, 0
    assert open_window()[1].service.source.name == "Door"


def test_invalid_file_is_rejected_and_camera_continues(open_window, cameras, tmp_path, process_events_until):
    cameras.plug_in("Door")
    window, controller = open_window()
    (tmp_path / "empty.mp4").touch()
    window.source_picker.location_requested.emit(str(tmp_path / "empty.mp4"))
    process_events_until(lambda: "empty.mp4" in window.status_label.text())
    assert controller.service.source.name == window.source_picker.currentText() == "Door"


def test_stream_password_is_neither_displayed_nor_saved(open_window, cameras, process_events_until):
    cameras.plug_in()
    window, _ = open_window()
    with serve_stream(create_scene("s05")) as stream:
        window.source_picker.location_requested.emit(stream.url.replace("//", "//me:hunter2@"))
        process_events_until(lambda: get_face_labels(window))
        stream.mode = "reject"
        process_events_until(lambda: window.source_banner.isVisible())
        displayed_texts = [window.source_banner.text, window.view.message, window.source_picker.currentText()]
        window.close()
    assert all("127.0.0.1" in text for text in displayed_texts)
    assert "hunter2" not in "".join(displayed_texts) + get_settings_path().read_text()


def test_url_without_scheme_is_rejected_without_displaying_password(open_window, cameras, process_events_until):
    cameras.plug_in()
    window, _ = open_window()
    window.source_picker.activated.emit(window.source_picker.findText("Stream address…"))
    dialog = window.source_picker.findChild(QInputDialog)
    dialog.setTextValue("me:hunter2@127.0.0.1/live")
    dialog.accept()
    process_events_until(lambda: "rtsp://" in window.status_label.text())
    assert "hunter2" not in window.status_label.text()


def test_unrecognized_gallery_is_reported_and_detection_continues(open_window, cameras, tmp_path, process_events_until):
    (tmp_path / "gallery.db").write_text("Not a gallery. " * 100)
    cameras.plug_in(image=create_scene("s05"))
    window, _ = open_window()
    process_events_until(lambda: "gallery.db" in window.gallery_banner.text and get_face_labels(window) == ["Unknown"])
