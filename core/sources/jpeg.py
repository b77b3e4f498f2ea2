"""Two JPEG cases that Pillow does not handle: raw Motion JPEG, and a missing end marker."""

import io
import re
from typing import BinaryIO

from PIL import Image

START_OF_IMAGE = b"\xff\xd8\xff"
END_OF_IMAGE = b"\xff\xd9"
MAX_HEADER_BYTES = 2**16
# Arbitrary entropy-coded data, with each restart marker in case the file ends at a restart interval.
PROBE_PADDINGS = [
    b"".join(bytes(range(first_byte, 0xFF, 3)) + bytes([0xFF, 0xD0 + index]) for index in range(8))
    for first_byte in (0x55, 0xAA, 0xE3)
]
# A progressive scan that ends at coefficient 63 with full precision. The group is the component ID.
FINAL_SCAN_PATTERN = re.compile(rb"\xff\xda\x00\x08\x01(.)..\x3f[\x00\x10]", re.DOTALL)


def is_motion_jpeg(file: BinaryIO, first_image: Image.Image) -> bool:
    """Return whether further frames follow `first_image`, whose header has just been read from `file`.

    Phones append gain maps, depth maps and unedited originals to a photo. These are declared in an MPF segment, or
    differ in size, or are a single image after one with EXIF or XMP metadata.
    """
    if "mp" in first_image.info:
        return False
    required_count = 2 if first_image.info.keys() & {"exif", "xmp"} else 1
    max_frame_bytes = 3 * first_image.width * first_image.height + MAX_HEADER_BYTES
    for _ in range(required_count):
        position = file.tell()
        data = file.read(max_frame_bytes)
        if (offset := data.find(START_OF_IMAGE)) < 0:
            return False
        remainder = io.BytesIO(data[offset:])
        try:
            if Image.open(remainder, formats=["JPEG"]).size != first_image.size:
                return False
        except OSError, Image.DecompressionBombError:  # the marker was a coincidence in some other trailer
            return False
        file.seek(position + offset + remainder.tell())
    return True


def decode_without_end_marker(data: bytes) -> Image.Image | None:
    """Decode a JPEG that lacks only its end marker. Return None if image data is missing too.

    Given an end marker, libjpeg silently fills missing blocks with gray. The image is therefore decoded repeatedly: it
    is complete only if extra data before the marker leaves the pixels unchanged.
    """
    images = (
        Image.open(io.BytesIO(data.removesuffix(b"\xff") + padding + END_OF_IMAGE), formats=["JPEG"])
        for padding in (b"", *PROBE_PADDINGS)
    )
    image = next(images)
    if image.info.get("progressive") and len(set(FINAL_SCAN_PATTERN.findall(data))) < len(image.getbands()):
        return None
    pixels = image.tobytes()
    return image if all(padded_image.tobytes() == pixels for padded_image in images) else None
