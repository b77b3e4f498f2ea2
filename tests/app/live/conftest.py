import pytest
from support.sources import FakeCameras, create_scene, shorten_live_timeouts
from support.window import TIMEOUT_MS, check_thread_leaks, process_events_until, sqlite_gallery  # noqa: F401

from eigenblock.app.live import source_controller
from eigenblock.app.live.controller import LiveController
from eigenblock.app.live.settings import WindowSettings, get_settings_path
from eigenblock.app.live.window import LiveWindow
from eigenblock.core.faces.crop import crop_face
from eigenblock.core.frames import Frame
from eigenblock.core.pipeline import Pipeline


@pytest.fixture
def cameras(monkeypatch):
    shorten_live_timeouts(monkeypatch)
    monkeypatch.setattr(source_controller, "CAMERA_POLL_INTERVAL_MS", 20)
    return FakeCameras(monkeypatch)


@pytest.fixture
def open_window(qtbot, cameras, gallery):
    """Open the window as the command does, and return it with its controller."""
    windows = []  # qtbot holds only weak references

    def open_window(source=None, rotation_degrees=0, **options):
        window = LiveWindow(WindowSettings(get_settings_path()), **options)
        qtbot.addWidget(window)
        with qtbot.waitSignal(window.first_painted, timeout=TIMEOUT_MS):
            window.show()
        windows.append(window)
        return window, LiveController(window, gallery, source, rotation_degrees)

    return open_window


@pytest.fixture
def enrolled_person(gallery):
    """ORL subject s05, enrolled as Ada."""
    image = create_scene("s05")
    (face,) = Pipeline().process(Frame.of_still(image)).faces
    with gallery.change() as transaction:
        return transaction.add_person("Ada", [crop_face(image, face.landmarks)])
