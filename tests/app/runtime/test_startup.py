"""These tests use subprocesses, because Qt starts once per process and may terminate it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.waiting import TIMEOUT_SECONDS, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="depends on Linux displays and signals")


def start_command(*arguments, prelude="", **variables):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, "-c", f"{prelude}\nfrom eigenblock.app.cli.main import main; main()", *arguments]
    return subprocess.Popen(command, env=environment | variables, stderr=subprocess.PIPE, text=True)


def wait_for_exit(process):
    try:
        stderr = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    finally:
        process.kill()
    assert "Traceback" not in stderr
    return process.returncode, stderr


def run_script(script):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=TIMEOUT_SECONDS).stdout


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({}, "no display"),
        ({"QT_QPA_PLATFORM": "invalid"}, "QT_QPA_PLATFORM is set to invalid"),
        ({"prelude": "import sys; sys.modules['PySide6.QtWidgets'] = None"}, "apt install"),
    ],
)
def test_unavailable_qt_is_reported_without_abort(options, expected_message):
    exit_status, stderr = wait_for_exit(start_command(**options))
    assert exit_status == 1
    assert expected_message in stderr


def test_missing_library_is_named(tmp_path):
    (tmp_path / "libxcb-icccm.so.4").touch()  # shadows the system library and cannot be loaded
    exit_status, stderr = wait_for_exit(start_command(QT_QPA_PLATFORM="xcb", LD_LIBRARY_PATH=str(tmp_path)))
    assert exit_status == 1
    assert "apt install" in stderr
    assert ".so" in stderr  # this library, or another that the machine lacks


def test_missing_x11_library_is_not_reported_for_other_platform(tmp_path):
    (tmp_path / "libxcb-icccm.so.4").touch()
    stderr = wait_for_exit(start_command(QT_QPA_PLATFORM="invalid", LD_LIBRARY_PATH=str(tmp_path)))[1]
    assert "QT_QPA_PLATFORM is set to invalid" in stderr
    assert "apt install" not in stderr


def test_invalid_gallery_url_exits_with_error():
    exit_status, stderr = wait_for_exit(start_command("--gallery", "invalid://", QT_QPA_PLATFORM="offscreen"))
    assert exit_status == 1
    assert "postgresql://" in stderr


def test_missing_source_exits_with_its_name(tmp_path):
    process = start_command("--source", str(tmp_path / "missing.mp4"), QT_QPA_PLATFORM="offscreen")
    exit_status, stderr = wait_for_exit(process)
    assert exit_status == 1
    assert "missing.mp4" in stderr


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_demo_and_removes_temporary_files(tmp_path, signal_number):
    process = start_command("demo", QT_QPA_PLATFORM="offscreen", TMPDIR=str(tmp_path))
    try:
        wait_until(lambda: any(tmp_path.glob("*/gallery.db")) or process.poll() is not None)
        assert any(tmp_path.glob("*/gallery.db"))
    finally:
        process.send_signal(signal_number)
    assert wait_for_exit(process)[0] == 0
    assert not any(tmp_path.glob("eigenblock*"))
    assert not any(Path(os.environ[variable]).exists() for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"))


GARBAGE_COLLECTION_SCRIPT = """
import os, threading
from eigenblock.app.runtime.startup import run_event_loop, start_qt
application = start_qt(offscreen=True)
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

class ReferenceCycle:
    def __init__(self):
        self.reference = self
    def __del__(self):
        print(threading.current_thread().name, flush=True)
        os._exit(0)

def allocate_objects():
    ReferenceCycle()
    retained.extend([] for _ in range(100_000))

retained = []
QTimer.singleShot(0, threading.Thread(target=allocate_objects).start)
run_event_loop(QWidget())
"""


def test_garbage_from_any_thread_is_collected_on_gui_thread():
    assert run_script(GARBAGE_COLLECTION_SCRIPT).strip() == "MainThread"


def test_window_opens_without_heavy_libraries():
    modules = run_script("""
import sys
import eigenblock.app.live.launch
from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.runtime.startup import start_qt
start_qt(offscreen=True)
LiveWindow(WindowSettings()).grab()
print(*sys.modules)
""").split()
    assert not {"numba", "cv2", "sqlalchemy"} & set(modules)


def test_live_controller_can_play_video_without_numba():
    assert "numba" not in run_script("import sys, eigenblock.app.live.controller; print(*sys.modules)").split()


def test_importing_startup_loads_neither_qt_nor_numpy():
    modules = run_script("import sys, eigenblock.app.runtime.startup; print(*sys.modules)").split()
    assert not {"PySide6", "numpy"} & set(modules)


def test_desktop_file_name_sets_wayland_app_id(qapp):
    assert qapp.desktopFileName() == "eigenblock"
