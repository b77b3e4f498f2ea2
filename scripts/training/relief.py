"""A generic head as a height map over an aligned crop, which lets a photograph be relit and turned a little."""

import cv2
import numpy as np

from training.corpus import FACE_UNIT
from training.coverings import X, Y


def compute_relief() -> np.ndarray:
    """Return the height above the plane of the ears, in eye distances."""
    x = np.abs(X)

    def compute_bump(center_x: float, center_y: float, width: float, height: float) -> np.ndarray:
        return np.exp(-(((x - center_x) / width) ** 2) - ((Y - center_y) / height) ** 2)

    skull = 1.1 * np.sqrt(np.maximum(0, 1 - (x / 1.2) ** 2 - np.abs((Y - 0.3) / 1.8) ** 3))
    nose = 0.27 * compute_bump(0, 0.54, 0.2, 0.17) + 0.14 * compute_bump(0, 0.25, 0.13, 0.26)
    brows = 0.07 * compute_bump(0.5, -0.3, 0.35, 0.12)
    eyes = 0.06 * compute_bump(0.5, 0, 0.16, 0.1) - 0.16 * compute_bump(0.4, 0, 0.3, 0.2)
    mouth = 0.07 * compute_bump(0, 1.15, 0.36, 0.2) - 0.05 * compute_bump(0, 1.5, 0.3, 0.1)
    cheeks = 0.08 * compute_bump(0.62, 0.5, 0.28, 0.25)
    return cv2.GaussianBlur((skull + nose + brows + eyes + mouth + cheeks).astype(np.float32), (0, 0), 1.2)


def compute_light_fields() -> np.ndarray:
    """Return the relief's irradiance under single lamps, with cast shadows; shape (lamps, size, size)."""
    height = compute_relief()
    slope_y, slope_x = np.gradient(height * FACE_UNIT)
    fields = []
    for azimuth in np.radians(np.arange(-100, 101, 12.5)):
        for elevation in np.radians([-30, -10, 10, 30, 50, 70]):
            x, y, z = np.sin(azimuth) * np.cos(elevation), -np.sin(elevation), np.cos(azimuth) * np.cos(elevation)
            diffuse = np.maximum(0, z - x * slope_x - y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
            is_shadowed = np.zeros_like(height, bool)
            for distance in range(2, 30, 2):
                shifted = cv2.warpAffine(height, np.array([[1, 0, -x * distance], [0, 1, -y * distance]]), height.shape)
                is_shadowed |= shifted > height + z * distance / FACE_UNIT + 0.01
            fields.append(cv2.GaussianBlur((diffuse * ~is_shadowed).astype(np.float32), (0, 0), 1.5))
    return np.array(fields, np.float32)
