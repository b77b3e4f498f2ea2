"""Painting of a frame's blocks, with those that voted for each face."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QRegion

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.block_tiles import CONTRAST_OPACITIES
from eigenblock.app.rendering.blocks import (
    get_cells_rect,
    get_overview_level,
    paint_blocks,
    paint_votes,
    rasterize_votes,
)
from eigenblock.app.rendering.viewport import Viewport
lazy from eigenblock.core.faces.geometry import compute_eye_distance
lazy from eigenblock.core.faces.peak import Peak
lazy from eigenblock.core.results import Face, FrameResult

MAX_SIZE_RATIO = 1.6  # between the eye distances of a face and of its peak


def find_face_peak(result: FrameResult, face: Face) -> Peak | None:
    """Return the peak that `face` was detected from or, if it is tracked, the highest one of its position and size."""
    if face.peak or not result.detection:
        return face.peak
    scale, box = result.frame.scale, QRectF(*face.box)
    eye_distance = compute_eye_distance(face.landmarks) / scale
    for peak in result.detection.peaks:
        has_similar_size = 1 / MAX_SIZE_RATIO < peak.eye_distance / eye_distance < MAX_SIZE_RATIO
        if has_similar_size and box.contains(peak.x * scale, peak.y * scale):
            return peak
    return None


def paint_detected_blocks(painter: QPainter, result: FrameResult, viewport: Viewport) -> None:
    """Paint each face's votes at its own pyramid level, and the blocks of one overview level everywhere else."""
    if not ((detection := result.detection) and len(detection.blocks.pyramid)):
        return
    blocks, background = detection.blocks, QRegion(viewport.rect.toRect())
    for face in result.faces:
        if (peak := find_face_peak(result, face)) and len((votes := detection.get_contributing_blocks(peak)).weights):
            row, column, weights = rasterize_votes(votes)
            face_rect = get_cells_rect(blocks, peak.level, viewport, row, column, weights.shape).toRect()
            painter.fillRect(face_rect, theme.create_color(theme.BACKGROUND, CONTRAST_OPACITIES[-1][0]))
            paint_votes(painter, blocks, peak.level, viewport, votes)
            background -= face_rect
    painter.save()
    painter.setClipRegion(background, Qt.ClipOperation.IntersectClip)
    paint_blocks(painter, blocks, get_overview_level(blocks), viewport)
    painter.restore()
