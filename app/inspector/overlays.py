"""Draws pyramid levels, heatmaps and votes. Every `viewport` is that of `Frame.gray`."""

import numpy as np
from PySide6.QtCore import QRectF

from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.rendering.blocks import get_cells_rect, get_level_rect
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.qceb.blocks import BlockFeatures
from eigenblock.core.qceb.detection import Heatmap, Votes

MAX_SMOOTH_ZOOM = 1.5  # above it, pixels are drawn as squares


def create_zoomed_viewport(shape: tuple[int, int], area: QRectF, x: float, y: float, span_pixels: float) -> Viewport:
    """Return the viewport that centers the image's (x, y) in `area`, with `span_pixels` filling its height."""
    zoom = area.height() / span_pixels
    left, top = area.center().x() - (x + 0.5) * zoom, area.center().y() - (y + 0.5) * zoom
    return Viewport(shape, QRectF(left, top, shape[1] * zoom, shape[0] * zoom))


def draw_level_image(
    painter: FigurePainter, blocks: BlockFeatures, level: int, viewport: Viewport, opacity: float = 1.0
) -> None:
    image = blocks.pyramid.get_level(level)
    height, width = image.shape
    area = get_level_rect(blocks, level, viewport, 0, 0, width, height)
    painter.draw_image(area, image, smooth=area.width() < MAX_SMOOTH_ZOOM * width, opacity=opacity)


def draw_heatmap(painter: FigurePainter, heatmap: Heatmap, viewport: Viewport, colors: UInt8Array) -> None:
    """Draw `colors`, one BGR pixel per cell of `heatmap`, clipped to the image."""
    with painter.clip_to(viewport.rect):
        painter.draw_image(_get_heatmap_rect(heatmap, viewport, 0, 0, heatmap.values.shape), colors)


def draw_contributing_blocks(
    painter: FigurePainter, blocks: BlockFeatures, level: int, viewport: Viewport, votes: Votes
) -> None:
    """Tint each block of `level` by the weight of its vote."""
    if len(votes.weights):
        row, column, weights = _rasterize_votes(votes)
        painter.draw_signed_grid(get_cells_rect(blocks, level, viewport, row, column, weights.shape), weights)


def draw_vote_targets(painter: FigurePainter, heatmap: Heatmap, viewport: Viewport, votes: Votes) -> None:
    """Tint each cell of `heatmap` by the weight of the vote that it receives."""
    if len(votes.weights):
        row, column, weights = _rasterize_votes(votes)
        painter.draw_signed_grid(_get_heatmap_rect(heatmap, viewport, row, column, weights.shape), weights)


def _get_heatmap_rect(heatmap: Heatmap, viewport: Viewport, row: int, column: int, shape: tuple[int, ...]) -> QRectF:
    x, y = heatmap.x + (column - 0.5) * heatmap.spacing, heatmap.y + (row - 0.5) * heatmap.spacing
    return viewport.map_box(x, y, shape[1] * heatmap.spacing, shape[0] * heatmap.spacing)


def _rasterize_votes(votes: Votes) -> tuple[int, int, Float32Array]:
    """Return the first row and column of the votes' bounding box, and their weights as a dense grid."""
    row, column = int(votes.rows.min()), int(votes.columns.min())
    weights = np.zeros((votes.rows.max() - row + 1, votes.columns.max() - column + 1), np.float32)
    weights[votes.rows - row, votes.columns - column] = votes.weights
    return row, column, weights
