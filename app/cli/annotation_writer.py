"""Writes the annotated images and videos of `identify --annotate`."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.common.atomic_file import PRIVATE_DIRECTORY_MODE
from eigenblock.core.common.urls import is_url, redact_credentials
from eigenblock.core.results import FrameResult

# These load after `start_qt` has checked Qt's libraries.
lazy from eigenblock.app.rendering.overlays import render_annotated_image, save_annotated_image
lazy from eigenblock.app.rendering.video_writer import VideoWriter

MAX_STEM_LENGTH = 50  # characters of up to 4 bytes each, within a file name limit of 255 bytes


class AnnotationWriter:
    """Saves `photo.png` as `photo-faces.jpg`, and a video as numbered frames in `video-faces/`.

    With `as_video`, a video becomes `video-faces.mp4`, which is complete at the next video or on `close`.
    Sources with the same stem get a numeric suffix, and no input file is overwritten.
    """

    def __init__(self, output_directory: Path, sources: Sequence[str], as_video: bool = False) -> None:
        start_qt(offscreen=True)
        self._as_video = as_video
        self._video_writer: VideoWriter | None = None
        self._last_frame_index = -1
        output_directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
        paths = [Path(os.path.realpath(source)) for source in sources]  # Path.resolve raises on a symlink loop
        input_files = {str(path).casefold() for path in paths}
        input_directories = {str(path.parent).casefold() for path in paths}
        stem_counts = Counter[str]()
        self._target_by_source: dict[str, Path] = {}
        for source in sources:
            stem = _get_safe_stem(source)
            while source not in self._target_by_source:
                stem_counts[stem.casefold()] += 1
                number = stem_counts[stem.casefold()]
                target = output_directory.resolve() / (f"{stem}-faces-{number}" if number > 1 else f"{stem}-faces")
                output_files = {f"{target}{suffix}".casefold() for suffix in (".jpg", ".mp4")}
                if input_files.isdisjoint(output_files) and str(target).casefold() not in input_directories:
                    self._target_by_source[source] = target

    def save_frame(self, source: str, result: FrameResult) -> None:
        target = self._target_by_source[source]
        if result.frame.is_still:
            save_annotated_image(result, Path(f"{target}.jpg"))
        elif self._as_video:
            self._append_to_video(Path(f"{target}.mp4"), result)
        else:
            target.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
            save_annotated_image(result, target / f"{result.frame.index:06}.jpg")

    def close(self) -> None:
        if writer := self._video_writer:
            self._video_writer = None
            writer.close()

    def _append_to_video(self, path: Path, result: FrameResult) -> None:
        frame = result.frame
        if self._video_writer and (self._video_writer.path != path or frame.index <= self._last_frame_index):
            self.close()  # the next source has started; it may be the same file again
        self._video_writer, self._last_frame_index = self._video_writer or VideoWriter(path), frame.index
        self._video_writer.write_frame(render_annotated_image(result), frame.time)


def _get_safe_stem(source: str) -> str:
    """Return a file name stem for `source` that is valid on every platform and contains no credentials."""
    stem = redact_credentials(source).partition("://")[2] if is_url(source) else Path(source).stem
    return re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]', "_", stem)[:MAX_STEM_LENGTH]
