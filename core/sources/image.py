"""Image files, as cameras, phones, scanners and editors write them."""

import warnings
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
lazy import pillow_heif  # the optional `heic` extra

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.bit_depth import estimate_white_level, scale_to_uint8
from eigenblock.core.common.images import convert_pillow_image
from eigenblock.core.frames import AnalysisResolution, Frame, rotate_image
from eigenblock.core.sources.files import open_regular_file
from eigenblock.core.sources.jpeg import decode_without_end_marker, is_motion_jpeg
from eigenblock.core.sources.source import ENDED_STATUS, PLAYING_STATUS, Source, SourceError, validate_rotation

MAX_PIXELS = 120_000_000
TOO_LARGE_CAUSE = f"is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"
# Pillow supports many more, but would claim MPEG videos and pass PostScript to an external program.
IMAGE_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "WEBP", "TIFF", "AVIF", "JPEG2000")
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypheim", b"ftypheis", b"ftypmif1", b"ftypmsf1")


class NotAnImageError(SourceError):
    """The file is readable, but is not a still image of a supported format."""


class ImageSource(Source):
    """A source with one still frame."""

    fps = 0.5
    length = 1

    def __init__(
        self,
        path: Path | str,
        *,
        resolution: AnalysisResolution = AnalysisResolution.REALTIME,
        rotation_degrees: int = 0,
    ) -> None:
        self.name = str(path)
        validate_rotation(self.name, rotation_degrees)
        self._image = rotate_image(read_picture(path, reject_motion_jpeg=True), rotation_degrees)
        self._resolution = resolution
        self._is_consumed = False

    @cached_property
    def frame(self) -> Frame:
        return Frame.of_still(self._image, max_pixels=self._resolution.still_max_pixels)

    def read(self) -> Frame | None:
        if self._is_consumed:
            self.status = ENDED_STATUS
            return None
        self._is_consumed = True
        return self.frame

    def seek(self, index: int) -> None:
        self._is_consumed, self.status = False, PLAYING_STATUS


def read_picture(path: Path | str, *, reject_motion_jpeg: bool = False) -> UInt8Array:
    """Return the upright image as uint8, gray (h, w) or BGR (h, w, 3). The format is detected from the content.

    Raw Motion JPEG yields its first frame, or `NotAnImageError` if `reject_motion_jpeg` is set.
    """
    # Pillow warns about malformed metadata, which is harmless, and about the size, which is checked here.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    with open_regular_file(path) as file:
        try:
            image = Image.open(file, formats=_select_formats(file, path))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if reject_motion_jpeg and image.format == "JPEG" and is_motion_jpeg(file, image):
                raise NotAnImageError(path, "is a Motion JPEG video")
            return convert_pillow_image(_decode_upright(image, file))
        except UnidentifiedImageError:
            raise NotAnImageError(path, "is not an image, or is truncated or corrupt") from None
        except Image.DecompressionBombError:
            raise SourceError(path, TOO_LARGE_CAUSE) from None
        except SourceError:
            raise
        except Exception as error:  # each decoder raises its own exception types
            raise SourceError(path, f"is truncated or corrupt ({str(error).strip()})") from error


def _select_formats(file: BinaryIO, path: Path | str) -> tuple[str, ...]:
    header = file.read(32)
    if not header[4:].startswith(HEIC_BRANDS) or b"avif" in header:
        return IMAGE_FORMATS
    try:
        pillow_heif.register_heif_opener()
    except ImportError:
        raise SourceError(path, "is a HEIC image, which needs the heic extra: pip install pillow-heif") from None
    return ("HEIF",)


def _decode_upright(image_file: ImageFile.ImageFile, file: BinaryIO) -> Image.Image:
    is_16_bit_color = _is_16_bit_color(image_file)
    image: Image.Image = image_file
    try:
        image_file.load()
    except OSError:
        file.seek(0)
        if image_file.format != "JPEG" or not (recovered_image := decode_without_end_marker(file.read())):
            raise
        image = recovered_image
    with suppress(Exception):  # corrupt metadata does not affect the pixels
        ImageOps.exif_transpose(image, in_place=True)
    return _decode_16_bit_color(image, file) if is_16_bit_color else image


def _is_16_bit_color(image: ImageFile.ImageFile) -> bool:
    """Pillow exposes the stored depth only in the decoder arguments: a raw mode, or a PPM's maximum value."""
    if image.mode not in ("RGB", "RGBA") or image.format not in ("PNG", "TIFF", "PPM"):
        return False
    decoder_arguments = image.tile[0].args
    if image.format == "PPM":
        return isinstance(decoder_arguments, tuple) and decoder_arguments[-1] == 65535
    return ";16" in str(decoder_arguments)


def _decode_16_bit_color(high_byte_image: Image.Image, file: BinaryIO) -> Image.Image:
    """Decode again with OpenCV. Pillow keeps only the high byte, in which 10-bit data is almost black."""
    file.seek(0)
    values = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB)
    if values is None or values.shape[1::-1] != high_byte_image.size:
        return high_byte_image
    image = Image.fromarray(scale_to_uint8(values, estimate_white_level(values)))
    if high_byte_image.mode == "RGBA":
        image.putalpha(high_byte_image.getchannel("A"))
    return image
