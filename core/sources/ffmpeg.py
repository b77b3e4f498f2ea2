"""The PyAV calls that video files and streams share: opening, stream properties and frame conversion."""

import warnings
from typing import BinaryIO, cast

import cv2
import numpy as np
lazy import av

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.bit_depth import scale_to_uint8
from eigenblock.core.frames import rotate_image
from eigenblock.core.sources.source import DEFAULT_FPS

SENSOR_WHITE_LEVELS = (1023, 4095, 16383, 65535)


def open_container(
    location: str | BinaryIO, options: dict[str, str], timeout_seconds: float | None = None
) -> av.container.InputContainer:
    """Open a URL or a file object. `options` may include options of other formats, which are ignored."""
    warnings.filterwarnings("ignore", message="The demuxer did not use these options", module=__name__)
    return av.open(location, "r", container_options=options, timeout=timeout_seconds)


def get_frame_rate(stream: av.VideoStream) -> float:
    """Return frames per second. An unknown rate is reported as nothing, or as the container's clock rate."""
    rates = (float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate)
    return next((rate for rate in rates if 0 < rate < 1000), DEFAULT_FPS)


def estimate_frame_count(stream: av.VideoStream) -> int:
    """Return the declared frame count, else an estimate from the duration, else 0."""
    container = cast(av.container.InputContainer, stream.container)
    return stream.frames or max(0, round((container.duration or 0) / av.time_base * get_frame_rate(stream)))


class FrameConverter:
    """Converts the decoded frames of one stream to upright BGR (h, w, 3) images with square pixels."""

    def __init__(self, pixel_aspect_ratio: float = 1.0) -> None:
        is_anamorphic = 0.5 <= pixel_aspect_ratio <= 2 and abs(pixel_aspect_ratio - 1) >= 0.02
        self._horizontal_scale = pixel_aspect_ratio if is_anamorphic else 1.0
        self._reformatter = av.video.reformatter.VideoReformatter()  # reused, because it caches its tables
        self._maximum_value = 0

    def convert_frame(self, frame: av.VideoFrame) -> UInt8Array:
        image = self._convert_to_bgr(frame)
        if self._horizontal_scale != 1:
            image = cast(UInt8Array, cv2.resize(image, None, fx=self._horizontal_scale, fy=1))
        return rotate_image(image, round(-frame.rotation / 90) % 4 * 90)  # the metadata is counterclockwise

    def _convert_to_bgr(self, frame: av.VideoFrame) -> UInt8Array:
        if not frame.format.name.startswith(("gray16", "rgb48", "bgr48", "gbrp16")):
            converted = self._reformatter.reformat(frame, format="bgr24", interpolation="BICUBIC", threads=0)
            # A copy, because FFmpeg's aligned buffers fragment glibc's heap when several frames are retained.
            return np.array(converted.to_ndarray(), np.uint8, order="C")
        # The data may have fewer than 16 bits. The white level never decreases, so that the video does not flicker.
        values = self._reformatter.reformat(frame, format="bgr48le", threads=0).to_ndarray()
        self._maximum_value = max(self._maximum_value, int(cv2.medianBlur(values, 3).max()))
        return scale_to_uint8(values, next(level for level in SENSOR_WHITE_LEVELS if self._maximum_value <= level))
