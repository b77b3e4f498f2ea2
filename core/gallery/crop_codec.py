"""Conversion between a face crop and the `picture` and `landmarks` columns."""

from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.faces.geometry import MEAN_SHAPE
from eigenblock.core.gallery.errors import CorruptImageError


def encode_crop(crop: FaceCrop) -> dict[str, bytes]:
    """Return the column values: an 8-bit gray PNG, and (12, 2) little-endian float32 landmarks."""
    return {
        "picture": cv2.imencode(".png", crop.image)[1].tobytes(),
        "landmarks": crop.landmarks.astype("<f4").tobytes(),
    }


def decode_crop(png: bytes, landmarks: bytes) -> FaceCrop:
    """Invert `encode_crop`."""
    return FaceCrop(decode_image(png), np.frombuffer(landmarks, "<f4").reshape(MEAN_SHAPE.shape).astype(np.float32))


def decode_image(png: bytes) -> UInt8Array:
    """Return the (height, width) gray image, or raise CorruptImageError."""
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE) if png else None
    if image is None:
        raise CorruptImageError("A stored face image is corrupt.")
    return cast(UInt8Array, image)
