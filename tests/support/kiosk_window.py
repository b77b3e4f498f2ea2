"""Drives the real kiosk window and pipeline with a scene that the test controls."""

import math
from datetime import timedelta

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from eigenblock.core.faces.crop import crop_face
from eigenblock.core.frames import Frame
from eigenblock.core.kiosk.clock import Clock
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import Source, SourceError
from eigenblock.core.sources.source import PLAYING_STATUS
from support.faces import render_turning_head
from support.kiosk import START_TIME
from support.sources import create_scene
from support.window import TIMEOUT_MS


class SceneSource(Source):
    """Cycles through `image_numbers` of the ORL subject `subject`. Frame times are 0.1 s apart."""

    name, fps = "Scene", 60.0

    def __init__(self):
        self.subject, self.image_numbers, self.is_unplugged, self.frame_index = None, (1, 2, 3), False, 0
        self.is_turning = False

    def read(self):
        if self.is_unplugged:
            self.set_error(SourceError(self.name, "is not connected"))
            return None
        self.status, self.frame_index = PLAYING_STATUS, self.frame_index + 1
        number = self.image_numbers[self.frame_index // 20 % len(self.image_numbers)]
        image = create_scene(self.subject, number)
        if self.is_turning:
            image = render_turning_head(self.subject, number, 25 * math.sin(self.frame_index / 8))
        return Frame.of_video(image, self.frame_index, self.frame_index / 10)


class OffsetClock(Clock):
    """Runs in real time plus `offset_seconds`. It starts at START_TIME, so that no test crosses midnight."""

    def __init__(self):
        self.offset_seconds, self._start_seconds = 0.0, super().monotonic()

    def now(self):
        return START_TIME + timedelta(seconds=self.monotonic() - self._start_seconds)

    def monotonic(self):
        return super().monotonic() + self.offset_seconds


class UserSimulator:
    """Sends input to the window handle, where real touch and keyboard events arrive."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def wait_until(self, condition):
        """Process Qt events until `condition` returns a true value."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    def wait_for_step(self, step):
        self.wait_until(lambda: self.window.current_screen.step is step)
        return self.window.current_screen

    def tap_widget(self, widget, position=None, delay_ms=-1):
        """Two taps with a short `delay_ms` form a double tap."""
        self.qtbot.wait(1)  # processes pending layout requests
        window_position = widget.mapTo(self.window, position or widget.rect().center())
        QTest.mouseClick(self.window.windowHandle(), Qt.MouseButton.LeftButton, pos=window_position, delay=delay_ms)

    def tap_buttons(self, *texts):
        for text in texts:
            self.wait_until(lambda text=text: self.find_buttons(text))
            self.tap_widget(self.find_buttons(text)[0])

    def answer_by_touch(self, *texts):
        """Tap the buttons, and return the next screen."""
        sequence_number = self.window.current_screen.sequence_number
        self.tap_buttons(*texts)
        return self._wait_for_screen_after(sequence_number)

    def answer_by_keyboard(self, text=""):
        """Type `text` and Enter on a hardware keyboard, and return the next screen."""
        sequence_number = self.window.current_screen.sequence_number
        self.press_keys(*text, Qt.Key.Key_Return)
        return self._wait_for_screen_after(sequence_number)

    def find_buttons(self, text):
        buttons = [each for each in self.window.findChildren(QAbstractButton) if each.isVisible() and each.isEnabled()]
        return [button for button in buttons if button.text().replace("\n", " ") == text]

    def press_keys(self, *keys):
        for key in keys:
            QTest.keyClick(self.window.windowHandle(), key)

    def open_tab(self, index):
        self.qtbot.wait(1)  # scaling moves the tabs
        tab_bar = self.window.console.tab_bar
        self.tap_widget(tab_bar, tab_bar.tabRect(index).center())

    def _wait_for_screen_after(self, sequence_number):
        self.wait_until(lambda: self.window.current_screen.sequence_number != sequence_number)
        return self.window.current_screen


def add_subject_samples(services, person, subject):
    """Add the first three images of the ORL subject to `person`."""
    results = [Pipeline().process(Frame.of_still(create_scene(subject, number))) for number in (1, 2, 3)]
    crops = [crop_face(result.frame.picture, result.faces[0].landmarks) for result in results]
    with services.begin_transaction() as transaction:
        transaction.add_samples(person.id, crops)
