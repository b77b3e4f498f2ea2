"""Selects the source, in order of precedence: the requested one, the saved one, a camera, the demo."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.source_picker import EntryKind, SourcePicker
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.demo.source import DemoSource
from eigenblock.core.sources import CameraSource, Source, StreamSource, list_cameras, open_source

CAMERA_POLL_INTERVAL_MS = 2000

# Keys of window.ini.
CAMERA_KEY = "camera"
LOCATION_KEY = "address"


class SourceController(QObject):
    source_selected = Signal(object)  # an open Source, which the receiver owns
    error_occurred = Signal(str)

    def __init__(self, picker: SourcePicker, settings: WindowSettings, rotation_degrees: int = 0) -> None:
        super().__init__()
        self.is_waiting_for_camera = False  # the demo plays until a camera is connected
        self._worker = Worker()
        self._picker, self._settings, self._rotation_degrees = picker, settings, rotation_degrees
        self._latest_request_id = 0  # keeps a file that opens slowly from replacing a later selection
        self._poll_timer = QTimer(self, interval=CAMERA_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._scan_cameras)
        picker.popup_opening.connect(self._scan_cameras)
        picker.demo_requested.connect(self.select_demo)
        picker.camera_requested.connect(self._select_camera)
        picker.location_requested.connect(lambda location: self._open_location(location, self.error_occurred.emit))
        picker.error_occurred.connect(self.error_occurred)
        self._worker.error_occurred.connect(self.error_occurred)

    def select_initial_source(self, requested_source: Source | None) -> None:
        if requested_source:
            self._activate_source(requested_source)
            self._scan_cameras()
        elif location := self._settings.get_string(LOCATION_KEY):
            self._open_location(location, self._handle_saved_location_error)
            self._scan_cameras()
        else:
            self._select_default_camera()

    def select_demo(self) -> None:
        self._activate_source(DemoSource())

    def shut_down(self) -> None:
        self._poll_timer.stop()
        self._worker.shut_down()

    def _select_default_camera(self) -> None:
        names = _list_camera_names()
        self._picker.set_camera_names(names)
        if names:
            # The saved camera is selected even while disconnected: another one may point at something private.
            name = self._settings.get_string(CAMERA_KEY) or names[0]
            self._settings.set_value(CAMERA_KEY, name)  # the order can change after a reboot
            self._activate_camera(name)
        else:
            self._activate_source(DemoSource(), is_waiting_for_camera=True)
            self._poll_timer.start()

    def _handle_saved_location_error(self, message: str) -> None:
        self._settings.set_value(LOCATION_KEY, "")
        self._select_default_camera()
        self.error_occurred.emit(message)

    def _scan_cameras(self) -> None:
        self._worker.submit_job(_list_camera_names, self._handle_camera_scan)

    def _handle_camera_scan(self, names: list[str]) -> None:
        self._picker.set_camera_names(names)
        if names and self.is_waiting_for_camera:
            saved_name = self._settings.get_string(CAMERA_KEY)
            self._activate_camera(saved_name if saved_name in names else names[0])

    def _select_camera(self, name: str) -> None:
        self._settings.set_value(CAMERA_KEY, name)
        self._settings.set_value(LOCATION_KEY, "")
        self._activate_camera(name)

    def _open_location(self, location: str, on_error: Callable[[str], object]) -> None:
        self._latest_request_id += 1
        request_id = self._latest_request_id

        def handle_opened_source(source: Source) -> None:
            if request_id != self._latest_request_id:
                source.close()
                return
            has_credentials = isinstance(source, StreamSource) and source.name != location
            self._settings.set_value(LOCATION_KEY, "" if has_credentials else location)
            self._activate_source(source)

        self._worker.submit_job(
            lambda: open_source(location, rotation_degrees=self._rotation_degrees),
            handle_opened_source,
            lambda message: request_id == self._latest_request_id and on_error(message),
        )

    def _activate_camera(self, name: str) -> None:
        self._activate_source(CameraSource(name, rotation_degrees=self._rotation_degrees))

    def _activate_source(self, source: Source, is_waiting_for_camera: bool = False) -> None:
        self._latest_request_id += 1
        self._poll_timer.stop()
        self.is_waiting_for_camera = is_waiting_for_camera
        name = source.name if source.live else Path(source.name).name or source.name
        self._picker.set_active_source(_get_entry_kind(source), name)
        self.source_selected.emit(source)


def _get_entry_kind(source: Source) -> EntryKind:
    if isinstance(source, DemoSource):
        return EntryKind.DEMO
    return EntryKind.CAMERA if isinstance(source, CameraSource) else EntryKind.LOCATION


def _list_camera_names() -> list[str]:
    return [camera.name for camera in list_cameras()]
