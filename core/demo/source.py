"""A synthetic video of photo cards that translate, rotate and scale."""

import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.demo.photos import (
    DISPLAYED_IMAGE_BY_SUBJECT,
    get_subject_name,
    load_impostor_photo,
    load_subject_photo,
)
from eigenblock.core.frames import Frame
from eigenblock.core.sources import Source

IMPOSTOR_CARD_INDICES = 2, 7

SCENE_WIDTH, SCENE_HEIGHT = 1280, 720
PHOTO_SIZE = 264, 322  # width, height
BORDER_PIXELS, BOTTOM_BORDER_PIXELS, SHADOW_PIXELS = 12, 30, 22
CARD_SPACING_PIXELS = 335
CARD_SPEED_PIXELS_PER_SECOND = 42
BORDER_BGR = 240, 243, 245
BACKGROUND_BGR = 38, 22, 16
# The center x and y as fractions of the scene, and the BGR color.
BACKGROUND_GRADIENTS = ((0.12, 0.05, (105, 95, 10)), (0.92, 0.95, (110, 25, 70)))


@dataclass(frozen=True, eq=False)
class Card:
    name: str | None  # None for the impostor
    image: UInt8Array  # (h, w, 4): premultiplied BGR, then 255 - alpha


class DemoSource(Source):
    """An endless, deterministic source."""

    name = "Demo"

    def __init__(self) -> None:
        self.cards = [
            Card(get_subject_name(subject), _render_card(load_subject_photo(subject, image_number)))
            for subject, image_number in DISPLAYED_IMAGE_BY_SUBJECT.items()
        ]
        impostor_card = Card(None, _render_card(load_impostor_photo()))
        for card_index in IMPOSTOR_CARD_INDICES:
            self.cards.insert(card_index, impostor_card)
        self._background = _render_background()
        self._next_index = 0

    def read(self) -> Frame:
        index, self._next_index = self._next_index, self._next_index + 1
        scene = self._background.copy()
        for card_index, card in enumerate(self.cards):
            _composite_card(scene, card.image, *self.get_card_pose(card_index, index / self.fps))
        return Frame.of_video(scene, index, index / self.fps)

    def seek(self, index: int) -> None:
        self._next_index = max(0, index)

    def get_card_pose(self, card_index: int, time: float) -> tuple[float, float, float, float]:
        """Return the card's center x and y in pixels, its roll in degrees and its scale, at `time` seconds."""
        offset = (card_index + 1.5) * CARD_SPACING_PIXELS - CARD_SPEED_PIXELS_PER_SECOND * time
        x = offset % (len(self.cards) * CARD_SPACING_PIXELS) - CARD_SPACING_PIXELS
        y = SCENE_HEIGHT / 2 + (-1) ** card_index * 105 + 26 * math.sin(0.5 * time + 1.3 * card_index)
        roll_degrees = 9 * math.sin(0.45 * time + 2.1 * card_index + 0.8)
        return x, y, roll_degrees, 0.9 + 0.2 * math.sin(math.pi * min(max(x / SCENE_WIDTH, 0), 1))


def _render_background() -> UInt8Array:
    x, y = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 36))
    gradients = sum(
        np.exp(-3.5 * ((x - center_x) ** 2 + 0.5 * (y - center_y) ** 2))[..., None] * color
        for center_x, center_y, color in BACKGROUND_GRADIENTS
    )
    return cast(UInt8Array, cv2.resize(np.add(BACKGROUND_BGR, gradients).astype(np.uint8), (SCENE_WIDTH, SCENE_HEIGHT)))


def _render_card(photo: UInt8Array) -> UInt8Array:
    """Add a border and a drop shadow to `photo`, and return it in the format of `Card.image`."""
    bgr = cv2.cvtColor(photo, cv2.COLOR_GRAY2BGR) if photo.ndim == 2 else photo
    resized = cv2.resize(bgr, PHOTO_SIZE, interpolation=cv2.INTER_CUBIC)
    borders = BORDER_PIXELS, BOTTOM_BORDER_PIXELS, BORDER_PIXELS, BORDER_PIXELS
    card = cv2.copyMakeBorder(resized, *borders, cv2.BORDER_CONSTANT, value=BORDER_BGR)
    card_alpha = np.pad(np.full(card.shape[:2], 255, np.uint8), SHADOW_PIXELS)
    shadow_alpha = cv2.blur(np.roll(card_alpha, SHADOW_PIXELS // 3, axis=0) // 2, (SHADOW_PIXELS, SHADOW_PIXELS))
    padding = SHADOW_PIXELS, SHADOW_PIXELS
    return np.dstack([np.pad(card, (padding, padding, (0, 0))), 255 - np.maximum(card_alpha, shadow_alpha)])


def _composite_card(scene: UInt8Array, card: UInt8Array, x: float, y: float, roll_degrees: float, scale: float) -> None:
    height, width = card.shape[:2]
    bounds = cv2.RotatedRect((x, y), (width * scale, height * scale), roll_degrees).boundingRect()
    left, top, bounds_width, bounds_height = bounds
    region = scene[max(top, 0) : max(top + bounds_height, 0), max(left, 0) : max(left + bounds_width, 0)]
    if not region.size:
        return
    transform = cv2.getRotationMatrix2D((width / 2, height / 2), -roll_degrees, scale)
    transform[:, 2] += x - max(left, 0) - width / 2, y - max(top, 0) - height / 2
    warped = cv2.warpAffine(card, transform, (region.shape[1], region.shape[0]), borderValue=(0, 0, 0, 255))
    transparency = cv2.cvtColor(cv2.extractChannel(warped, 3), cv2.COLOR_GRAY2BGR)
    cv2.add(cv2.multiply(region, transparency, scale=1 / 255), cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), region)
