"""The live window on fake cameras, through the real pipeline."""

import cv2
import numpy as np
from support.sources import create_scene
from support.window import get_face_labels, qimage_to_array

from eigenblock.app.live import result_presenter, timings_card
from eigenblock.app.live.settings import get_settings_path
from eigenblock.app.people.panel import PeoplePanel
from eigenblock.app.rendering.overlays import FACE_LAYERS, Layer
from eigenblock.core.demo.source import DemoSource
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, MethodSpec
from eigenblock.core.results import STAGES
from eigenblock.core.sources import open_source


def select_source(window, text):
    index = window.source_picker.findText(text)
    assert index >= 0
    window.source_picker.activated.emit(index)


def test_external_gallery_changes_update_labels(open_window, cameras, gallery, enrolled_person, process_events_until):
    cameras.plug_in(image=create_scene("s05"))
    window, _ = open_window()
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    with gallery.change() as transaction:
        transaction.rename(enrolled_person.id, "Bea")
    process_events_until(lambda: get_face_labels(window) == ["Bea"])
    with gallery.change() as transaction:
        transaction.forget(enrolled_person.id)
    process_events_until(lambda: get_face_labels(window) == ["Unknown"])


def test_panels_and_timings_match_frame_result(open_window, cameras, process_events_until, monkeypatch):
    monkeypatch.setattr(result_presenter, "PANEL_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(timings_card, "UPDATE_INTERVAL_SECONDS", 0)
    cameras.plug_in(image=create_scene("s05", left=30))
    window, controller = open_window()
    process_events_until(lambda: get_face_labels(window) and window.view.result.detection)
    result, panel = window.view.result, window.heatmap_panel
    assert panel.result is window.blocks_panel.result is result
    assert panel.viewport.mirrored
    face_box, area = panel.viewport.map_box(*result.faces[0].box), panel.viewport.rect.toRect()
    red = qimage_to_array(panel.grab(area).toImage())[..., 2]
    row, column = np.unravel_index(cv2.blur(red, (5, 5)).argmax(), red.shape)
    assert face_box.contains(float(area.left() + column), float(area.top() + row))
    assert [controller.presenter.timings_card.value_labels[stage].text() for stage in STAGES] == [
        timings_card.format_milliseconds(result.ms[stage]) for stage in STAGES
    ]


def test_static_empty_scene_is_not_repainted_until_it_changes(open_window, cameras, process_events_until, monkeypatch):
    monkeypatch.setattr(result_presenter, "IDLE_REPAINT_INTERVAL_SECONDS", 1000)
    device = cameras.plug_in()
    window, controller = open_window()
    process_events_until(lambda: window.view.result and window.view.result.ms)  # a preview has no timings
    first_result, results = window.view.result, []
    controller.service.result_ready.connect(results.append)
    process_events_until(lambda: len(results) > 5)
    assert window.view.result is first_result
    changed_image = create_scene()
    changed_image[100:104, 100:104] += 30
    device.image = changed_image
    process_events_until(lambda: window.view.result is not first_result)


def test_selections_are_applied_and_saved(open_window, cameras, process_events_until):
    cameras.plug_in("Laptop", 0)
    cameras.plug_in("Door", 1, create_scene("s05"))
    window, controller = open_window()
    select_source(window, "Door")
    for control in (
        window.method_selector.buttons["paper"],
        window.strictness_selector.buttons["strict"],
        window.toolbar.layer_toggles[Layer.BLOCKS],
    ):
        control.click()
    process_events_until(lambda: get_face_labels(window) and controller.service.method.name == "paper")
    process_events_until(lambda: controller.service.pipeline.strictness is Strictness.STRICT)
    window.close()

    window, _ = open_window(method_spec=MethodSpec(MethodName.LEARNED))
    assert (window.method_selector.value, window.strictness_selector.value) == ("learned", "strict")
    assert (window.source_picker.currentText(), window.view.layers) == ("Door", FACE_LAYERS | Layer.BLOCKS)
    window.close()
    assert open_window()[0].method_selector.value == "paper"


def test_invalid_settings_fall_back_to_defaults(open_window, cameras, process_events_until):
    get_settings_path().parent.mkdir(parents=True)
    get_settings_path().write_text(
        "[General]\nmethod=x,y\nstrictness=7\ngeometry=?\naddress=/missing.mp4\n[show]\nboxes=3\n"
    )
    cameras.plug_in("Door")
    window, _ = open_window()
    process_events_until(lambda: window.source_picker.currentText() == "Door")
    assert "missing.mp4" in window.status_label.text()
    assert not window.settings.get_string("address")
    assert (window.method_selector.value, window.strictness_selector.value, window.view.layers) == (
        "learned",
        "normal",
        FACE_LAYERS,
    )


def test_people_dialog_and_inspector_close_with_window(open_window, cameras, enrolled_person, process_events_until):
    cameras.plug_in(image=create_scene("s05"))
    window, controller = open_window()
    process_events_until(lambda: get_face_labels(window))
    window.people_button.click()
    window.inspector_button.click()
    child_windows = controller.people_dialog, controller.inspector
    process_events_until(lambda: controller.inspector.session.scene)
    process_events_until(lambda: controller.people_dialog.findChild(PeoplePanel).table.model.items == [enrolled_person])
    window.close()
    assert not any(child.isVisible() for child in child_windows)


def test_inspector_receives_strictness_and_source_errors(open_window, cameras, enrolled_person, process_events_until):
    device = cameras.plug_in("Door", image=create_scene("s05"))
    window, controller = open_window()
    process_events_until(lambda: get_face_labels(window))
    window.inspector_button.click()
    session = controller.inspector.session
    process_events_until(lambda: session.scene and session.scene.inspection.result.faces)
    normal_threshold = session.scene.inspection.result.faces[0].decision.threshold
    window.strictness_selector.buttons["strict"].click()
    process_events_until(
        lambda: any(face.decision.threshold > normal_threshold for face in session.scene.inspection.result.faces)
    )
    cameras.unplug_device(device)
    process_events_until(lambda: session.scene is None and "Door" in session.message)


def test_directory_named_demo_is_distinct_from_demo_source(open_window, cameras, tmp_path, process_events_until):
    cameras.plug_in("Door")
    (tmp_path / "Demo").mkdir()
    cv2.imwrite(str(tmp_path / "Demo" / "room.png"), create_scene())
    window, controller = open_window(open_source(tmp_path / "Demo"))
    select_source(window, "Demo")
    assert isinstance(controller.service.source, DemoSource)
    process_events_until(lambda: get_face_labels(window))


def test_rotation_applies_to_sources_opened_by_window(open_window, cameras, tmp_path, process_events_until):
    cameras.plug_in("Door", image=create_scene(size=(320, 240)))
    window, _ = open_window(rotation_degrees=90)
    process_events_until(lambda: window.view.result)
    assert window.view.result.frame.picture.shape[:2] == (320, 240)
    cv2.imwrite(str(tmp_path / "room.png"), create_scene(size=(480, 270)))
    window.source_picker.location_requested.emit(str(tmp_path / "room.png"))
    process_events_until(lambda: window.source_picker.currentText() == "room.png" and window.view.result)
    assert window.view.result.frame.picture.shape[:2] == (480, 270)
