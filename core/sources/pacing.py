"""Pacing and looping for sources that are not live."""

import time
from collections.abc import Callable, Generator

from eigenblock.core.frames import Frame
from eigenblock.core.sources.source import Source, SourceError, SourceState

MAX_LAG_SECONDS = 0.25  # with more lag, playback continues from the current time instead of catching up


class FramePacer:
    """Schedules frames at a fixed rate without accumulating drift. The first frame is due immediately."""

    def __init__(self) -> None:
        self._due_time = float("-inf")

    def get_delay_seconds(self) -> float:
        """Return the time until the next frame is due, or 0 if it is already due."""
        return max(0.0, self._due_time - time.monotonic())

    def schedule_next_frame(self, fps: float) -> None:
        """Advance the schedule by one frame interval. Call this after delivering a frame."""
        now = time.monotonic()
        self._due_time = (self._due_time if now - self._due_time < MAX_LAG_SECONDS else now) + 1 / fps


def read_looping(source: Source) -> Frame | None:
    """Like `source.read`, but restart a finite source at its end."""
    frame = source.read()
    if frame is None and source.status.state is SourceState.ENDED and not source.live:
        source.seek(0)
        frame = source.read()
    return frame


def iterate_looping(source: Source, on_error: Callable[[SourceError], None]) -> Generator[Frame]:
    """Yield every frame without pacing, restart a finite source at its end, and pass each failure to `on_error`.

    Iteration ends with a live source's connection, or after a complete pass that yields no frame.
    """
    has_frames = False
    while True:
        try:
            for frame in source:
                has_frames = True
                yield frame
        except SourceError as error:
            on_error(error)
            if not source.live:
                continue
        if source.live or not has_frames:
            return
        has_frames = False
        source.seek(0)
