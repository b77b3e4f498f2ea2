"""Drawn accessories and occluders, in the pixels of an aligned crop."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np
from numpy.random import Generator

from training.corpus import CROP_SIZE, FACE_ORIGIN, FACE_UNIT

# Coordinates of each pixel, in eye distances from the point between the eyes.
_ROWS, _COLUMNS = np.indices((CROP_SIZE, CROP_SIZE), np.float32)
X, Y = (_COLUMNS - FACE_ORIGIN.real) / FACE_UNIT, (_ROWS - FACE_ORIGIN.imag) / FACE_UNIT
EYE_REGION = (np.abs(np.abs(X) - 0.5) < 0.25) & (np.abs(Y) < 0.12)
MOUTH_REGION = (np.abs(X) < 0.45) & (Y > 0.55) & (Y < 1.3)

# Opacity, gray level relative to the face's mean, and whether it hides what identifies a person.
type Layer = tuple[np.ndarray, np.ndarray | float, bool]
type CoveringWeights = Mapping[Callable[[Generator], Layer], float]  # relative frequencies


def draw_glasses(rng: Generator) -> Layer:
    distance, bridge = _compute_lens_distance(rng)
    thickness = rng.uniform(0.03, 0.2)
    frame = np.maximum(_soften(thickness - np.abs(distance - 1), 0.08), bridge)
    if rng.random() < 0.25:
        frame = frame * _soften(rng.uniform(0, 0.1) - Y)  # half-rim
    gray = rng.uniform(0.05, 0.5) if rng.random() < 0.75 else rng.uniform(1, 2)
    glare = np.zeros_like(X)
    if rng.random() < 0.4:
        field = _draw_noise(rng, rng.integers(8, 24)) + rng.normal(-0.3, 0.6)
        glare = np.clip(field * rng.uniform(0.5, 3), 0, rng.uniform(0.3, 0.95)) * (distance < 1)
    return np.maximum(frame * rng.uniform(0.5, 1), glare), np.where(glare > frame, rng.uniform(1.4, 2.4), gray), False


def draw_sunglasses(rng: Generator) -> Layer:
    distance, bridge = _compute_lens_distance(rng)
    opacity = np.maximum(_soften(1.08 - distance, 0.08) * min(1, rng.uniform(0.85, 1.1)), bridge)
    reflection = np.maximum(0, _draw_noise(rng, 14)) * rng.random() ** 3
    return opacity, rng.uniform(0.03, 0.35) + reflection + rng.uniform(0, 0.3) * np.clip(Y, 0, 1), True


def draw_mask(rng: Generator) -> Layer:
    x = X - rng.normal(0, 0.05)
    top = rng.uniform(0.15, 0.55) + rng.uniform(0, 0.45) * np.abs(x) ** rng.uniform(1, 2)
    outline = 1 - np.abs(x / rng.uniform(0.9, 1.2)) ** rng.uniform(2, 4) - ((Y - 0.8) / rng.uniform(1.05, 1.35)) ** 2
    pleats = 1 + rng.uniform(0, 0.12) * np.sin(Y * rng.uniform(15, 40) + x**2 * rng.normal(0, 4))
    return _soften(Y - top) * _soften(outline), _draw_fabric(rng) * pleats, True


def draw_cap(rng: Generator) -> Layer:
    edge = rng.uniform(-0.75, -0.2) + rng.normal(0.05, 0.12) * X**2 + rng.normal(0, 0.04) * X
    cap = _soften(edge - Y) * _soften(rng.uniform(1.05, 1.5) - np.abs(X))
    shadow = rng.uniform(0, 0.7) * np.clip(1 - (Y - edge) / rng.uniform(0.2, 0.9), 0, 1) * (np.abs(X) < 1.2)
    return np.maximum(cap, shadow), _draw_fabric(rng) * cap, False


def draw_fringe(rng: Generator) -> Layer:
    strands = cv2.resize(rng.standard_normal((rng.integers(2, 9), rng.integers(40, 140)), np.float32), X.shape)
    edge = rng.uniform(-0.5, -0.1) + rng.normal(0, 0.15) * X + rng.uniform(0, 0.2) * X**2 + 0.07 * strands
    opacity = _soften(edge - Y, rng.uniform(0.03, 0.2)) * _soften(1 - (X / 1.25) ** 2 - (Y / 1.8) ** 2)
    return opacity, rng.uniform(0.3, 1.05) ** 2 * (1 + rng.uniform(0.05, 0.35) * strands), False


def draw_beard(rng: Generator) -> Layer:
    moustache = 1 - (X / rng.uniform(0.45, 0.65)) ** 2 - ((Y - 0.88 - rng.uniform(0, 0.7) * X**2) / 0.15) ** 2
    goatee = 1 - (X / rng.uniform(0.25, 0.55)) ** 2 - ((Y - 1.75) / rng.uniform(0.25, 0.45)) ** 2
    jaw = 1 - (X / rng.uniform(0.95, 1.12)) ** 2 - ((Y - 0.9) / rng.uniform(1.1, 1.4)) ** 2
    cheek_line = Y - rng.uniform(0.75, 1.3) + rng.uniform(0.1, 0.8) * X**2
    lips = (X / 0.45) ** 2 + ((Y - 1.17) / rng.uniform(0.1, 0.22)) ** 2 - 1
    full = np.minimum(np.minimum(jaw, 2 * cheek_line), lips)
    hair = np.maximum(moustache, (moustache, goatee, full, full)[rng.integers(4)])
    grain = _draw_noise(rng, rng.integers(60, 144))
    opacity = np.clip(hair * rng.uniform(2, 8) + 0.2 * grain, 0, 1) * (hair > 0) * min(1, rng.uniform(0.4, 1.2))
    return opacity, rng.uniform(0.3, 0.9) ** 2 * (1 + rng.uniform(0.1, 0.5) * grain), False


def draw_headscarf(rng: Generator) -> Layer:
    top, bottom = rng.uniform(-1.0, -0.45), rng.uniform(1.65, 2.05)
    x, y = (X - rng.normal(0, 0.04)) / rng.uniform(0.82, 1.1), (2 * Y - top - bottom) / (bottom - top)
    return _soften(np.abs(x) ** rng.uniform(2, 2.6) + y**2 - 1, rng.uniform(0.04, 0.15)), _draw_fabric(rng), False


def draw_backlight(rng: Generator) -> Layer:
    outline = (X / rng.uniform(1.1, 1.5)) ** 2 + ((Y - 0.4) / rng.uniform(1.7, 2.2)) ** 2 - 1
    return _soften(outline, rng.uniform(0.1, 0.9)), rng.uniform(2, 7.5), False


def draw_occluder(rng: Generator) -> Layer:
    """Something the size of a hand, mostly along the face's rim."""
    direction = np.exp(1j * (rng.normal(np.pi / 2, 0.3) if rng.random() < 0.3 else rng.uniform(0, 2 * np.pi)))
    local = (X + 1j * (Y - 0.5) - direction * rng.uniform(0.6, 1.4)) / direction * np.exp(1j * rng.normal(0, 0.5))
    power = rng.uniform(2, 5)
    outline = (
        1 - np.abs(local.real / rng.uniform(0.3, 0.75)) ** power - np.abs(local.imag / rng.uniform(0.7, 1.9)) ** power
    )
    fingers = 1 - rng.uniform(0, 0.4) * np.sin(local.real * rng.uniform(8, 14)) ** 8
    gray = (
        rng.uniform(0.8, 1.4) * fingers * (1 + 0.1 * _draw_noise(rng, 8)) if rng.random() < 0.6 else _draw_fabric(rng)
    )
    return _soften(outline, 0.15), gray, True


def draw_coverings(weights: CoveringWeights, count: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return `count` layers, (count, 2, size, size) opacity and gray, and their hidden eye and mouth fractions."""
    kinds, probabilities = list(weights), np.array(list(weights.values()))
    layers, hidden = np.empty((count, 2, CROP_SIZE, CROP_SIZE), np.float16), np.zeros((count, 2), np.float32)
    for index, kind in enumerate(rng.choice(len(kinds), count, p=probabilities / probabilities.sum())):
        opacity, gray, is_occluder = kinds[kind](rng)
        layers[index, 0], layers[index, 1] = opacity, np.maximum(gray, 0)
        if is_occluder:
            hidden[index] = opacity[EYE_REGION].mean(), opacity[MOUTH_REGION].mean()
    return layers, hidden


def _compute_lens_distance(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance from a lens's center, 1 on its rim, and the opacity of the bridge and arms."""
    x, y = np.abs(X - rng.normal(0, 0.03)), Y - rng.uniform(-0.02, 0.12)
    width, height, power = rng.uniform(0.33, 0.47), rng.uniform(0.19, 0.38), rng.uniform(2, 5)
    distance = (np.abs((x - 0.53) / width) ** power + np.abs(y / height) ** power) ** (1 / power)
    return distance, _soften(rng.uniform(0.015, 0.05) - np.abs(y + 0.1)) * (distance > 1) * (x < 1.15)


def _draw_fabric(rng: Generator) -> np.ndarray:
    folds = rng.random() ** 2 * 0.25 * _draw_noise(rng, rng.integers(4, 16))
    weave = rng.random() ** 4 * 0.4 * _draw_noise(rng, rng.integers(20, 144))
    return rng.uniform(0.25, 1.4) ** 2 * (1 + folds + weave)


def _draw_noise(rng: Generator, cell_count: int | np.integer) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cell_count, cell_count), np.float32), X.shape, interpolation=cv2.INTER_CUBIC)


def _soften(signed_distance: np.ndarray, width: float = 0.04) -> np.ndarray:
    return np.clip(signed_distance / width + 0.5, 0, 1)
