"""The widget that displays a frame with its overlays, or a message when there is no frame."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.images import paint_image
from eigenblock.app.rendering.overlays import FACE_LAYERS, Layer, paint_overlays
from eigenblock.app.rendering.viewport import Viewport
lazy from eigenblock.core.results import Face, FrameResult


class FrameView(QWidget):
    """A change to `mirrored` or `cover` takes effect with the next frame."""

    face_clicked = Signal(object, object)  # the displayed FrameResult, and one of its faces

    def __init__(self, layers: Layer = FACE_LAYERS, cover: bool = False) -> None:
        super().__init__()
        self.layers, self.cover, self.mirrored = layers, cover, False
        self.result: FrameResult | None = None
        self.message = ""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)

    def show_result(self, result: FrameResult) -> None:
        self.result, self.message = result, ""
        self.update()

    def show_message(self, message: str) -> None:
        """Replace the frame and its overlays with `message`."""
        self.result, self.message = None, message
        self.update()

    def set_layers(self, layers: Layer) -> None:
        self.layers = layers
        self.update()

    @property
    def viewport(self) -> Viewport | None:
        if self.result is None:
            return None
        return Viewport.fit_to_area(QRectF(self.rect()), self.result.frame.picture.shape, self.mirrored, self.cover)

    def find_face_at(self, point: QPointF) -> Face | None:
        """Return the narrowest face whose box contains `point`, given in widget coordinates."""
        if not (self.result and (viewport := self.viewport)):
            return None
        return next((face for face in reversed(self.result.faces) if viewport.map_box(*face.box).contains(point)), None)

    def paint_frame(self, painter: QPainter, result: FrameResult, viewport: Viewport) -> None:
        paint_image(painter, result.frame.picture, viewport)
        paint_overlays(painter, result, viewport, self.layers)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_foreground(painter, viewport)

    def paint_foreground(self, painter: QPainter, viewport: Viewport) -> None:
        """Override to paint above the frame and its overlays."""

    def sizeHint(self) -> QSize:
        return QSize(640, 480)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if face := self.find_face_at(event.position()):
            self.face_clicked.emit(self.result, face)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.result and (viewport := self.viewport):
                painter.setClipRegion(event.region().subtracted(viewport.rect.toRect()))
                painter.fillRect(self.rect(), theme.BACKGROUND)
                painter.setClipping(False)
                self.paint_frame(painter, self.result, viewport)
            else:
                self._paint_message(painter)

    def _paint_message(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), theme.BACKGROUND)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.create_color(theme.SURFACE))
        painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
        painter.setPen(theme.create_color(theme.MUTED))
        painter.setFont(theme.create_font(max(14, min(self.width(), self.height()) / 36)))
        inset = self.width() // 8
        text_rect = self.rect().adjusted(inset, 0, -inset, 0)
        painter.drawText(text_rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
