"""Pause, step and seek controls for any source."""

import threading
from collections import deque
from dataclasses import replace

from eigenblock.core.frames import AnalysisResolution, Frame, convert_to_gray, downscale_to_gray
from eigenblock.core.sources.directory import DirectorySource
from eigenblock.core.sources.pacing import FramePacer, read_looping
from eigenblock.core.sources.source import PLAYING_STATUS, Source, SourceState

MAX_HISTORY_FRAMES = 150
MAX_HISTORY_BYTES = 150_000_000
READ_TIMEOUT_SECONDS = 0.1  # the longest that `read` blocks


def convert_for_inspection(frame: Frame, source: Source) -> Frame:
    """Return `frame` in gray, and at the analysis resolution of `eigenblock identify` unless `source` is live."""
    image = convert_to_gray(frame.picture)
    resolution = AnalysisResolution.IDENTIFICATION
    max_pixels = resolution.still_max_pixels if frame.is_still else resolution.video_max_pixels
    return replace(frame, picture=image, gray=frame.gray if source.live else downscale_to_gray(image, max_pixels))


class Player(Source):
    """Wraps a source. If that is not seekable, positions refer to an in-memory history of its recent frames.

    A seekable source starts paused at its first frame. Any thread may issue commands; `read` executes them.
    """

    live = True  # paces itself, so that a command does not wait until the next frame is due

    def __init__(self, source: Source) -> None:
        self.source, self.name = source, source.name
        self.is_seekable = bool(source.length)
        self.is_playing = not self.is_seekable
        self.position = 0
        self._history: deque[Frame] = deque(maxlen=MAX_HISTORY_FRAMES)
        self._current_frame: Frame | None = None
        self._condition = threading.Condition()
        self._requested_position: int | None = 0 if self.is_seekable else None
        self._is_repeat_requested = False
        self._pacer = FramePacer()

    @property
    def position_count(self) -> int:
        return self.source.length or len(self._history)

    @property
    def seconds_behind_live(self) -> float:
        """The time from the current frame to the latest frame in the history."""
        with self._condition:
            if not (self._history and self._current_frame):
                return 0.0
            return max(0.0, self._history[-1].time - self._current_frame.time)

    def set_playing(self, is_playing: bool) -> None:
        with self._condition:
            self.is_playing = is_playing
            self._condition.notify()

    def pause_at(self, position: int) -> None:
        with self._condition:
            self.is_playing = False
            self._requested_position = max(0, min(position, self.position_count - 1))
            self._condition.notify()

    def step_frames(self, offset: int) -> None:
        with self._condition:
            self.pause_at((self.position if self._requested_position is None else self._requested_position) + offset)

    def repeat_frame(self) -> None:
        """Make `read` return the current frame again, so that it is processed with changed parameters."""
        with self._condition:
            self._is_repeat_requested = True
            self._condition.notify()

    def read(self) -> Frame | None:
        with self._condition:
            if self._requested_position is None and not self._is_repeat_requested:
                delay_seconds = self._pacer.get_delay_seconds() if self.is_playing else READ_TIMEOUT_SECONDS
                self._condition.wait(min(READ_TIMEOUT_SECONDS, delay_seconds))
            position, self._requested_position = self._requested_position, None
            should_repeat, self._is_repeat_requested = self._is_repeat_requested, False
            should_advance = self.is_playing and not self._pacer.get_delay_seconds()
            if position is not None:
                self.position = position
        if position is None:
            frame = self._read_next_frame() if should_advance else None
        elif self.is_seekable:
            self.source.seek(position)
            frame = self._accept_frame(self.source.read())
        else:
            frame = self._history[position] if self._history else None
            self.status = PLAYING_STATUS if frame else self.status  # frames from before a failure remain viewable
        self._current_frame = None if self.status.state is SourceState.FAILED else frame or self._current_frame
        return self._current_frame if frame or should_repeat else None

    def close(self) -> None:
        super().close()
        self.source.close()
        with self._condition:
            self._history.clear()

    def _accept_frame(self, frame: Frame | None) -> Frame | None:
        self.status = PLAYING_STATUS if frame else self.source.status
        return frame and convert_for_inspection(frame, self.source)

    def _read_next_frame(self) -> Frame | None:
        frame = self._accept_frame(read_looping(self.source))
        if not self.source.live:
            self._pacer.schedule_next_frame(self.source.fps)
        if frame and self.is_seekable:
            self.position = self.source.file_index if isinstance(self.source, DirectorySource) else frame.index
        elif frame:
            with self._condition:
                self._history.append(frame)
                while len(self._history) > max(1, MAX_HISTORY_BYTES // (frame.picture.nbytes + frame.gray.nbytes)):
                    self._history.popleft()
                self.position = len(self._history) - 1
        return frame
