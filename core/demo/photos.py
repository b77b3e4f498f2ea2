"""The bundled images that the demo displays and enrolls."""

from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.sources import read_picture
from eigenblock.resources import RESOURCE_DIRECTORY

IMAGE_DIRECTORY = RESOURCE_DIRECTORY / "pictures"
ENROLLMENT_IMAGE_NUMBERS = 1, 2, 3, 4, 5
# ORL subject number to image number, in order of appearance.
DISPLAYED_IMAGE_BY_SUBJECT = {10: 8, 22: 7, 26: 9, 35: 10, 11: 10, 5: 6, 34: 7, 6: 7}
ORL_PADDING = (5, 19), (10, 10)  # pixels: (top, bottom), (left, right)


def get_subject_name(subject: int) -> str:
    return f"Subject {subject}"


def load_subject_photo(subject: int, image_number: int) -> UInt8Array:
    """Return a gray ORL image with blurred padding, so that the card's border is not detected as part of the face."""
    gray = read_picture(IMAGE_DIRECTORY / "orl" / f"s{subject:02}" / f"{image_number:02}.png")
    padded = np.pad(gray, ORL_PADDING, mode="edge")
    mask = np.pad(np.ones(gray.shape, np.float32), ORL_PADDING)
    sharp_weight = np.minimum(2 * cv2.GaussianBlur(mask, (0, 0), 2), 1)
    blurred = cv2.GaussianBlur(padded, (0, 0), 5)
    return cast(UInt8Array, cv2.blendLinear(padded, blurred, sharp_weight, 1 - sharp_weight))


def load_impostor_photo() -> UInt8Array:
    """Return a BGR portrait of a person who is not enrolled."""
    return read_picture(IMAGE_DIRECTORY / "astronaut.jpg")[28:211, 149:299]
