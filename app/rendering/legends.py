"""The legends of the blocks and of A(m,n). Each is one row, aligned to the right edge of its area."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from eigenblock.app.rendering import block_tiles, theme
from eigenblock.app.rendering.heatmap import OPAQUE_COLORS
from eigenblock.app.rendering.images import to_qimage
from eigenblock.core.common.array_types import UInt8Array

# Logical pixels, before scaling.
LEGEND_HEIGHT = 28
SWATCH_SIZE = 16
COLORBAR_WIDTH = 110
PADDING = 9

SWATCH_RESOLUTION = 32
SWATCH_GRAY_LEVEL = 150  # stands for the image under a tile

type _Item = str | tuple[UInt8Array, int]  # a text, or a BGRA image and its width


def paint_block_legend(painter: QPainter, area: QRectF, scale: float = 1) -> None:
    items = [item for label, swatch in _create_block_swatches().items() for item in ((swatch, SWATCH_SIZE), label)]
    _paint_items(painter, area, items, scale)


def paint_heatmap_legend(painter: QPainter, area: QRectF, value_range: tuple[float, float], scale: float = 1) -> None:
    minimum, maximum = (f"{value:.3g}" for value in value_range)
    _paint_items(painter, area, [minimum, (OPAQUE_COLORS[None], COLORBAR_WIDTH), maximum], scale)


@lru_cache(maxsize=1)
def _create_block_swatches() -> dict[str, UInt8Array]:
    """Return the renderer's own tiles over gray, by label."""
    direction_count, direction = 9, 6
    strokes = block_tiles.create_stroke_tiles(direction_count, SWATCH_RESOLUTION)
    strokes = strokes.reshape(-1, direction_count + 2, *strokes.shape[1:])
    tiles = {
        "voted": block_tiles.create_vote_tiles(SWATCH_RESOLUTION)[-1],
        "edge": strokes[-1, direction],
        "weak": strokes[1, direction],
        "unreliable": strokes[0, -1],
    }
    gray = (SWATCH_GRAY_LEVEL,) * 3 + (255,)
    return {label: (tile + (1 - tile[..., 3:] / 255) * gray).astype(np.uint8) for label, tile in tiles.items()}


def _paint_items(painter: QPainter, area: QRectF, items: Sequence[_Item], scale: float) -> None:
    font, padding = theme.create_font(theme.FONT_SIZE * scale), PADDING * scale
    metrics = QFontMetricsF(font)
    # An image is closer to the text after it than to the text before it.
    widths = [metrics.horizontalAdvance(item) if isinstance(item, str) else item[1] * scale for item in items]
    gaps = [padding if isinstance(item, str) else padding / 2 for item in items]
    x = area.right() - sum(widths) - sum(gaps)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.create_color(theme.SURFACE))
    painter.drawRoundedRect(area.adjusted(x - padding - area.left(), 0, 0, 0), padding, padding)
    painter.setFont(font)
    painter.setPen(theme.create_color(theme.TEXT))
    for item, width, gap in zip(items, widths, gaps, strict=True):
        if isinstance(item, str):
            painter.drawText(QRectF(x, area.top(), width + 1, area.height()), Qt.AlignmentFlag.AlignVCenter, item)
        else:
            rect = QRectF(x, area.center().y() - SWATCH_SIZE * scale / 2, width, SWATCH_SIZE * scale)
            painter.drawImage(rect, to_qimage(item[0]))
        x += width + gap
    painter.restore()
