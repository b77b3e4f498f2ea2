"""The thread that reads one source at its frame rate."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

lazy from eigenblock.core.frames import Frame
lazy from eigenblock.core.sources import Source, SourceState
lazy from eigenblock.core.sources.pacing import FramePacer, read_looping

POLL_INTERVAL_SECONDS = 0.005
REPEAT_INTERVAL_SECONDS = 0.1  # of a paused frame
ERROR_DISPLAY_SECONDS = 1.5  # lets the user read why a file was skipped
PREDECESSOR_TIMEOUT_SECONDS = 1.5


@dataclass(frozen=True)
class Interruption:
    """The reason why a source has no frame."""

    message: str


class CaptureThread(threading.Thread):
    """Passes each frame or interruption of `source` to `on_item`, and closes the source when cancelled.

    It first waits for its `predecessors` to exit, since they may hold the same camera. While `is_paused`, it
    repeats the last frame, so that a change of settings or of the gallery applies to it.
    """

    def __init__(
        self,
        source: Source,
        on_item: Callable[[CaptureThread, Frame | Interruption], None],
        predecessors: Sequence[CaptureThread] = (),
    ) -> None:
        super().__init__(name="capture", daemon=True)
        self.consumer_ready = threading.Event()  # a recording stays on its first frame until this is set
        self._source, self._on_item, self._predecessors = source, on_item, list(predecessors)
        self._cancelled = threading.Event()
        self._last_message = ""
        self.is_paused = False
        self._step_requests = threading.Semaphore(0)

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel_capture(self) -> None:
        self._cancelled.set()
        self.consumer_ready.set()

    def request_step(self) -> None:
        """Pause after one more frame."""
        self.is_paused = True
        self._step_requests.release()

    def run(self) -> None:
        while self._predecessors:
            self._predecessors.pop().join(PREDECESSOR_TIMEOUT_SECONDS)
        pacer, previous_frame = FramePacer(), None
        with self._source as source:
            while not self.is_cancelled:
                if source.live:
                    self._repeat_while_paused(previous_frame)
                if not (frame := self._read_frame()):
                    if source.live:
                        previous_frame = None  # a step is complete only with a frame
                    continue
                self._last_message = ""
                if source.live:
                    self._on_item(self, frame)
                else:
                    self._cancelled.wait(0 if self.is_paused else pacer.get_delay_seconds())
                    self._repeat_while_paused(previous_frame)
                    self._on_item(self, frame)
                    self.consumer_ready.wait()
                    pacer.schedule_next_frame(source.fps)
                previous_frame = frame

    def _repeat_while_paused(self, frame: Frame | None) -> None:
        """Return when playback resumes or a step is requested. Without `frame`, there is nothing to hold."""
        while frame and self.is_paused and not self.is_cancelled:
            if self._step_requests.acquire(timeout=REPEAT_INTERVAL_SECONDS):
                return
            self._on_item(self, frame)

    def _read_frame(self) -> Frame | None:
        """Return the next frame, or None after reporting the interruption."""
        source = self._source
        try:
            if frame := read_looping(source):
                return frame
        except Exception as error:  # only the type is reported: a driver's message may contain a password
            self._report_interruption(f"{source.name}: cannot be read ({type(error).__name__})", ERROR_DISPLAY_SECONDS)
            return None
        status = source.status
        is_file_skipped = status.state is SourceState.FAILED and not source.live
        self._report_interruption(status.message, ERROR_DISPLAY_SECONDS if is_file_skipped else POLL_INTERVAL_SECONDS)
        return None

    def _report_interruption(self, message: str, delay_seconds: float) -> None:
        if message and message != self._last_message:
            self._last_message = message
            self._on_item(self, Interruption(message))
        self._cancelled.wait(delay_seconds)
