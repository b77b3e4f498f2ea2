"""Tile sets with one image per block class, and their assembly into a grid.

A tile set is a premultiplied BGRA array of shape (direction_count + 2, tile_size, tile_size, 4). The directional
classes come first, then mixed, then unreliable. In every window, dark means unreliable and
amber means a vote for a face.
"""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.colormaps import POSITIVE_COLOR
from eigenblock.app.rendering.images import to_qimage
from eigenblock.core.common.array_types import UInt8Array

# Cyclic in both hue and lightness, so adjacent directions also differ for colorblind users.
DIRECTION_COLORS = ("#fff3a0", "#ffb638", "#f0702a", "#c8508c", "#8a62f0", "#3f8cff", "#3cc8f0", "#a8f0e0")
TILE_FORMAT = QImage.Format.Format_ARGB32_Premultiplied
UNRELIABLE_SHADE_OPACITY = 0.8
# A detector may accept a lighting gradient on a wall as reliable, so a stroke tile fades with its block's contrast.
CONTRAST_EDGES = 2.5, 5, 10  # standard deviations, in gray levels
CONTRAST_OPACITIES = (0.66, 0.14), (0.58, 0.3), (0.42, 0.65), (0.25, 1.0)  # of the shade and the stroke, per interval
VOTE_LEVEL_COUNT = 6


@lru_cache(maxsize=64)
def get_class_color(class_index: int, direction_count: int) -> QColor:
    """Interpolate DIRECTION_COLORS for a directional class. Mixed is white and unreliable is gray."""
    if class_index >= direction_count:
        return QColor(theme.TEXT if class_index == direction_count else theme.FAINT)
    color_count = len(DIRECTION_COLORS)
    index, fraction = divmod(class_index / direction_count * color_count, 1)
    start, end = (np.array(QColor(DIRECTION_COLORS[int(stop) % color_count]).getRgbF()) for stop in (index, index + 1))
    return QColor.fromRgbF(*(start + fraction * (end - start)))


@lru_cache(maxsize=8)
def create_stroke_tiles(direction_count: int, tile_size: int) -> UInt8Array:
    """Return one tile set per entry of CONTRAST_OPACITIES, concatenated: a stroke per direction, a dot for mixed."""
    tile_sets = []
    for shade_opacity, stroke_opacity in CONTRAST_OPACITIES:
        tile_sets.append(tiles := _create_transparent_tiles(direction_count, tile_size))
        for class_index, tile in enumerate(tiles):
            image = to_qimage(tile, TILE_FORMAT)
            with QPainter(image) as painter:
                if class_index > direction_count:
                    _paint_unreliable_tile(painter, tile_size)
                else:
                    painter.fillRect(image.rect(), theme.create_color(theme.BACKGROUND, shade_opacity))
                    painter.setOpacity(stroke_opacity)
                    _paint_class_symbol(painter, class_index, direction_count, tile_size, ring_radius=tile_size / 14)
    return np.concatenate(tile_sets)


@lru_cache(maxsize=32)
def create_vote_tiles(tile_size: int) -> UInt8Array:
    """Return a transparent tile, followed by VOTE_LEVEL_COUNT amber tiles of increasing opacity."""
    tiles = np.zeros((VOTE_LEVEL_COUNT + 1, tile_size, tile_size, 4), np.uint8)
    for level, tile in enumerate(tiles[1:], start=1):
        image, strength = to_qimage(tile, TILE_FORMAT), level / VOTE_LEVEL_COUNT
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.create_color(POSITIVE_COLOR, 0.55 + 0.45 * strength), max(1, tile_size / 14)))
            painter.setBrush(theme.create_color(POSITIVE_COLOR, 0.15 + 0.7 * strength))
            inset = max(1, tile_size / 10)
            painter.drawRoundedRect(QRectF(image.rect()).adjusted(inset, inset, -inset, -inset), inset, inset)
    return tiles


@lru_cache(maxsize=16)
def create_class_tiles(direction_count: int, tile_size: int, isolated_class: int | None = None) -> UInt8Array:
    """Return tinted tiles with a stroke for each direction, a ring for mixed and a dot for unreliable.

    With `isolated_class`, the tiles of all other classes are only dimmed.
    """
    tiles = _create_transparent_tiles(direction_count, tile_size)
    gap = int(tile_size >= 10)
    for class_index, tile in enumerate(tiles):
        image, color = to_qimage(tile, TILE_FORMAT), get_class_color(class_index, direction_count)
        is_unreliable = class_index > direction_count
        with QPainter(image) as painter:
            if isolated_class not in (None, class_index):
                painter.fillRect(image.rect(), theme.create_color(theme.BACKGROUND, 0.7))
            elif is_unreliable and isolated_class is None:
                _paint_unreliable_tile(painter, tile_size)
            else:
                tint = theme.create_color(color.name(), 0.7 if tile_size < 5 or is_unreliable else 0.22)
                painter.fillRect(image.rect(), theme.create_color(theme.BACKGROUND, 0.3))
                painter.fillRect(image.rect().adjusted(0, 0, -gap, -gap), tint)
                if not is_unreliable:
                    _paint_class_symbol(painter, class_index, direction_count, tile_size, ring_radius=tile_size / 5)
    return tiles


def create_outline_tiles(direction_count: int, tile_size: int) -> UInt8Array:
    """Return tiles with a black border for each reliable class, as in Fig. 7 of the QCEB paper."""
    tiles = _create_transparent_tiles(direction_count, tile_size)
    tiles[:-1, [0, -1], :, 3] = tiles[:-1, :, [0, -1], 3] = 190
    return tiles


def assemble_tiles(tiles: UInt8Array, indices: np.ndarray) -> UInt8Array:
    """Return the (rows * tile_size, columns * tile_size, 4) image whose cells are `tiles[indices[row, column]]`."""
    row_count, column_count = indices.shape
    packed_pixels = tiles.view(np.uint32)[..., 0].transpose(1, 0, 2)
    grid = np.ascontiguousarray(packed_pixels.take(indices, axis=1).transpose(1, 0, 2, 3))
    return grid.view(np.uint8).reshape(row_count * tiles.shape[1], column_count * tiles.shape[2], 4)


def _create_transparent_tiles(direction_count: int, tile_size: int) -> UInt8Array:
    return np.zeros((direction_count + 2, tile_size, tile_size, 4), np.uint8)


def _paint_unreliable_tile(painter: QPainter, tile_size: int) -> None:
    painter.fillRect(0, 0, tile_size, tile_size, theme.create_color(theme.BACKGROUND, UNRELIABLE_SHADE_OPACITY))
    if tile_size >= 10:
        painter.fillRect(QRectF(tile_size / 2 - 1, tile_size / 2 - 1, 2, 2), theme.FAINT)


def _paint_class_symbol(
    painter: QPainter, class_index: int, direction_count: int, tile_size: int, ring_radius: float
) -> None:
    """Paint a stroke parallel to the edge for a directional class, or a ring for the mixed class."""
    center, color = QPointF(tile_size / 2, tile_size / 2), get_class_color(class_index, direction_count)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color, max(1.0, tile_size / 9), c=Qt.PenCapStyle.RoundCap))
    if class_index == direction_count:
        painter.drawEllipse(center, ring_radius, ring_radius)
    else:
        # D is normal to the edge. Qt measures angles counterclockwise, and the image's y axis points down.
        offset = QLineF.fromPolar(0.34 * tile_size, 90 - (class_index + 0.5) * 180 / direction_count).p2()
        painter.drawLine(center - offset, center + offset)
