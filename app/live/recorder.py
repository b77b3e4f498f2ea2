"""Saves snapshots and recordings of the live view in the user's pictures and videos directories."""

import time
from itertools import count
from pathlib import Path

from platformdirs import user_pictures_path, user_videos_path
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from eigenblock.app.live.live_view import LiveView
from eigenblock.app.rendering.images import save_qimage
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.errors import EigenblockError
lazy from eigenblock.app.rendering.video_writer import VideoWriter

MAX_QUEUED_FRAME_COUNT = 4  # a slower encoder skips frames, which bounds memory and the time to stop
SHUTDOWN_TIMEOUT_SECONDS = 300  # a recording is lost if the process exits before it is on disk
NO_FRAME_MESSAGE = "There is no frame to save."


class Recorder(QObject):
    """Encodes and writes on a worker. A recording has the wall-clock timing of the view, including pauses."""

    file_saved = Signal(str)  # a message for the user
    error_occurred = Signal(str)
    recording_changed = Signal(bool)

    def __init__(self, view: LiveView) -> None:
        super().__init__()
        self._view, self._worker = view, Worker(SHUTDOWN_TIMEOUT_SECONDS)
        self._recording: _Recording | None = None
        self._queued_frame_count = 0
        self._worker.error_occurred.connect(self.error_occurred)

    def save_snapshot(self) -> None:
        if not (image := self._view.render_image()):
            self.error_occurred.emit(NO_FRAME_MESSAGE)
            return

        def write_image() -> Path:
            save_qimage(image, path := _choose_output_path(user_pictures_path(), ".png"))
            return path

        self._worker.submit_job(write_image, self._report_saved_file)

    def set_recording(self, is_recording: bool) -> None:
        if is_recording and not self._recording:
            if self._view.result:
                self._recording = _Recording()
                self.record_frame()
            else:
                self.error_occurred.emit(NO_FRAME_MESSAGE)
        elif not is_recording and (recording := self._recording):
            self.record_frame()  # extends the video to now, since a static scene is rarely repainted
            self._recording = None
            self._worker.submit_job(recording.finish_file, self._report_saved_file)
        self.recording_changed.emit(self._recording is not None)

    def record_frame(self) -> None:
        """Append the view's current content, if a recording is in progress."""
        recording, now = self._recording, time.monotonic()
        if recording and self._queued_frame_count < MAX_QUEUED_FRAME_COUNT and (image := self._view.render_image()):
            self._queued_frame_count += 1
            self._worker.submit_job(lambda: recording.write_frame(image, now), self._handle_frame, self._handle_error)

    def shut_down(self) -> None:
        self.set_recording(False)
        self._worker.shut_down()

    def _handle_frame(self, _: None) -> None:
        self._queued_frame_count -= 1

    def _handle_error(self, message: str) -> None:
        self._queued_frame_count -= 1
        self.set_recording(False)
        self.error_occurred.emit(message)

    def _report_saved_file(self, path: Path | None) -> None:
        if path:
            self.file_saved.emit(f"Saved {path}")


class _Recording:
    """One video file. Used only on the worker."""

    def __init__(self) -> None:
        self._writer: VideoWriter | None = None
        self._has_failed = False

    def write_frame(self, image: QImage, time_seconds: float) -> None:
        if self._has_failed:
            return
        try:
            self._writer = self._writer or VideoWriter(_choose_output_path(user_videos_path(), ".mp4"))
            self._writer.write_frame(image, time_seconds)
        except Exception:
            self._has_failed = True
            raise

    def finish_file(self) -> Path | None:
        """Return the file's path, or None after a write error."""
        if self._has_failed or not self._writer:
            return None
        self._writer.close()
        return self._writer.path


def _choose_output_path(directory: Path, suffix: str) -> Path:
    """Create `directory`, and return an unused path in it that is named after the local time."""
    stem = time.strftime("eigenblock-%Y-%m-%d-%H%M%S")
    paths = (directory / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    try:
        directory.mkdir(parents=True, exist_ok=True)
        return next(path for path in paths if not path.exists())
    except OSError as error:
        raise EigenblockError(f"Cannot write to {directory}: {error.strerror}.") from error
