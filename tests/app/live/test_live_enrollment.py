"""Enrolling and confirming in the live window, through the real pipeline."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.sources import create_scene, write_video
from support.window import click_face, get_face_labels, qimage_to_array

from eigenblock.app.live.naming_dialog import NamingDialog
from eigenblock.core.gallery.records import SampleOrigin
from eigenblock.core.sources import open_source


@pytest.fixture
def wait_for_dialog(process_events_until):
    def wait_for_dialog(window):
        process_events_until(lambda: window.findChild(NamingDialog))
        dialog = window.findChild(NamingDialog)
        process_events_until(lambda: dialog.table.model.listing.revision is not None)
        return dialog

    return wait_for_dialog


def open_clip(path, image):
    """Return a static video that plays at 10 times its recorded frame rate."""
    source = open_source(write_video(path, [image] * 30, fps=10))
    source.fps = 100
    return source


def test_enrolled_person_is_identified_and_impostor_is_rejected(
    open_window, gallery, tmp_path, qtbot, process_events_until, wait_for_dialog
):
    window, _ = open_window(open_clip(tmp_path / "first.avi", create_scene("s05")))
    process_events_until(lambda: get_face_labels(window) == ["Unknown"])
    window.enroll_button.click()
    dialog = wait_for_dialog(window)
    assert not gallery.people()
    dialog.name_field.setText("<i>Ada</i> & co")
    qtbot.keyClick(dialog.name_field, Qt.Key.Key_Return)
    process_events_until(lambda: get_face_labels(window) == ["<i>Ada</i> & co"])
    for person, expected in (("s26", "Unknown"), ("s05", "<i>Ada</i> & co")):
        window.source_picker.location_requested.emit(
            str(write_video(tmp_path / f"{person}.avi", [create_scene(person, 2)] * 30))
        )
        process_events_until(lambda person=person: window.source_picker.currentText() == f"{person}.avi")
        process_events_until(lambda expected=expected: get_face_labels(window) == [expected])


def test_clicked_face_is_enrolled_among_several(open_window, tmp_path, qtbot, process_events_until, wait_for_dialog):
    window, _ = open_window(
        open_clip(tmp_path / "two.avi", np.hstack([create_scene("s05")[:, 70:270], create_scene("s26")[:, 70:270]]))
    )
    process_events_until(lambda: len(get_face_labels(window)) == 2)
    window.enroll_button.click()

    def click_rightmost_face():
        if "Click" in window.capture_bar.prompt_label.text() and window.view.result.faces:
            click_face(qtbot, window, max(window.view.result.faces, key=lambda face: face.box[0]))
        return window.findChild(NamingDialog)

    process_events_until(click_rightmost_face)
    dialog = wait_for_dialog(window)
    assert window.view.highlighted_track is not None
    dialog.name_field.setText("Bo")
    dialog.enroll_button.click()
    process_events_until(lambda: "Bo" in get_face_labels(window))
    process_events_until(lambda: window.view.highlighted_track is None)
    assert [face.label for face in sorted(window.view.result.faces, key=lambda face: face.box[0])] == ["Unknown", "Bo"]


def test_highlight_dims_all_but_the_enrolled_face(open_window, cameras, qtbot, process_events_until):
    cameras.plug_in(image=create_scene("s05"))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window))
    plain, (face,) = qimage_to_array(window.view.render_image()), window.view.result.faces
    click_face(qtbot, window, face)
    highlighted = qimage_to_array(window.view.render_image())
    center = len(plain) // 2, plain.shape[1] // 2
    assert (highlighted[center] == plain[center]).all()
    assert highlighted[:20].mean() < 0.6 * plain[:20].mean()
    window.findChild(NamingDialog).reject()


def test_cancel_stores_nothing_and_invalid_name_allows_retry(
    open_window, gallery, tmp_path, process_events_until, wait_for_dialog
):
    window, controller = open_window(open_clip(tmp_path / "clip.avi", create_scene("s05")))
    process_events_until(lambda: get_face_labels(window))
    window.enroll_button.click()
    window.capture_bar.cancel_button.click()
    assert not controller.service.subscribers
    window.enroll_button.click()
    dialog = wait_for_dialog(window)
    dialog.name_field.setText("A" * 300)
    dialog.enroll_button.click()
    process_events_until(lambda: "at most" in dialog.banner.text)
    assert not gallery.people()
    dialog.name_field.setText("Ada")
    dialog.enroll_button.click()
    process_events_until(lambda: window.status_label.text() == "Enrolled Ada.")
    assert gallery.find("Ada").samples >= 1


def test_confirmation_adds_sample_and_retains_original(
    open_window, cameras, gallery, enrolled_person, qtbot, process_events_until, wait_for_dialog
):
    cameras.plug_in(image=create_scene("s05", 2))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    click_face(qtbot, window, window.view.result.faces[0])
    dialog = wait_for_dialog(window)
    assert (dialog.confirm_button.text(), dialog.banner.text) == ("This is Ada", "")
    dialog.confirm_button.click()
    process_events_until(lambda: "Added" in window.status_label.text())
    assert [sample.origin for sample in gallery.list_samples(enrolled_person.id)] == [
        SampleOrigin.ENROLLED,
        SampleOrigin.CONFIRMED,
    ]


def test_existing_name_requires_explicit_choice(
    open_window, cameras, gallery, enrolled_person, qtbot, process_events_until, wait_for_dialog
):
    cameras.plug_in(image=create_scene("s26"))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window) == ["Unknown"])
    window.face_strip.tiles[0].click()
    dialog = wait_for_dialog(window)
    qtbot.keyClicks(dialog.name_field, "ada")
    qtbot.keyClick(dialog.name_field, Qt.Key.Key_Return)
    assert dialog.isEnabled()
    assert "has this name already" in dialog.banner.text
    dialog.table.select_person(enrolled_person.id)
    assert "not close" in dialog.banner.text
    dialog.reject()
    assert gallery.people() == [enrolled_person]
