"""The live window's frame, with the enrollment highlight, the tour's overlay and the loading status."""

from collections.abc import Callable

from PySide6.QtCore import QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent, QPen

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.app.widgets.frame_view import FrameView
lazy from eigenblock.core.results import FrameResult

EXPORT_SIDE_RANGE = 960, 1920  # pixels along the longer side; the minimum keeps the labels legible
RING_RADIUS = 0.95  # relative to the height of the face's box
STATUS_FONT_SIZE = 15


class LiveView(FrameView):
    def __init__(self) -> None:
        super().__init__()
        self.paint_tour_overlay: Callable[[QPainter, Viewport], None] | None = None
        self.highlighted_track: int | None = None
        self.loading_status = ""
        self._progress_fraction = 0.0

    def highlight_track(self, track: int | None, progress_fraction: float = 1.0) -> None:
        """Dim everything but the face of `track`, and draw `progress_fraction` of a ring around it."""
        self.highlighted_track, self._progress_fraction = track, progress_fraction
        self.update()

    def show_loading_status(self, message: str) -> None:
        """Display `message` over the video, or nothing if it is empty."""
        self.loading_status = " ".join(message.split())
        self.update()

    def render_image(self) -> QImage | None:
        """Return the annotated frame at its source resolution, limited to EXPORT_SIDE_RANGE, or None without one."""
        if not self.result:
            return None
        height, width = shape = self.result.frame.picture.shape[:2]
        side = min(max(width, height, EXPORT_SIDE_RANGE[0]), EXPORT_SIDE_RANGE[1])
        size = QSize(width, height).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        image = QImage(size, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self.paint_frame(painter, self.result, Viewport(shape, QRectF(image.rect()), self.mirrored))
        return image

    def paint_foreground(self, painter: QPainter, viewport: Viewport) -> None:
        painter.setClipRect(viewport.rect)
        if self.paint_tour_overlay:
            self.paint_tour_overlay(painter, viewport)
        if self.result:
            self._paint_highlight(painter, self.result, viewport)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.loading_status:
            with QPainter(self) as painter:
                self._paint_loading_status(painter, self.viewport.rect if self.viewport else QRectF(self.rect()))

    def _paint_highlight(self, painter: QPainter, result: FrameResult, viewport: Viewport) -> None:
        if not (face := next((face for face in result.faces if face.track == self.highlighted_track), None)):
            return
        box = viewport.map_box(*face.box)
        radius = RING_RADIUS * box.height()
        ring = QRectF(box.center(), box.center()).adjusted(-radius, -radius, radius, radius)
        surroundings = QPainterPath()
        surroundings.addRect(viewport.rect)
        surroundings.addEllipse(ring)
        painter.fillPath(surroundings, theme.create_color(theme.BACKGROUND, 0.62))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        line_width = max(4.0, radius / 22)
        painter.setPen(QPen(theme.create_color(theme.TEXT, 0.45), line_width))
        painter.drawEllipse(ring)
        painter.setPen(QPen(theme.create_color(theme.ACCENT), line_width, c=Qt.PenCapStyle.RoundCap))
        painter.drawArc(ring, 90 * 16, -round(360 * 16 * self._progress_fraction))  # in sixteenths of a degree

    def _paint_loading_status(self, painter: QPainter, bounds: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.create_font(STATUS_FONT_SIZE))
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        area = bounds - QMarginsF(2 * theme.MARGIN, 0, 2 * theme.MARGIN, theme.MARGIN + theme.GAP)
        padding = QMarginsF(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)
        painter.setPen(theme.create_color(theme.LINE))
        painter.setBrush(theme.create_color(theme.SURFACE))
        painter.drawRoundedRect(painter.boundingRect(area, flags, self.loading_status) + padding, 16, 16)
        painter.setPen(theme.create_color(theme.TEXT))
        painter.drawText(area, flags, self.loading_status)
