"""Frame sources: image files, video files, directories, streams and cameras."""

from pathlib import Path

from eigenblock.core.common.urls import is_url
from eigenblock.core.frames import AnalysisResolution
from eigenblock.core.sources.camera import CameraSource
from eigenblock.core.sources.camera_devices import CameraInfo, find_camera, list_cameras
from eigenblock.core.sources.directory import DirectorySource, open_file
from eigenblock.core.sources.files import list_entries, list_files, list_files_by_person
from eigenblock.core.sources.image import ImageSource, read_picture
from eigenblock.core.sources.source import Source, SourceError, SourceState, SourceStatus
from eigenblock.core.sources.stream import StreamSource
from eigenblock.core.sources.video import VideoSource

__all__ = [
    "CameraInfo",
    "CameraSource",
    "DirectorySource",
    "ImageSource",
    "Source",
    "SourceError",
    "SourceState",
    "SourceStatus",
    "StreamSource",
    "VideoSource",
    "list_cameras",
    "list_entries",
    "list_files",
    "list_files_by_person",
    "open_file",
    "open_source",
    "read_picture",
]


def open_source(
    location: str | Path, *, resolution: AnalysisResolution = AnalysisResolution.REALTIME, rotation_degrees: int = 0
) -> Source:
    """Open a URL, an image file, a video file, a directory, or a camera by name, index or device path.

    `resolution` applies to files. Every frame is rotated clockwise by `rotation_degrees` (0, 90, 180 or 270), in
    addition to any rotation in the file's metadata.
    """
    text = str(location)
    if is_url(text):
        return StreamSource(text, rotation_degrees=rotation_degrees)
    if text and Path(text).is_dir():  # Path("") is the working directory
        return DirectorySource(text, resolution=resolution, rotation_degrees=rotation_degrees)
    if not Path(text).is_file() and (text.isdecimal() or text.startswith("/dev/video") or find_camera(text)):
        return CameraSource(text, rotation_degrees=rotation_degrees)
    return open_file(text, resolution=resolution, rotation_degrees=rotation_degrees)
