"""Draws labeled boxes without Qt, for notebooks and scripts."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from eigenblock.core.common.array_types import UInt8Array

type RgbColor = tuple[int, int, int]

TEXT_COLOR = 13, 16, 23
MIN_FONT_SIZE, FONT_SIZE_FRACTION = 13, 1 / 50  # pixels, and a fraction of the image's longer side
FONT_WEIGHT = 600


class LabeledBox(NamedTuple):
    box: tuple[float, float, float, float]  # x, y, width, height
    label: str
    color: RgbColor


def draw_labeled_boxes(image: UInt8Array, boxes: Iterable[LabeledBox]) -> Image.Image:
    """Return an RGB copy of a gray or BGR `image` with each label below its box, or as near to it as fits."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
    font, font_size = cv2.FontFace("sans"), max(MIN_FONT_SIZE, round(FONT_SIZE_FRACTION * max(image.shape)))
    padding = font_size // 3
    for box, label, color in boxes:
        x, y, width, height = np.rint(box).astype(int).tolist()
        cv2.rectangle(canvas, (x, y), (x + width, y + height), color, max(2, font_size // 8))
        text_width = cv2.getTextSize((0, 0), label, (0, 0), font, font_size, FONT_WEIGHT)[2]
        label_width, label_height = text_width + 2 * padding, font_size + 2 * padding
        left = max(0, min(x + (width - label_width) // 2, canvas.shape[1] - label_width))
        top = max(0, min(y + height, canvas.shape[0] - label_height))
        cv2.rectangle(canvas, (left, top), (left + label_width, top + label_height), color, cv2.FILLED)
        baseline = left + padding, top + font_size + padding // 2
        cv2.putText(canvas, label, baseline, TEXT_COLOR, font, font_size, FONT_WEIGHT, 0, (0, left + 2 * label_width))
    return Image.fromarray(canvas)
