"""What each step of the tour paints on the frame. Every `viewport` maps `Frame.picture`."""

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.live.tour.state import TourState
from eigenblock.app.rendering import blocks, colormaps, theme
from eigenblock.app.rendering.heatmap import paint_peaks
from eigenblock.app.rendering.overlays import FACE_LAYERS, Layer, paint_overlays
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.qceb.dct import compute_inverse_dct

VOTE_LINE_COUNT = 16


def paint_grid(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    features, (row_count, column_count) = state.detection.blocks, state.block_level.classes.shape
    area = blocks.get_cells_rect(features, state.level, viewport, 0, 0, (row_count, column_count))
    xs = np.linspace(area.left(), area.right(), column_count + 1).round() - 0.5
    ys = np.linspace(area.top(), area.bottom(), row_count + 1).round() - 0.5
    painter.setPen(theme.create_color(theme.BACKGROUND, 0.55))
    painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in xs])
    painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in ys])
    FigurePainter(painter).draw_highlight(blocks.get_block_rect(features, state.level, viewport, *state.example_block))


def paint_classes(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    blocks.paint_blocks(painter, state.detection.blocks, state.level, viewport)


def paint_reconstruction(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    """Replace each reliable block with what its local feature vector retains, at normalized contrast."""
    features, level = state.detection.blocks, state.block_level
    eigenblocks, size, step = features.eigenblocks, features.settings.size, features.settings.step
    is_reliable = level.classes != features.settings.rules.unreliable_class
    classes = np.where(is_reliable, level.classes, 0)
    coefficients = eigenblocks.means[classes] + np.einsum("frc,rcfk->rck", level.features, eigenblocks.vectors[classes])
    cell = slice((size - step) // 2, (size + step) // 2)  # of an overlapping block
    tiles = colormaps.normalize_about_gray(compute_inverse_dct(coefficients, size))[..., cell, cell]
    tiles[~is_reliable] = 0
    image = tiles.transpose(0, 2, 1, 3).reshape(len(tiles) * step, -1)
    painter.fillRect(viewport.rect, "black")
    area = blocks.get_cells_rect(features, state.level, viewport, 0, 0, classes.shape)
    FigurePainter(painter).draw_image(area, image[:, ::-1] if viewport.mirrored else image)


def paint_face_votes(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    paint_overlays(painter, state.result, viewport, Layer.BLOCKS)


def paint_vote_lines(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    """Paint the votes for the followed face, with a line from each of the strongest to their peak."""
    if not (peak := state.peak):
        return
    features, votes = state.detection.blocks, state.detection.get_contributing_blocks(peak)
    blocks.paint_votes(painter, features, peak.level, viewport, votes)
    figure, scale = FigurePainter(painter), state.result.frame.scale
    center = viewport.map_point(peak.x * scale, peak.y * scale)
    for index in np.argsort(-votes.weights)[: min(VOTE_LINE_COUNT, np.count_nonzero(votes.weights > 0))]:
        cell = blocks.get_cells_rect(features, peak.level, viewport, votes.rows[index], votes.columns[index], (1, 1))
        figure.draw_line(QLineF(cell.center(), center), theme.create_color(theme.TEXT, 0.85), 1.5)
    figure.draw_circle(center, 9, theme.BACKGROUND)
    figure.draw_circle(center, 7, theme.ACCENT)


def paint_accumulation(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    paint_overlays(painter, state.result, viewport, Layer.HEATMAP)
    paint_peaks(painter, state.result, viewport)


def paint_landmarks(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    if face := state.face:
        figure, points = FigurePainter(painter), [viewport.map_point(x, y) for x, y in face.landmarks.tolist()]
        radius = max(2.0, viewport.map_box(*face.box).width() / 45)
        figure.draw_line(QLineF(*points[:2]), theme.ACCENT, radius * 0.8)
        for point in points:
            figure.draw_circle(point, radius + 1, theme.BACKGROUND)
            figure.draw_circle(point, radius, theme.ACCENT)


def paint_names(painter: QPainter, state: TourState, viewport: Viewport) -> None:
    paint_overlays(painter, state.result, viewport, FACE_LAYERS)
