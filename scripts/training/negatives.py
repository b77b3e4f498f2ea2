"""Images without faces, the size of a crop: warped scenes and random drawings."""

import string
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.corpus import CROP_SIZE, is_held_out


def load_scenes(directory: Path, held_out: bool) -> list[np.ndarray]:
    paths = [path for path in sorted(directory.iterdir()) if is_held_out(path.name) == held_out]
    return [scene for path in paths if (scene := cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) is not None]


def create_negative(scenes: Sequence[np.ndarray], rng: Generator, size: int = CROP_SIZE) -> np.ndarray:
    """There are few scenes; stretched, inverted and mirrored they hold other accidents of light and shade."""
    scene = scenes[int(rng.integers(len(scenes)))]
    angle = rng.choice([0, 0, 90, 180, 270]) + rng.normal(0, 12)
    matrix = cv2.getRotationMatrix2D((0, 0), angle, np.exp(rng.uniform(-1.0, 0.6)))
    matrix[:, 0] *= rng.choice([-1, 1]) * np.exp(rng.normal(0, 0.2))
    matrix[:, 2] = rng.uniform(0.1, 0.9, 2) * scene.shape[::-1] - matrix[:, :2] @ (size / 2, size / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    image = cv2.warpAffine(scene, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.15:
        image = cv2.bitwise_not(image)
    if rng.random() < 0.15:
        image = _draw_graphics(image, rng)
    if rng.random() < 0.04:
        image = draw_emblem(image, rng)
    if rng.random() < 0.2:  # symmetry alone must not pass for a face
        image[:, size // 2 :] = image[:, : size - size // 2][:, ::-1]
    return image


def _draw_graphics(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Imitate prints and signs: flat shapes and letters."""
    image = (image * rng.random() ** 3 * 0.5 + rng.uniform(0, 127)).astype(np.uint8)
    for _ in range(rng.integers(4, 30)):
        gray, (x, y) = (int(rng.integers(256)),), rng.integers(0, len(image), 2).tolist()
        if rng.random() < 0.7:
            axes = np.exp(rng.uniform(1.5, 4.3, 2)).tolist()
            cv2.ellipse(image, ((x, y), axes, rng.uniform(0, 180)), gray, int(rng.choice([-1, -1, 2])), cv2.LINE_AA)
        else:
            text = "".join(rng.choice(list(string.ascii_letters), 4))
            cv2.putText(image, text, (x - 30, y), cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.5, 2), gray, 2, cv2.LINE_AA)
    return image


def draw_emblem(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Imitate a printed skull or smiley: flat shapes in the arrangement of a face."""
    paper, ink = rng.uniform(150, 255), rng.uniform(0, 90)
    size, center = rng.uniform(26, 44), len(image) / 2 * (1 + 1j)
    image = (image * rng.random() ** 2 * 0.5 + rng.choice([ink, ink, paper]) * 0.5).astype(np.uint8)

    def draw_ellipse(position: complex, width: float, height: float, gray: float, angle: float = 0.0) -> None:
        point = center + size * position
        cv2.ellipse(image, ((point.real, point.imag), (size * width, size * height), angle), (gray,), -1, cv2.LINE_AA)

    draw_ellipse(0, rng.uniform(1.9, 3), rng.uniform(2.4, 3.6), paper)
    width, height, angle = rng.uniform(0.25, 0.85), rng.uniform(0.25, 0.7), rng.normal(0, 20)
    for side in -1, 1:
        draw_ellipse(0.5 * side - 0.4j, width, height, ink, side * angle)
        if rng.random() < 0.3:
            draw_ellipse(0.5 * side - 0.4j, width * 0.7, height * 0.25, paper, side * angle)
    draw_ellipse(0.15j, rng.uniform(0.02, 0.4), rng.uniform(0.1, 0.5), ink)
    draw_ellipse(0.7j, rng.uniform(0.6, 1.4), rng.uniform(0.08, 0.45), ink)
    for x in np.linspace(-0.45, 0.45, rng.choice([0, 4, 6])):
        draw_ellipse(x + 0.7j, 0.1, 0.35, paper)
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 1.3))
