"""Moves frames between threads: source -> capture thread -> [latest frame] -> worker -> [latest result] -> GUI."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QTimer, Signal

from eigenblock.app.runtime.capture import CaptureThread, Interruption
from eigenblock.app.runtime.worker import SHUTDOWN_TIMEOUT_SECONDS, Worker
from eigenblock.core.common.latest_value import LatestValue
lazy from eigenblock.core.frames import Frame
lazy from eigenblock.core.sources import Source

PERMISSION_RETRY_INTERVAL_MS = 1000


@dataclass(frozen=True)
class _Preview:
    frame: object


class FrameProcessor(Worker):
    """Runs `process_frame` on a source's frames. A newer frame or result replaces a pending one, which bounds latency.

    Submitted jobs run between frames, and signals are emitted on the GUI thread. If `process_frame` raises,
    `error_occurred` is emitted and processing continues with the next frame.
    """

    result_ready = Signal(object)  # a return value of `process_frame` other than None
    preview_ready = Signal(object)  # an unprocessed Frame; see `preview_until_idle`
    source_interrupted = Signal(str)  # why there is no frame; the next result ends the interruption

    def __init__(self, process_frame: Callable[[Frame], object]) -> None:
        super().__init__()
        self.source: Source | None = None
        self.dropped_frame_count = 0  # frames of the current source that were never delivered
        self._process_frame = process_frame
        self._lock = threading.Lock()  # makes a change of source atomic with respect to the slots and counters
        self._capture_threads: list[CaptureThread] = []  # all but the last are cancelled
        self._input_slot: LatestValue[Frame | Interruption] = LatestValue()
        self._output_slot: LatestValue[object] = LatestValue()
        self._needs_reset = False
        self._last_frame: Frame | None = None
        self._was_paused = False  # the last frame was a repetition
        self._pending_preview_count = 0
        self._permission_timer = QTimer(self, interval=PERMISSION_RETRY_INTERVAL_MS, singleShot=True)
        self._permission_timer.timeout.connect(lambda: self._request_permission(self.source))

    def set_source(self, source: Source | None) -> None:
        """Switch to `source` and take ownership of it. A finite source plays in a loop. GUI thread only."""
        self._request_permission(source)
        with self._lock:
            for capture in self._capture_threads:
                capture.cancel_capture()
            self._capture_threads = [capture for capture in self._capture_threads if capture.is_alive()]
            self._input_slot.clear()
            self._output_slot.clear()
            self.source, self.dropped_frame_count = source, 0
            self._needs_reset, self._last_frame = True, None
            if source:
                self._capture_threads.append(CaptureThread(source, self._put_input, self._capture_threads))
                self._capture_threads[-1].start()

    def set_paused(self, is_paused: bool) -> None:
        """Hold the current frame, which is then processed repeatedly. A new source starts unpaused."""
        if self.source:
            self._capture_threads[-1].is_paused = is_paused

    def step_frame(self) -> None:
        """Pause on the next frame of a recording, or on the current frame of a live source."""
        if self.source:
            self._capture_threads[-1].request_step()

    def preview_until_idle(self) -> None:
        """Bypass the worker with `preview_ready` until it has run the jobs submitted so far, such as loading."""
        with self._lock:
            self._pending_preview_count += 1
        self.submit_job(self._end_preview)

    def reset_tracking(self) -> None:
        """Override to discard state. Runs on the worker when the next frame does not continue the previous one."""

    def shut_down(self) -> None:
        self.set_source(None)
        super().shut_down()
        while self._capture_threads:
            self._capture_threads.pop().join(SHUTDOWN_TIMEOUT_SECONDS)

    def _request_permission(self, source: Source | None) -> None:
        """macOS prompts for camera access only on the main thread. Retries until the camera is connected."""
        if source and not source.request_permission():
            self._permission_timer.start()

    def _end_preview(self) -> None:
        with self._lock:
            self._pending_preview_count -= 1
            self._needs_reset, self.dropped_frame_count = True, 0

    def _put_input(self, capture: CaptureThread, item: Frame | Interruption) -> None:
        """Runs on the capture thread."""
        with self._lock:
            if capture.is_cancelled:
                return
            self._check_continuity(None if isinstance(item, Interruption) else item)
            is_previewing = self._pending_preview_count > 0
            replaced = None if is_previewing else self._input_slot.put(item)
            self._count_dropped_frame(replaced)
        if is_previewing:
            capture.consumer_ready.set()
            self._put_output(capture, item if isinstance(item, Interruption) else _Preview(item))
        elif replaced is None:
            self.submit_job(lambda: self._process_input(capture))

    def _check_continuity(self, frame: Frame | None) -> None:
        """Count the frames that the source skipped, and request a reset if `frame` does not continue the last one."""
        previous, self._last_frame = self._last_frame, frame
        was_paused, self._was_paused = self._was_paused, frame is not None and frame is previous
        if self._was_paused:
            return
        if frame is None or previous is None:
            self._needs_reset |= frame is None
            return
        skipped_count = frame.index - previous.index - 1
        self._needs_reset |= skipped_count < 0 or (was_paused and skipped_count > 0)  # a camera runs during a pause
        if not was_paused:
            self.dropped_frame_count += max(0, skipped_count)

    def _process_input(self, capture: CaptureThread) -> None:
        """Runs on the worker."""
        with self._lock:
            if capture.is_cancelled or (item := self._input_slot.take()) is None:
                return
            needs_reset, self._needs_reset = self._needs_reset, False
            if not capture.consumer_ready.is_set():
                self.dropped_frame_count = 0  # excludes the frames that a camera delivered during loading
                capture.consumer_ready.set()
        try:
            if needs_reset:
                self.reset_tracking()
            self._put_output(capture, item if isinstance(item, Interruption) else self._process_frame(item))
        except Exception as error:
            self._needs_reset = True
            self._put_output(capture, Interruption(self.format_error(error)))  # clears the stale names from the view
            raise

    def _put_output(self, capture: CaptureThread, item: object) -> None:
        with self._lock:
            if capture.is_cancelled or item is None:
                return
            replaced = self._output_slot.put(item)
            self._count_dropped_frame(replaced)
        if replaced is None:
            self.call_in_gui_thread(self._emit_output)

    def _emit_output(self) -> None:
        """Runs on the GUI thread."""
        item = self._output_slot.take()
        if isinstance(item, Interruption):
            self.source_interrupted.emit(item.message)
        elif isinstance(item, _Preview):
            self.preview_ready.emit(item.frame)
        elif item is not None:
            self.result_ready.emit(item)

    def _count_dropped_frame(self, replaced: object) -> None:
        self.dropped_frame_count += replaced is not None and not isinstance(replaced, Interruption)
