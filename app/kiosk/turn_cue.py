"""The animated head that demonstrates the movement of a liveness prompt."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from eigenblock.app.rendering import theme
from eigenblock.core.kiosk.screens import TurnCue

PERIOD_SECONDS = 1.6
# In screen coordinates. The visitor faces the screen, so their left is its left, whether or not the video is mirrored.
VECTORS_BY_CUE = {
    TurnCue.SIDE_TO_SIDE: (QPointF(-1, 0), QPointF(1, 0)),
    TurnCue.CENTER: (),
    TurnCue.LEFT: (QPointF(-1, 0),),
    TurnCue.RIGHT: (QPointF(1, 0),),
    TurnCue.UP: (QPointF(0, -1),),
    TurnCue.DOWN: (QPointF(0, 1),),
}


def paint_turn_cue(painter: QPainter, area: QRectF, em: float, cue: TurnCue, seconds: float) -> None:
    """Paint the animation's frame for the time `seconds`, at the bottom of `area`."""
    vectors = VECTORS_BY_CUE[cue]
    cycle, phase = divmod(seconds * max(len(vectors), 1) / PERIOD_SECONDS, 1)
    active_vector = vectors[int(cycle) % len(vectors)] if vectors else QPointF()
    offset = active_vector * math.sin(math.pi * phase)
    painter.save()
    painter.translate(area.center().x(), area.bottom() - 3.9 * em)
    painter.scale(em, em)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.create_color(theme.BACKGROUND, 0.88))
    painter.drawEllipse(QPointF(), 3.3, 3.3)
    _paint_head(painter, offset)
    for vector in vectors:
        is_active = vector == active_vector
        painter.setPen(_create_pen(theme.ACCENT if is_active else theme.MUTED, 0.26))
        tip, normal = vector * 2.6 + (offset * 0.3 if is_active else QPointF()), QPointF(vector.y(), vector.x())
        painter.drawPolyline([tip - (vector + normal) * 0.5, tip, tip - (vector - normal) * 0.5])
    painter.restore()


def _paint_head(painter: QPainter, offset: QPointF) -> None:
    """The features move with `offset`, and the nose, being nearest, moves farthest."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(_create_pen(theme.TEXT, 0.16))
    painter.drawEllipse(offset * 0.1, 1.4, 1.7)
    center, half_width = offset * 0.6, 0.52 - 0.14 * abs(offset.x())
    painter.drawLine(center + QPointF(0, -0.15), offset * 0.85 + QPointF(0, 0.3))
    painter.drawArc(QRectF(center.x() - half_width, offset.y() * 0.5 + 0.3, 2 * half_width, 0.6), -20 * 16, -140 * 16)
    for side in (-1, 1):
        painter.drawEllipse(center + QPointF(side * half_width, -0.4), 0.08, 0.08)


def _create_pen(color: str, width: float) -> QPen:
    return QPen(theme.create_color(color), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
