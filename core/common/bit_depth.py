"""Conversion of 16-bit and floating-point images to 8 bits."""

from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array

# Sensors store 10 or 12 bits in 16, and editors store floats up to about 1.
STANDARD_WHITE_LEVELS = (1, 255, 1023, 4095, 65535)


def estimate_white_level(image: np.ndarray) -> float:
    """Return the value that represents white in a uint16 or finite float32 image, gray (h, w) or color (h, w, 3)."""
    maximum = float(cv2.medianBlur(image, 3).max())  # the median filter removes hot pixels
    matching_levels = (level for level in STANDARD_WHITE_LEVELS if level / 2 < maximum <= level)
    return next(matching_levels, maximum if maximum > 0 else 1)


def scale_to_uint8(image: np.ndarray, white_level: float) -> UInt8Array:
    """Map the non-negative values from 0 to `white_level` onto 0 to 255. Larger values saturate."""
    return cast(UInt8Array, cv2.convertScaleAbs(image, alpha=255 / white_level))
