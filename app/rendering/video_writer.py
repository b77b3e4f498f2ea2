"""Encodes images as an H.264 video in an MP4 file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.errors import EigenblockError

TIME_BASE = Fraction(1, 90_000)
NOMINAL_FRAME_RATE = 30  # a hint for the encoder; each frame has its own timestamp
# Without look-ahead, the encoder buffers no frames, so closing is immediate.
ENCODER_OPTIONS = {"preset": "veryfast", "tune": "zerolatency", "crf": "20"}


class VideoWriter:
    """Writes an owner-only file, which appears at `path` on `close` if it has a frame. Not thread-safe.

    The first image sets the size, rounded up to even numbers. An image of another size is letterboxed.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._resources = ExitStack()
        self._stream: av.VideoStream | None = None
        self._start_time = 0.0
        self._last_timestamp = -1

    def write_frame(self, image: QImage, time_seconds: float) -> None:
        """Append `image`. `time_seconds` may have any origin."""
        with self._discard_on_error():
            if self._stream is None:
                self._stream, self._start_time = self._open_stream(image), time_seconds
            frame = _create_video_frame(image, self._stream.cctx.width, self._stream.cctx.height)
            self._last_timestamp = max(self._last_timestamp + 1, round((time_seconds - self._start_time) / TIME_BASE))
            frame.pts, frame.time_base = self._last_timestamp, TIME_BASE
            _encode_frame(self._stream, frame)

    def close(self) -> None:
        with self._discard_on_error():
            if stream := self._stream:
                _encode_frame(stream, None)
            self._stream = None
            self._resources.close()

    def _open_stream(self, image: QImage) -> av.VideoStream:
        file = self._resources.enter_context(write_private_file(self.path))
        container = self._resources.enter_context(av.open(file, "w", format="mp4"))
        stream = container.add_stream("libx264", NOMINAL_FRAME_RATE, ENCODER_OPTIONS, time_base=TIME_BASE)
        codec = stream.cctx
        codec.width, codec.height = (side + side % 2 for side in (image.width(), image.height()))
        codec.pix_fmt, codec.time_base = "yuv420p", TIME_BASE
        return stream

    @contextmanager
    def _discard_on_error(self) -> Iterator[None]:
        """Delete the temporary file after an error. After KeyboardInterrupt, `close` still completes it."""
        try:
            try:
                yield
            except Exception:
                self._stream = None
                with self._resources:
                    raise
        except (OSError, av.FFmpegError) as error:
            raise EigenblockError(f"Cannot write {self.path}: {error.strerror}.") from error


def _encode_frame(stream: av.VideoStream, frame: av.VideoFrame | None) -> None:
    """Encode and write `frame`. None flushes the encoder."""
    cast(av.container.OutputContainer, stream.container).mux(stream.encode(frame))


def _create_video_frame(image: QImage, width: int, height: int) -> av.VideoFrame:
    canvas = QImage(width, height, QImage.Format.Format_RGB32)
    canvas.fill(Qt.GlobalColor.black)
    with QPainter(canvas) as painter:
        if 0 <= width - image.width() <= 1 and 0 <= height - image.height() <= 1:
            painter.drawImage(0, 0, image)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(Viewport.fit_to_area(QRectF(canvas.rect()), (image.height(), image.width())).rect, image)
    return av.VideoFrame.from_ndarray(np.array(canvas.constBits()).reshape(height, width, 4), format="bgra")
