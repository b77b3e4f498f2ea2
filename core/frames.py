"""Frames, and the policy that sets the resolution at which they are searched for faces."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Self, cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.images import ImageLike, convert_to_array

LIVE_MAX_PIXELS = 320 * 240
RECORDING_MAX_PIXELS = 640 * 480
STILL_MAX_PIXELS = 2560 * 1920
PHOTO_MAX_PIXELS = 4096 * 3072

ROTATIONS_DEGREES = (0, 90, 180, 270)  # clockwise


class AnalysisResolution(Enum):
    """The maximum pixel count of `Frame.gray` for each use of a file. More pixels find smaller faces, more slowly.

    Cameras and streams always use `LIVE_MAX_PIXELS`.
    """

    REALTIME = STILL_MAX_PIXELS, LIVE_MAX_PIXELS
    ENROLLMENT = STILL_MAX_PIXELS, RECORDING_MAX_PIXELS
    IDENTIFICATION = PHOTO_MAX_PIXELS, RECORDING_MAX_PIXELS

    def __init__(self, still_max_pixels: int, video_max_pixels: int) -> None:
        self.still_max_pixels = still_max_pixels
        self.video_max_pixels = video_max_pixels


@dataclass(frozen=True, eq=False)
class Frame:
    """A source image together with the grayscale copy that is searched for faces."""

    picture: UInt8Array  # at source resolution: gray (h, w) or BGR (h, w, 3)
    gray: UInt8Array  # at analysis resolution
    index: int
    time: float  # seconds on the source's clock
    is_still: bool  # a still is identified independently; other frames are tracked

    @classmethod
    def of_still(
        cls, picture: ImageLike, index: int = 0, time: float = 0.0, max_pixels: int = STILL_MAX_PIXELS
    ) -> Self:
        """Create an untracked frame from a Pillow image, or a gray (h, w) or BGR (h, w, 3) array."""
        picture = convert_to_array(picture)
        return cls(picture, downscale_to_gray(picture, max_pixels), index, time, is_still=True)

    @classmethod
    def of_video(cls, picture: ImageLike, index: int, time: float, max_pixels: int = LIVE_MAX_PIXELS) -> Self:
        """Create a frame that is tracked from the previous one; `time` is in seconds."""
        picture = convert_to_array(picture)
        return cls(picture, downscale_to_gray(picture, max_pixels), index, time, is_still=False)

    def __repr__(self) -> str:
        height, width = self.picture.shape[:2]
        return f"<Frame: {width}x{height}, {'still' if self.is_still else f'index {self.index}'}>"

    @property
    def scale(self) -> float:
        """Source pixels per analysis pixel."""
        return max(self.picture.shape[:2]) / max(self.gray.shape)


def convert_to_gray(image: UInt8Array) -> UInt8Array:
    """Convert a BGR (h, w, 3) image to gray (h, w). A gray image is returned without a copy."""
    return image if image.ndim == 2 else cast(UInt8Array, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def halve_image(image: UInt8Array) -> UInt8Array:
    """Downscale to (h // 2, w // 2). This averages every pixel, at a fraction of the cost of INTER_AREA."""
    return cast(UInt8Array, cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))


def downscale_to_gray(image: UInt8Array, max_pixels: int) -> UInt8Array:
    """Return `image` in gray with at most about `max_pixels` pixels, at the same aspect ratio and never upscaled."""
    gray = convert_to_gray(image)
    height, width = gray.shape
    scale = math.sqrt(max_pixels / gray.size)
    if scale > 0.98:
        return np.ascontiguousarray(gray)
    target_width, target_height = max(1, round(width * scale)), max(1, round(height * scale))
    while gray.shape[1] >= 2 * target_width and gray.shape[0] >= 2 * target_height:
        gray = halve_image(gray)
    return cast(UInt8Array, cv2.resize(gray, (target_width, target_height)))


def rotate_image(image: UInt8Array, rotation_degrees: int) -> UInt8Array:
    """Rotate clockwise by one of `ROTATIONS_DEGREES`. For 0, `image` is returned without a copy."""
    if not rotation_degrees:
        return image
    rotate_codes = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    return cast(UInt8Array, cv2.rotate(image, rotate_codes[rotation_degrees]))
