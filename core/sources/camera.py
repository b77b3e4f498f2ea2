"""A local camera as a source. It is identified by name, because its index can change."""

import os
import sys
import threading
import time
from collections.abc import Generator
from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.frames import Frame
from eigenblock.core.sources.camera_devices import CameraInfo, find_camera, list_cameras, open_device
from eigenblock.core.sources.live import LiveSource, is_black
from eigenblock.core.sources.source import SourceError, SourceState

BUSY_CAUSE = (
    "is in use by another program" if sys.platform == "linux" else "is in use, or blocked in the privacy settings"
)

# On macOS, opening fails while the permission prompt is displayed. Shorter than `DRIVER_TIMEOUT_SECONDS`.
PERMISSION_TIMEOUT_SECONDS = 12.0
PERMISSION_POLL_SECONDS = 0.25
# AVFoundation fails a read after 1 s without a frame, which a camera exceeds while it starts or adjusts its exposure.
MIN_TIMED_OUT_READ_SECONDS = 0.5  # a read that fails sooner is an error, not a timeout
READ_TIMEOUT_SECONDS = 5.0


class CameraSource(LiveSource):
    """The camera need not be connected yet. Once found, the same device is used whatever index it gets later."""

    mirrored = True
    no_frames_cause = f"sends no picture; perhaps it {BUSY_CAUSE}"

    def __init__(self, identifier: str | int, *, rotation_degrees: int = 0) -> None:
        self._identifier = str(identifier)
        self._selected_camera: CameraInfo | None = None
        self._other_device_ports: set[str] = set()
        self._previous_frame: Frame | None = None
        self._needs_permission_prompt = self._may_await_permission = sys.platform == "darwin"
        self.name = f"Camera {identifier}" if self._identifier.isdecimal() else self._identifier
        self._find_device()  # updates `name`
        super().__init__(self.name, rotation_degrees=rotation_degrees)
        if threading.current_thread() is threading.main_thread():
            self.request_permission()

    def request_permission(self) -> bool:
        """macOS displays its prompt only when the main thread opens a camera, so this is False until one exists."""
        if self._needs_permission_prompt and (camera := find_camera(self._identifier)):
            self._needs_permission_prompt = False
            open_device(camera).release()
        return not self._needs_permission_prompt

    def iterate_images(self) -> Generator[tuple[UInt8Array, float]]:
        capture = self._open_capture()
        try:
            while True:
                yield self._read_image(capture), time.monotonic()
        finally:
            capture.release()

    def is_new_frame(self, frame: Frame) -> bool:
        """Sensor noise makes consecutive frames differ, except in darkness."""
        previous_frame, self._previous_frame = self._previous_frame, frame
        return not (previous_frame and np.array_equal(frame.gray, previous_frame.gray)) or is_black(frame)

    def _open_capture(self) -> cv2.VideoCapture:
        camera = self._find_device()
        if not camera:
            raise SourceError(self.name, "is not connected")
        deadline = time.monotonic() + (PERMISSION_TIMEOUT_SECONDS if self._may_await_permission else 0)
        self._may_await_permission = False
        capture = open_device(camera)
        while not capture.isOpened() and time.monotonic() < deadline and self.status.state is not SourceState.ENDED:
            time.sleep(PERMISSION_POLL_SECONDS)
            capture = open_device(camera)
        if capture.isOpened():
            return capture
        if camera.path.startswith("/") and not os.access(camera.path, os.R_OK | os.W_OK):
            raise SourceError(self.name, f"may not be used: no permission for {camera.path} (join the group 'video')")
        raise SourceError(self.name, BUSY_CAUSE)

    def _read_image(self, capture: cv2.VideoCapture) -> UInt8Array:
        """Retry reads that time out, for up to `READ_TIMEOUT_SECONDS` while the device is still connected."""
        deadline = time.monotonic() + READ_TIMEOUT_SECONDS
        while True:
            start_time = time.monotonic()
            if (image := capture.read()[1]) is not None:
                return cast(UInt8Array, image)
            now = time.monotonic()
            can_retry = now - start_time >= MIN_TIMED_OUT_READ_SECONDS and now < deadline
            if not can_retry or self.status.state is SourceState.ENDED or not self._find_device():
                raise ConnectionError

    def _find_device(self) -> CameraInfo | None:
        self._selected_camera = selected = self._selected_camera or find_camera(self._identifier)
        if not selected:
            return None
        self.name = selected.name
        identical_devices = [camera for camera in list_cameras() if camera.model == selected.model]
        # The device may reappear on another port, but never on one where an identical device was seen at the same time.
        best_match = min(
            (camera for camera in identical_devices if camera.port not in self._other_device_ports),
            key=lambda camera: (camera.port != selected.port, camera.name != selected.name),
            default=None,
        )
        if best_match:
            self._other_device_ports |= {camera.port for camera in identical_devices} - {best_match.port}
        return best_match
