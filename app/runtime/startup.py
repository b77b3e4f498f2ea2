"""Starts Qt and its event loop, or reports why Qt is unavailable.

Importing this module does not load Qt. Call `start_qt` before using any module that does.
"""

import ctypes
import os
import sys
import threading
from pathlib import Path
from typing import cast

lazy from PySide6.QtCore import QLibraryInfo, QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
lazy from PySide6.QtWidgets import QApplication, QWidget

from eigenblock.app.runtime import process_settings
from eigenblock.core.errors import EigenblockError
lazy from eigenblock.app.rendering.theme import apply_theme

APPLICATION_NAME = "Eigenblock"
DESKTOP_FILE_NAME = "eigenblock"  # the Wayland app id, which otherwise defaults to the interpreter's name
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxcb-xkb1"
)
NO_DISPLAY_HINT = (
    "Run this from a desktop session, or connect with `ssh -X`. "
    "`eigenblock identify`, `enroll` and `inspect --out` work without a screen."
)
GARBAGE_COLLECTION_INTERVAL_MS = 200


class QtUnavailableError(EigenblockError):
    """Qt lacks a display or a system library."""


def start_qt(offscreen: bool = False) -> QApplication:
    """Return the themed application, creating it on the first call. `offscreen` renders without a display."""
    try:
        application = cast("QApplication | None", QApplication.instance())  # resolves the lazy import
    except ImportError as error:
        raise QtUnavailableError(_format_missing_library_error(error)) from None
    if application is None:
        if not offscreen and _is_display_missing():
            raise QtUnavailableError(f"There is no display to open a window on. {NO_DISPLAY_HINT}")
        qInstallMessageHandler(_handle_fatal_message)
        application = QApplication(["eigenblock", *(["-platform", "offscreen"] if offscreen else [])])
        qInstallMessageHandler(None)
    if application.applicationName() != APPLICATION_NAME:
        application.setApplicationName(APPLICATION_NAME)
        application.setDesktopFileName(DESKTOP_FILE_NAME)
        apply_theme(application)
    return application


def run_event_loop(window: QWidget) -> None:
    """Show `window` and return when it is closed. SIGINT and SIGTERM end the loop without a close event.

    Each owner of a thread stops it on the application's `aboutToQuit` signal.
    """
    application = start_qt()
    # The timer also lets Python run signal handlers, which an idle Qt event loop never does.
    timer = QTimer(interval=GARBAGE_COLLECTION_INTERVAL_MS)
    timer.timeout.connect(process_settings.collect_garbage)
    timer.start()
    process_settings.disable_automatic_garbage_collection()
    with process_settings.handle_termination_signals(lambda: QTimer.singleShot(0, application.exit)):
        window.show()
        application.exec()
    if any(thread.daemon for thread in threading.enumerate()):
        # A thread is still inside a driver or the compiler, and would crash when their libraries are unloaded.
        sys.stdout.flush()
        os._exit(0)


def _is_display_missing() -> bool:
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _format_missing_library_error(error: Exception) -> str:
    return (
        f"Qt needs a system library that is missing ({error}).\nOn Debian or Ubuntu: sudo apt install {DEBIAN_PACKAGES}"
    )


def _handle_fatal_message(message_type: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """Print the actual cause and exit with status 1. Qt would abort and name libxcb-cursor0 for any cause."""
    if message_type != QtMsgType.QtFatalMsg:
        return
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    diagnosis = f"Cannot open the display {display}. {NO_DISPLAY_HINT}" if display else message
    platform = os.environ.get("QT_QPA_PLATFORM")
    if platform:
        diagnosis += f"\nQT_QPA_PLATFORM is set to {platform}; try without it."
    if not platform or "xcb" in platform:
        for plugin in Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)).glob("platforms/libqxcb.so"):
            try:
                ctypes.CDLL(str(plugin))
            except OSError as error:
                diagnosis = _format_missing_library_error(error)
    print(diagnosis, file=sys.stderr, flush=True)
    os._exit(1)
