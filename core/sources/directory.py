"""Opening a file as an image or a video, and playing the files of a directory in sequence."""

from pathlib import Path

from eigenblock.core.frames import AnalysisResolution, Frame
from eigenblock.core.sources.files import NO_MEDIA_CAUSE, list_files
from eigenblock.core.sources.image import ImageSource, NotAnImageError
from eigenblock.core.sources.source import (
    ENDED_STATUS,
    PLAYING_STATUS,
    Source,
    SourceError,
    SourceState,
    validate_rotation,
)
from eigenblock.core.sources.video import VideoSource


def open_file(
    path: Path | str, *, resolution: AnalysisResolution = AnalysisResolution.REALTIME, rotation_degrees: int = 0
) -> ImageSource | VideoSource:
    """Open an image or a video, according to the file's content. The options are those of `open_source`."""
    try:
        return ImageSource(path, resolution=resolution, rotation_degrees=rotation_degrees)
    except NotAnImageError:
        return VideoSource(path, resolution=resolution, rotation_degrees=rotation_degrees)


class DirectorySource(Source):
    """Plays the images and videos under a directory in natural order. `seek` takes an index into `files`."""

    length: int

    def __init__(
        self,
        path: Path | str,
        *,
        resolution: AnalysisResolution = AnalysisResolution.REALTIME,
        rotation_degrees: int = 0,
    ) -> None:
        self.name = str(path)
        self._resolution, self._rotation_degrees = resolution, validate_rotation(self.name, rotation_degrees)
        self.files = list_files(path)
        if not self.files:
            raise SourceError(path, NO_MEDIA_CAUSE)
        self.length = len(self.files)
        self.file_index = 0  # of the most recent frame
        self._next_file_index = 0
        self._file_source: Source | None = None

    def read(self) -> Frame | None:
        while self._file_source or self._next_file_index < self.length:
            try:
                frame = self._read_current_file()
            except SourceError as error:
                self.seek(self._next_file_index)
                self.set_error(error)
                return None
            if frame:
                self.status = PLAYING_STATUS
                return frame
            self.seek(self._next_file_index)
        self.status = ENDED_STATUS
        return None

    def seek(self, index: int) -> None:
        if self._file_source:
            self._file_source.close()
        self._file_source, self._next_file_index, self.status = None, max(0, index), PLAYING_STATUS

    def close(self) -> None:
        self.seek(self.length)
        super().close()

    def _read_current_file(self) -> Frame | None:
        if not self._file_source:
            self.file_index = self._next_file_index
            self._next_file_index += 1
            self._file_source = open_file(
                self.files[self.file_index], resolution=self._resolution, rotation_degrees=self._rotation_degrees
            )
            self.fps = self._file_source.fps
        frame = self._file_source.read()
        if self._file_source.status.state is SourceState.FAILED:
            raise self._file_source.error
        return frame
