"""Painting primitives shared by the camera preview and the image card."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from eigenblock.app.rendering import theme
from eigenblock.core.kiosk.screens import Severity

CORNER_RADIUS_EM = 1.2
COLOR_BY_SEVERITY = {Severity.INFO: theme.MUTED, Severity.SUCCESS: theme.ACCENT, Severity.WARNING: theme.WARNING}
# Polylines of (x, y) points inside the unit circle.
ICON_BY_SEVERITY = {
    Severity.INFO: (((0, -0.1), (0, 0.45)), ((0, -0.43), (0, -0.42))),
    Severity.SUCCESS: (((-0.42, 0.03), (-0.12, 0.33), (0.44, -0.3)),),
    Severity.WARNING: (((0, -0.45), (0, 0.1)), ((0, 0.42), (0, 0.43))),
}


def paint_severity_icon(painter: QPainter, center: QPointF, radius: float, severity: Severity) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.create_color(COLOR_BY_SEVERITY[severity]))
    painter.drawEllipse(center, radius, radius)
    color = theme.create_color(theme.BACKGROUND)
    painter.setPen(QPen(color, 0.18 * radius, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    for polyline in ICON_BY_SEVERITY[severity]:
        painter.drawPolyline(QPolygonF([center + QPointF(x, y) * radius for x, y in polyline]))


def mask_corners(painter: QPainter, widget: QWidget) -> None:
    """Round the corners of `widget` by filling them with the background color."""
    area, radius = QRectF(widget.rect()), CORNER_RADIUS_EM * widget.font().pixelSize()
    corners = QPainterPath()
    corners.addRect(area)
    corners.addRoundedRect(area, radius, radius)
    painter.fillPath(corners, theme.create_color(theme.BACKGROUND))
