"""Fixtures and a GUI driver for the inspector's tests."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from eigenblock.app.inspector.window import InspectorWindow
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import MethodName, MethodSpec
from eigenblock.core.sources import open_source
from support.paper import ASTRONAUT_PATH, crop_first_face, crop_subject_faces, read_astronaut
from support.sources import write_video
from support.waiting import TIMEOUT_SECONDS

for_each_method = pytest.mark.parametrize("method_name", MethodSpec().available_names)


class InspectorDriver:
    """Operates an inspector window with the mouse and the keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.canvas = qtbot, window, window.image_pane.canvas

    @property
    def scene(self):
        return self.window.session.scene

    @property
    def viewport(self):
        return self.canvas.get_viewport(self.scene)

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * TIMEOUT_SECONDS)

    def wait_for_scene(self, predicate=bool):
        self.wait_until(lambda: self.scene and predicate(self.scene))
        return self.scene

    def wait_for_frame(self, index):
        return self.wait_for_scene(lambda scene: scene.inspection.result.frame.index == index)

    def open_panel(self, name):
        self.window.panel_selector.buttons[name].click()
        predicates = {
            "identity": lambda scene: scene.inspection.identity,
            "template": lambda scene: scene.inspection.template_match,
        }
        self.wait_for_scene(predicates.get(name, bool))
        self.qtbot.wait(1)
        self.window.panels[name].grab()
        return self.window.panels[name]

    def select_tool(self, label):
        self.window.image_pane.tool_selector.buttons[label].click()

    def read_texts(self, widget):
        widget.grab()
        return widget.accessibleDescription().split("\n")

    def click_at(self, widget, point):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point.toPoint())

    def click_target(self, panel, name):
        panel.grab()
        self.click_at(panel, panel.widget_transform.map(panel.click_targets[name].area.center()))

    def drag_mouse(self, start, end):
        """Drag on the canvas between two points, in pixels of `Frame.gray`."""
        self.qtbot.wait(1)  # applies pending layout changes
        start_position, end_position = (self.viewport.map_point(*point).toPoint() for point in (start, end))
        self.qtbot.mousePress(self.canvas, Qt.MouseButton.LeftButton, pos=start_position)
        self.qtbot.mouseMove(self.canvas, end_position)
        self.qtbot.mouseRelease(self.canvas, Qt.MouseButton.LeftButton, pos=end_position)

    def press_key(self, key):
        self.qtbot.keyClick(self.window, key)


@pytest.fixture
def astronaut_gallery(tmp_path):
    """A gallery in tmp_path/gallery.db, where the astronaut is the second sample of "<b>Ada</b>"."""
    astronaut_crop = crop_first_face((read_astronaut() * 0.95).astype(np.uint8))
    with Gallery(tmp_path / "gallery.db") as gallery:
        with gallery.change() as transaction:
            transaction.add_person("<b>Ada</b>", [crop_subject_faces("s05")[0], astronaut_crop])
            transaction.add_person("Subject 10", crop_subject_faces("s10")[:2])
        yield gallery


@pytest.fixture
def panning_video(tmp_path):
    """The path of a video of 12 frames, in which the face moves left by 4 px per frame."""
    images = [np.dstack([read_astronaut()[:240, 40 + 4 * index : 360 + 4 * index]] * 3) for index in range(12)]
    return write_video(tmp_path / "pan.avi", images)


@pytest.fixture
def open_inspector(qtbot):
    """A function that opens a window, waits for the first scene of `source`, and returns the driver."""
    start_qt()
    windows = []

    def open_window(method_name=MethodName.PAPER, source=ASTRONAUT_PATH, gallery=None, model=None):
        window = InspectorWindow(MethodSpec.from_options(method_name, model), gallery)
        windows.append(window)
        window.resize(1400, 790)
        window.show()
        driver = InspectorDriver(qtbot, window)
        if source:
            window.open_source(open_source(source))
            driver.wait_for_scene()
        return driver

    yield open_window
    for window in windows:
        window.close()
        window.deleteLater()
