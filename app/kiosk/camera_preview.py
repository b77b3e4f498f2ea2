"""The visitor's view of the camera."""

import time

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen

from eigenblock.app.kiosk.painting import mask_corners, paint_severity_icon
from eigenblock.app.kiosk.turn_cue import paint_turn_cue
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.overlays import Layer
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.app.widgets.frame_view import FrameView
from eigenblock.core.kiosk.screens import Severity, TurnCue
from eigenblock.core.results import Face

SMOOTHING_FACTOR = 0.35  # the fraction of the distance to its target that the outline moves per frame


class CameraPreview(FrameView):
    """Shows frames with an elliptical outline, which is centered or follows `visitor_face`. It shows no names."""

    def __init__(self) -> None:
        super().__init__(Layer(0), cover=True)
        self.visitor_face: Face | None = None
        self.progress: float | None = None
        self.rebuild_percent: int | None = None
        self.severity = Severity.INFO
        self.cue: TurnCue | None = None
        self._outline = QRectF()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.result:
            super().paintEvent(event)
            return
        em, area = self.font().pixelSize(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, theme.SURFACE)
            painter.setPen(theme.create_color(theme.MUTED))
            painter.setFont(theme.create_font(1.1 * em))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area.adjusted(2 * em, 0, -2 * em, 0), flags, self.message)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            mask_corners(painter, self)

    def paint_foreground(self, painter: QPainter, viewport: Viewport) -> None:
        em = self.font().pixelSize()
        if self.rebuild_percent is not None:  # no outline, which would suggest that the face is being identified
            self._paint_rebuild_progress(painter, self.rebuild_percent, em)
            mask_corners(painter, self)
            return
        outline = self._update_outline(viewport)
        if self.progress is not None:
            surround = QPainterPath()
            surround.addRect(QRectF(self.rect()))
            surround.addEllipse(outline)
            painter.fillPath(surround, theme.create_color(theme.BACKGROUND, 0.6))
        has_face, is_success = self.visitor_face is not None, self.severity is Severity.SUCCESS
        color = theme.create_color(theme.ACCENT if is_success and has_face else theme.TEXT, 0.95 if has_face else 0.55)
        pen = QPen(color, 0.22 * em, c=Qt.PenCapStyle.RoundCap)
        pen.setStyle(Qt.PenStyle.SolidLine if has_face else Qt.PenStyle.DotLine)
        painter.setPen(pen)
        painter.drawEllipse(outline)
        if self.progress:
            _paint_progress_arc(painter, outline, self.progress, theme.ACCENT, em)
        if self.cue:
            paint_turn_cue(painter, QRectF(self.rect()), em, self.cue, time.monotonic())
        if is_success:
            icon_center = QPointF(self.width() - 3 * em, self.height() - 3 * em)  # in a corner, clear of the face
            paint_severity_icon(painter, icon_center, 2.1 * em, self.severity)
        mask_corners(painter, self)

    def _paint_rebuild_progress(self, painter: QPainter, percent: int, em: int) -> None:
        area, ring = QRectF(self.rect()), QRectF(0, 0, 10 * em, 10 * em)
        ring.moveCenter(area.center())
        painter.fillRect(area, theme.SURFACE)
        _paint_progress_arc(painter, ring, 1, theme.LINE, em)
        _paint_progress_arc(painter, ring, percent / 100, theme.ACCENT, em)
        painter.setPen(theme.create_color(theme.TEXT))
        painter.setFont(theme.create_font(2.2 * em, True))
        painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, f"{percent}%")

    def _update_outline(self, viewport: Viewport) -> QRectF:
        if self.visitor_face:
            box = viewport.map_box(*self.visitor_face.box)
            center, height = box.center() - QPointF(0, 0.08 * box.height()), 1.55 * box.height()
        else:
            center, height = QRectF(self.rect()).center(), 0.62 * min(self.height(), 1.3 * self.width())
        if not self._outline.isEmpty():
            center = self._outline.center() + (center - self._outline.center()) * SMOOTHING_FACTOR
            height = self._outline.height() + (height - self._outline.height()) * SMOOTHING_FACTOR
        self._outline.setSize(QSizeF(0.78 * height, height))
        self._outline.moveCenter(center)
        return self._outline


def _paint_progress_arc(painter: QPainter, bounds: QRectF, fraction: float, color: str, em: int) -> None:
    painter.setPen(QPen(theme.create_color(color), 0.55 * em, c=Qt.PenCapStyle.RoundCap))
    painter.drawArc(bounds, 90 * 16, round(-360 * 16 * fraction))  # angles in 1/16 degree
