"""Colorblind-safe colormaps. Colors are BGR, the channel order of `to_qimage`."""

import numpy as np
from PySide6.QtGui import QColor

from eigenblock.app.rendering import theme
from eigenblock.core.common.array_types import UInt8Array

POSITIVE_COLOR, NEGATIVE_COLOR = "#ffb454", "#56b4e9"
SAME_IDENTITY_COLOR, OTHER_IDENTITY_COLOR = theme.ACCENT, "#cc79a7"


def _create_lookup_table(*color_names: str) -> UInt8Array:
    """Return (255, 3) colors interpolated between evenly spaced stops. The odd count gives zero its own entry."""
    stops = np.array([(color.blue(), color.green(), color.red()) for color in map(QColor, color_names)])
    channels = [np.interp(np.linspace(0, 1, 255), np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return np.stack(channels, axis=1).round().astype(np.uint8)


HEATMAP_LOOKUP_TABLE = _create_lookup_table(*theme.HEATMAP_COLORS)
DIVERGING_LOOKUP_TABLE = _create_lookup_table(NEGATIVE_COLOR, theme.RAISED, POSITIVE_COLOR)


def quantize_values(values: np.ndarray, minimum: float, maximum: float) -> UInt8Array:
    """Map [`minimum`, `maximum`] linearly to 0..254, for use as lookup table indices or gray levels."""
    return np.clip((values - minimum) * (254 / max(maximum - minimum, 1e-12)) + 0.5, 0, 254).astype(np.uint8)


def apply_heatmap_colormap(values: np.ndarray, minimum: float, maximum: float) -> UInt8Array:
    """Return colors of shape (*values.shape, 3)."""
    return HEATMAP_LOOKUP_TABLE.take(quantize_values(values, minimum, maximum), axis=0)


def apply_diverging_colormap(values: np.ndarray) -> UInt8Array:
    """Return colors of shape (*values.shape, 3) on a signed square-root scale, which keeps small values visible."""
    roots = np.sign(values) * np.sqrt(np.abs(values))
    limit = float(np.abs(roots).max()) or 1
    return DIVERGING_LOOKUP_TABLE.take(quantize_values(roots, -limit, limit), axis=0)


def normalize_about_gray(values: np.ndarray) -> UInt8Array:
    """Scale each image of (..., height, width) by its largest magnitude, with zero at mid-gray."""
    return quantize_values(values / np.maximum(np.abs(values).max(axis=(-2, -1), keepdims=True), 1e-9), -1, 1)
