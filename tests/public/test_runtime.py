"""The live window's stored settings, control labels and shortcuts, as docs/window.md describes them."""

import configparser

import pytest
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QPushButton
from support.sources import FakeCameras, create_scene, write_video
from support.window import TIMEOUT_MS, check_thread_leaks  # noqa: F401

from eigenblock.app.live.settings import WindowSettings, get_settings_path
from eigenblock.app.live.source_controller import SourceController
from eigenblock.app.live.window import LiveWindow

TOGGLE_TEXTS = "Boxes", "Names", "Eyes", "Blocks", "Panels"
SAVED_SETTINGS = """\
[General]
method=paper
strictness=lenient
version=1

[show]
blocks=true
boxes=false
eyes=false
map_and_speed=false
names=false
"""


@pytest.fixture
def open_window(qtbot):
    windows = []

    def open_window():
        windows.append(window := LiveWindow(WindowSettings(get_settings_path())))
        qtbot.addWidget(window)
        return window, {button.text(): button for button in window.findChildren(QPushButton)}

    return open_window


def read_settings():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(get_settings_path(), encoding="utf-8")
    return parser


def test_settings_path():
    assert get_settings_path().parts[-2:] == ("eigenblock", "window.ini")


def test_controls_write_stable_keys(open_window):
    window, buttons = open_window()
    for text in (*TOGGLE_TEXTS, "Paper", "Lenient"):
        buttons[text].click()
    assert get_settings_path().read_text() == SAVED_SETTINGS
    window.close()
    assert set(read_settings()["General"]) == {"geometry", "method", "strictness", "version"}


def test_existing_settings_file_is_restored(open_window):
    get_settings_path().parent.mkdir(parents=True)
    get_settings_path().write_text(SAVED_SETTINGS)
    _, buttons = open_window()
    assert {text for text, button in buttons.items() if button.isChecked()} == {"Paper", "Lenient", "Blocks"}


def test_source_selection_writes_stable_keys(open_window, qtbot, tmp_path, monkeypatch):
    FakeCameras(monkeypatch).plug_in("Door")
    window, _ = open_window()
    controller = SourceController(window.source_picker, window.settings)
    controller.source_selected.connect(lambda source: source.close())
    controller.select_initial_source(None)
    path = write_video(tmp_path / "clip.avi", [create_scene()] * 3).as_posix()
    with qtbot.waitSignal(controller.source_selected, timeout=TIMEOUT_MS):
        window.source_picker.location_requested.emit(path)
    assert dict(read_settings()["General"]) == {"address": path, "camera": "Door", "version": "1"}


def test_default_controls_and_shortcuts(open_window):
    window, buttons = open_window()
    checked_texts = {text for text, button in buttons.items() if button.isChecked()}
    assert checked_texts == {"Learned", "Normal", "Boxes", "Names", "Eyes", "Panels"}
    assert {"Paper", "Strict", "Lenient", "Blocks", "Demo"} <= set(buttons)
    shortcuts = {text: buttons[text].shortcut().toString() for text in ("Enroll", "People", "Inspector", "Cancel")}
    assert shortcuts == {"Enroll": "Ctrl+E", "People": "Ctrl+P", "Inspector": "Ctrl+I", "Cancel": "Esc"}
    assert window.findChild(QShortcut).key().toString() == "Ctrl+Q"
