"""The base class of cameras and streams: fault detection and reconnection."""

import threading
import time
from abc import abstractmethod
from collections.abc import Generator
from contextlib import closing

import cv2

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.latest_value import LatestValue
from eigenblock.core.frames import Frame, rotate_image
from eigenblock.core.sources.source import (
    PLAYING_STATUS,
    Source,
    SourceError,
    SourceState,
    SourceStatus,
    validate_rotation,
)

READ_TIMEOUT_SECONDS = 0.1  # the longest that `read` blocks
RETRY_INTERVAL_SECONDS = 1.0
SLOW_OPEN_SECONDS = 3.0  # until the status reports a slow open
FRAME_TIMEOUT_SECONDS = 2.0  # until the status reports missing frames
FROZEN_TIMEOUT_SECONDS = 1.5
BLACK_TIMEOUT_SECONDS = 2.0  # cameras deliver black frames while they start
DRIVER_TIMEOUT_SECONDS = 15.0  # until a blocked driver call is abandoned

MAX_BLACK_LEVEL = 20  # limited-range video encodes black as 16
MAX_READER_THREADS = 4


class LiveSource(Source):
    """`read` returns the latest frame and reconnects automatically. Iteration yields every frame of one connection.

    A driver call can block indefinitely and cannot be interrupted, so `read` accesses the device on a thread that
    can be abandoned.
    """

    live = True
    no_frames_cause = "opens, but sends no picture"

    def __init__(self, name: str, *, rotation_degrees: int = 0) -> None:
        self.name = name
        self.status = SourceStatus(SourceState.OPENING, f"Opening {name}…")
        self._rotation_degrees = validate_rotation(name, rotation_degrees)
        self._latest_frame = LatestValue[Frame]()
        self._condition = threading.Condition()  # guards `status` and the attributes below
        self._reader_thread: threading.Thread | None = None  # every other element of `_threads` is abandoned
        self._threads: list[threading.Thread] = []
        self._last_activity_time = time.monotonic()  # when the reader thread last returned from the device

    @abstractmethod
    def iterate_images(self) -> Generator[tuple[UInt8Array, float]]:
        """Open one connection and yield each BGR image with its presentation time on the `time.monotonic` clock.

        Raise `SourceError` if opening fails and `ConnectionError` if reading fails. Return at the end of a recording.
        """

    def is_new_frame(self, frame: Frame) -> bool:
        """Return False for a frame that the driver has repeated."""
        return True

    def read(self) -> Frame | None:
        with self._condition:
            if self.status.state is SourceState.ENDED:
                return None
            if self._reader_thread is None:
                self._start_reader_thread()
        frame = self._latest_frame.take(READ_TIMEOUT_SECONDS)
        if frame is None:
            with self._condition:
                self._check_timeouts()
        return frame

    def close(self) -> None:
        with self._condition:
            super().close()
            reader_thread, self._reader_thread = self._reader_thread, None
            self._latest_frame.clear()
            self._condition.notify_all()
        if reader_thread:
            reader_thread.join(RETRY_INTERVAL_SECONDS)

    def __iter__(self) -> Generator[Frame]:
        frame_count, last_new_frame_time = 0, None
        try:
            with closing(self.iterate_images()) as images:
                for image, frame_time in images:
                    frame = Frame.of_video(rotate_image(image, self._rotation_degrees), frame_count, frame_time)
                    last_new_frame_time = last_new_frame_time or frame_time
                    if self.is_new_frame(frame):
                        frame_count, last_new_frame_time = frame_count + 1, frame_time
                        yield frame
                    elif frame_time - last_new_frame_time > FROZEN_TIMEOUT_SECONDS:
                        raise SourceError(self.name, "is frozen on one picture")
        except ConnectionError:
            raise SourceError(self.name, "was disconnected" if frame_count else self.no_frames_cause) from None

    def _start_reader_thread(self) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) < MAX_READER_THREADS:
            self._last_activity_time = time.monotonic()
            self._reader_thread = threading.Thread(target=self._run_reader_thread, name="device", daemon=True)
            self._threads.append(self._reader_thread)
            self._reader_thread.start()

    def _check_timeouts(self) -> None:
        idle_seconds = time.monotonic() - self._last_activity_time
        if self.status.state is SourceState.OPENING and idle_seconds > SLOW_OPEN_SECONDS:
            self.status = SourceStatus(SourceState.OPENING, f"{self.name} is slow to open…")
        if self.status.state is SourceState.PLAYING and idle_seconds > FRAME_TIMEOUT_SECONDS:
            self.set_error(SourceError(self.name, "has stopped sending pictures"))
        if self.status.state is not SourceState.ENDED and idle_seconds > DRIVER_TIMEOUT_SECONDS:
            self.set_error(SourceError(self.name, "does not answer"))
            self._start_reader_thread()

    def _run_reader_thread(self) -> None:
        while not self._is_thread_abandoned():
            try:
                self._read_connection()
            except SourceError as error:
                self._publish_result(error)
            except cv2.error, OSError:  # their messages may contain the URL
                self._publish_result(SourceError(self.name, "failed in its driver"))
            with self._condition:
                self._condition.wait_for(self._is_thread_abandoned, RETRY_INTERVAL_SECONDS)

    def _read_connection(self) -> None:
        last_lit_time = None
        with closing(iter(self)) as frames:
            for frame in frames:
                time.sleep(max(0, frame.time - time.monotonic()))  # a recording arrives before its presentation time
                if last_lit_time is None or not is_black(frame):
                    last_lit_time = frame.time
                is_covered = frame.time - last_lit_time > BLACK_TIMEOUT_SECONDS
                self._publish_result(
                    SourceError(self.name, "shows only black; is it covered?") if is_covered else frame
                )
                if self._is_thread_abandoned():
                    return

    def _publish_result(self, result: Frame | SourceError) -> None:
        with self._condition:
            if self._is_thread_abandoned():
                return
            self._last_activity_time = time.monotonic()
            if isinstance(result, Frame):
                self.status = PLAYING_STATUS
                self._latest_frame.put(result)
            else:
                self._latest_frame.clear()
                self.set_error(result)

    def _is_thread_abandoned(self) -> bool:
        return self._reader_thread is not threading.current_thread()


def is_black(frame: Frame) -> bool:
    return bool(frame.gray.max() <= MAX_BLACK_LEVEL)
