"""The interface that every frame source implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import ROTATIONS_DEGREES, Frame

DEFAULT_FPS = 30.0


class SourceError(EigenblockError):
    """A source cannot be opened or read. The message is "`source`: `cause`", with credentials redacted."""

    def __init__(self, source: object, cause: str) -> None:
        self.source, self.cause = redact_credentials(str(source)), cause
        super().__init__(f"{self.source}: {cause}")

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.source, self.cause)


class SourceState(Enum):
    OPENING = auto()
    PLAYING = auto()
    FAILED = auto()  # `read` may be called again: a camera reconnects and a directory advances to its next file
    ENDED = auto()


@dataclass(frozen=True)
class SourceStatus:
    state: SourceState
    message: str = ""  # plain text for the user


PLAYING_STATUS = SourceStatus(SourceState.PLAYING)
ENDED_STATUS = SourceStatus(SourceState.ENDED)


class Source(ABC):
    """A sequence of frames. One thread at a time may call the methods; any thread may read the attributes.

    `Frame.index` is 0 at every discontinuity (a new file or connection), and tracks end there.
    """

    name: str  # safe to display and store: never contains credentials
    status = PLAYING_STATUS
    live = False  # paces itself and has no end
    mirrored = False  # is displayed mirrored; the frames themselves never are
    fps = DEFAULT_FPS  # the playback rate of a source that is not live
    length: int | None = None  # the number of indices that `seek` accepts, if known

    @abstractmethod
    def read(self) -> Frame | None:
        """Return the next frame without blocking for long, or None with the reason in `status`."""

    def seek(self, index: int) -> None:
        """Continue at frame `index` of a video or file `index` of a directory. Every finite source can seek to 0."""
        raise SourceError(self.name, "is not seekable")

    def request_permission(self) -> bool:
        """Trigger the operating system's permission prompt, if any. Call it on the main thread until it is True."""
        return True

    def close(self) -> None:
        self.status = ENDED_STATUS

    def __iter__(self) -> Iterator[Frame]:
        """Yield every frame, and raise `SourceError` at the first failure."""
        while self.status.state is not SourceState.ENDED:
            if frame := self.read():
                yield frame
            elif self.status.state is SourceState.FAILED:
                raise self.error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def set_error(self, error: SourceError) -> None:
        self.error = error
        self.status = SourceStatus(SourceState.FAILED, str(error))


def validate_rotation(source_name: str, rotation_degrees: int) -> int:
    """Return `rotation_degrees`, or raise `SourceError` if it is not in `ROTATIONS_DEGREES`."""
    if rotation_degrees not in ROTATIONS_DEGREES:
        raise SourceError(source_name, f"rotation_degrees must be 0, 90, 180 or 270, not {rotation_degrees!r}")
    return rotation_degrees
