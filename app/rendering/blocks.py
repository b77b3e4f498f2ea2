"""The block renderer of all windows: one tile per block of a pyramid level.

A viewport may map the analyzed image or the source image, since they differ only in scale. Blocks may overlap, so each
is drawn as its cell: the square of one block step at its center.
"""

import math
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QRegion

from eigenblock.app.rendering import block_tiles, theme
from eigenblock.app.rendering.images import to_qimage
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import Float32Array, UInt8Array
lazy from eigenblock.core.qceb.blocks import BlockFeatures
lazy from eigenblock.core.qceb.detection import Votes

OVERVIEW_COLUMN_COUNT = 50

# Device pixels.
MIN_TILE_SIZE = 4  # of strokes and outlines; a class tint is visible at any size
MAX_STROKE_TILE_SIZE = 32
MAX_TILE_SIZE = 96


class BlockStyle(Enum):
    STROKES = auto()  # all blocks, faded by contrast
    CLASSES = auto()  # all blocks, tinted by class
    OUTLINES = auto()  # reliable blocks only, as in Fig. 7 of the QCEB paper


def paint_blocks(
    painter: QPainter,
    blocks: BlockFeatures,
    level: int,
    viewport: Viewport,
    style: BlockStyle = BlockStyle.STROKES,
    visible_rect: QRectF | None = None,
    isolated_class: int | None = None,
) -> None:
    """Paint the blocks of pyramid `level`. `isolated_class` applies to `BlockStyle.CLASSES`.

    Only blocks inside `visible_rect` (painter coordinates) are assembled, so the cost does not grow with the zoom.
    """
    cell = _get_cells_box(blocks, level, viewport, 0, 0, (1, 1))
    region = viewport.transform.inverted()[0].mapRect(viewport.rect if visible_rect is None else visible_rect)
    region.translate(-cell.topLeft())
    row, column = (max(0, int(edge / cell.width())) for edge in (region.top(), region.left()))
    end_row, end_column = (max(0, math.ceil(edge / cell.width())) for edge in (region.bottom(), region.right()))
    block_level, cells = blocks.get_level(level), np.s_[row:end_row, column:end_column]
    indices, rules = block_level.classes[cells].astype(np.intp), blocks.settings.rules
    if not indices.size:
        return
    if style is BlockStyle.STROKES:
        contrast = block_level.energy[cells] / blocks.settings.size
        indices = indices + rules.class_count * np.searchsorted(block_tiles.CONTRAST_EDGES, contrast)
    tiles = _create_tiles(style, rules.direction_count, _get_cell_size(painter, cell, viewport), isolated_class)
    box = _get_cells_box(blocks, level, viewport, row, column, indices.shape)
    _paint_tiles(painter, viewport, box, block_tiles.assemble_tiles(tiles, indices))
    if style is BlockStyle.STROKES:  # the border has no blocks, and would stand out unshaded
        shade = theme.create_color(theme.BACKGROUND, block_tiles.UNRELIABLE_SHADE_OPACITY)
        border = QRegion(viewport.rect.toRect()) - QRegion(viewport.transform.mapRect(box).toRect())
        painter.save()
        painter.setClipRegion(border, Qt.ClipOperation.IntersectClip)
        painter.fillRect(viewport.rect, shade)
        painter.restore()


def paint_votes(painter: QPainter, blocks: BlockFeatures, level: int, viewport: Viewport, votes: Votes) -> None:
    """Fill each block of `level` that has a positive vote, with an opacity that increases with its weight."""
    if not (votes.weights > 0).any():
        return
    row, column, weights = rasterize_votes(votes)
    indices = np.ceil(block_tiles.VOTE_LEVEL_COUNT * (np.maximum(weights, 0) / weights.max())).astype(np.uint8)
    cell_size = _get_cell_size(painter, _get_cells_box(blocks, level, viewport, 0, 0, (1, 1)), viewport)
    tiles = block_tiles.create_vote_tiles(min(max(cell_size, MIN_TILE_SIZE), MAX_TILE_SIZE))
    box = _get_cells_box(blocks, level, viewport, row, column, indices.shape)
    _paint_tiles(painter, viewport, box, block_tiles.assemble_tiles(tiles, indices))


def rasterize_votes(votes: Votes) -> tuple[int, int, Float32Array]:
    """Return the first row and column of the votes' bounding box, and their summed weights as a dense grid."""
    row, column = int(votes.rows.min()), int(votes.columns.min())
    weights = np.zeros((votes.rows.max() - row + 1, votes.columns.max() - column + 1), np.float32)
    np.add.at(weights, (votes.rows - row, votes.columns - column), votes.weights)
    return row, column, weights


def get_overview_level(blocks: BlockFeatures) -> int:
    """Return the pyramid level whose longer side is closest to OVERVIEW_COLUMN_COUNT blocks."""
    return int(np.abs(blocks.grid[:, 1:].max(axis=1) - OVERVIEW_COLUMN_COUNT).argmin())


def get_level_rect(
    blocks: BlockFeatures, level: int, viewport: Viewport, x: float, y: float, width: float, height: float
) -> QRectF:
    """Map a box, in pixels of `level` from its top-left corner, to painter coordinates."""
    return viewport.transform.mapRect(_get_level_box(blocks, level, viewport, x, y, width, height))


def get_block_rect(blocks: BlockFeatures, level: int, viewport: Viewport, row: int, column: int) -> QRectF:
    """Return the full extent of one block, in painter coordinates."""
    size, step = blocks.settings.size, blocks.settings.step
    return get_level_rect(blocks, level, viewport, column * step, row * step, size, size)


def get_cells_rect(
    blocks: BlockFeatures, level: int, viewport: Viewport, row: int, column: int, shape: tuple[int, ...]
) -> QRectF:
    """Return the extent of `shape` (rows, columns) cells from (`row`, `column`), in painter coordinates."""
    return viewport.transform.mapRect(_get_cells_box(blocks, level, viewport, row, column, shape))


def _get_level_box(
    blocks: BlockFeatures, level: int, viewport: Viewport, x: float, y: float, width: float, height: float
) -> QRectF:
    """Convert a box from pixels of `level` to the viewport's image coordinates."""
    scale = max(viewport.shape[:2]) / max(blocks.pyramid.shape) / blocks.pyramid.scales[level]
    return QRectF(x * scale - 0.5, y * scale - 0.5, width * scale, height * scale)


def _get_cells_box(
    blocks: BlockFeatures, level: int, viewport: Viewport, row: int, column: int, shape: tuple[int, ...]
) -> QRectF:
    step, inset = blocks.settings.step, (blocks.settings.size - blocks.settings.step) / 2
    x, y = column * step + inset, row * step + inset
    return _get_level_box(blocks, level, viewport, x, y, shape[1] * step, shape[0] * step)


def _get_cell_size(painter: QPainter, cell: QRectF, viewport: Viewport) -> int:
    """Return the width of `cell`, a box in the viewport's image coordinates, in device pixels."""
    return round(cell.width() * viewport.scale * painter.deviceTransform().m11())


def _paint_tiles(painter: QPainter, viewport: Viewport, box: QRectF, grid: UInt8Array) -> None:
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.setTransform(viewport.transform, combine=True)
    painter.drawImage(box, to_qimage(grid, block_tiles.TILE_FORMAT))
    painter.restore()


def _create_tiles(style: BlockStyle, direction_count: int, cell_size: int, isolated_class: int | None) -> UInt8Array:
    tile_size = min(max(cell_size, 1 if style is BlockStyle.CLASSES else MIN_TILE_SIZE), MAX_TILE_SIZE)
    match style:
        case BlockStyle.STROKES:
            return block_tiles.create_stroke_tiles(direction_count, min(tile_size, MAX_STROKE_TILE_SIZE))
        case BlockStyle.CLASSES:
            return block_tiles.create_class_tiles(direction_count, tile_size, isolated_class)
        case BlockStyle.OUTLINES:
            return block_tiles.create_outline_tiles(direction_count, tile_size)
