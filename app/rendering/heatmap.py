"""Painting of A(m,n), the maximum over all pyramid levels."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen
lazy import cv2

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.block_tiles import TILE_FORMAT
from eigenblock.app.rendering.colormaps import HEATMAP_LOOKUP_TABLE, quantize_values
from eigenblock.app.rendering.images import to_qimage
from eigenblock.app.rendering.viewport import Viewport
lazy from eigenblock.core.qceb.detection import DetectionResult
lazy from eigenblock.core.results import FrameResult

GAMMA = 1.7  # keeps weak votes dark
MAX_RESOLUTION = 640  # pixels along the longer side; Qt scales the rest
_INTENSITIES = np.linspace(0, 1, 256) ** GAMMA
# Premultiplied BGRA, (256, 4).
OPAQUE_COLORS = np.insert(HEATMAP_LOOKUP_TABLE[quantize_values(_INTENSITIES, 0, 1)], 3, 255, axis=1)
OVERLAY_COLORS = (OPAQUE_COLORS * (0.5 + 0.45 * _INTENSITIES[:, None])).astype(np.uint8)


def paint_heatmap(painter: QPainter, detection: DetectionResult, viewport: Viewport, is_overlay: bool = False) -> None:
    """Paint A(m,n) over the whole of `viewport`. With `is_overlay`, the image shows through its low values."""
    heatmap, (height, width) = detection.compute_combined_heatmap(), detection.blocks.pyramid.shape
    row_count, column_count = heatmap.values.shape
    zoom = max(1, MAX_RESOLUTION // max(row_count, column_count))
    levels: np.ndarray = cv2.resize(quantize_values(heatmap.values, *detection.value_range), None, fx=zoom, fy=zoom)
    colors = (OVERLAY_COLORS if is_overlay else OPAQUE_COLORS).view(np.uint32).take(levels)
    spacing = heatmap.spacing
    box = QRectF(heatmap.x - spacing / 2, heatmap.y - spacing / 2, column_count * spacing, row_count * spacing)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setClipRect(viewport.rect, Qt.ClipOperation.IntersectClip)
    painter.setTransform(Viewport((height, width), viewport.rect, viewport.mirrored).transform, combine=True)
    painter.drawImage(box, to_qimage(colors[..., None].view(np.uint8), TILE_FORMAT))
    painter.restore()


def paint_peaks(painter: QPainter, result: FrameResult, viewport: Viewport) -> None:
    """Paint a large ring around each face, and a small one at each peak outside the faces."""
    radius, scale = viewport.rect.width() / 110, result.frame.scale
    boxes = [viewport.map_box(*face.box) for face in result.faces]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(theme.create_color(theme.TEXT, 0.6), max(1, radius / 4)))
    for peak in result.detection.peaks if result.detection else ():
        point = viewport.map_point(peak.x * scale, peak.y * scale)
        if not any(box.contains(point) for box in boxes):
            painter.drawEllipse(point, radius, radius)
    painter.setPen(QPen(theme.create_color(theme.ACCENT), max(1.5, radius / 2)))
    for box in boxes:
        painter.drawEllipse(box.center(), box.height() / 2, box.height() / 2)
