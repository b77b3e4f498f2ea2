"""A source that is fed by another window."""

from eigenblock.core.common.latest_value import LatestValue
from eigenblock.core.frames import Frame
from eigenblock.core.sources.source import PLAYING_STATUS, Source, SourceState, SourceStatus

READ_TIMEOUT_SECONDS = 0.05


class ForwardedFrameSource(Source):
    """Returns the latest frame that another window has read, or reports that window's failure."""

    live = True
    name = "The live window"

    def __init__(self) -> None:
        self._latest_frame = LatestValue[Frame]()

    def publish_frame(self, frame: Frame) -> None:
        self.status = PLAYING_STATUS
        self._latest_frame.put(frame)

    def publish_failure(self, message: str) -> None:
        self._latest_frame.clear()
        self.status = SourceStatus(SourceState.FAILED, message)

    def read(self) -> Frame | None:
        return self._latest_frame.take(READ_TIMEOUT_SECONDS)
