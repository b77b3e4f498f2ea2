"""The drawing primitives of the inspector's figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from eigenblock.app.inspector.layout import CAPTION_HEIGHT, HEADING_HEIGHT, SPACING
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.block_tiles import TILE_FORMAT
from eigenblock.app.rendering.colormaps import NEGATIVE_COLOR, POSITIVE_COLOR
from eigenblock.app.rendering.images import to_qimage
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import UInt8Array

type Color = QColor | str

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft
ALIGN_CENTER = Qt.AlignmentFlag.AlignHCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight
_SINGLE_LINE_FLAGS = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextSingleLine.value
_get_font = lru_cache(theme.create_font)


class FigurePainter:
    """Wraps a QPainter. Text is always plain, and is collected in `texts` for screen readers."""

    def __init__(self, qpainter: QPainter) -> None:
        self.qpainter = qpainter
        self.texts: list[str] = []
        qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def draw_text(
        self,
        area: QRectF,
        text: str,
        color: Color = theme.TEXT,
        font_size: int = theme.FONT_SIZE,
        alignment: Qt.AlignmentFlag = ALIGN_LEFT,
        bold: bool = False,
    ) -> None:
        """Draw one line, centered vertically in `area` and elided to its width."""
        self.texts.append(text)
        self.qpainter.setFont(_get_font(font_size, bold))
        self.qpainter.setPen(color)
        elided_text = _elide_text(text, font_size, bold, area.width())
        self.qpainter.drawText(area, alignment.value | _SINGLE_LINE_FLAGS, elided_text)

    def draw_caption(
        self, area: QRectF, text: str, alignment: Qt.AlignmentFlag = ALIGN_LEFT, color: Color = theme.MUTED
    ) -> None:
        self.draw_text(area, text, color, alignment=alignment)

    def draw_paragraph(
        self, area: QRectF, text: str, color: Color = theme.MUTED, font_size: int = theme.FONT_SIZE
    ) -> None:
        self.texts.append(text)
        self.qpainter.setFont(_get_font(font_size, False))
        self.qpainter.setPen(color)
        self.qpainter.drawText(area, Qt.TextFlag.TextWordWrap.value, text)

    def measure_paragraph(self, text: str, width: float, font_size: int = theme.FONT_SIZE) -> float:
        """Return the height that `draw_paragraph` needs."""
        metrics = QFontMetricsF(_get_font(font_size, False))
        return metrics.boundingRect(QRectF(0, 0, width, 0), Qt.TextFlag.TextWordWrap.value, text).height()

    def label_figure(self, area: QRectF, heading: str, caption: str | None = None) -> QRectF:
        """Draw `heading` at the top of `area` and `caption` at its bottom. Return the rectangle between them."""
        body = area.adjusted(0, HEADING_HEIGHT, 0, 0 if caption is None else -CAPTION_HEIGHT)
        self.draw_text(QRectF(area.topLeft(), body.topRight()), heading, bold=True)
        if caption:
            caption_area = QRectF(body.bottomLeft(), area.bottomRight())
            self.draw_caption(caption_area.adjusted(-SPACING / 2, 0, SPACING / 2, 0), caption, ALIGN_CENTER)
        return body

    def draw_image(self, area: QRectF, image: UInt8Array, smooth: bool = False, opacity: float = 1.0) -> None:
        """Stretch a gray, BGR or premultiplied BGRA image over `area`."""
        qimage = to_qimage(image, TILE_FORMAT if image.shape[2:] == (4,) else None)
        if not qimage.hasAlphaChannel():
            qimage = qimage.convertedTo(QImage.Format.Format_RGB32)  # Qt scales 32-bit formats several times faster
        self.qpainter.save()
        self.qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.qpainter.setOpacity(opacity)
        self.qpainter.drawImage(area, qimage)
        self.qpainter.restore()

    def draw_fitted_image(
        self, area: QRectF, image: UInt8Array, smooth: bool = False, opacity: float = 1.0
    ) -> Viewport:
        """Draw `image` as large as fits in `area` at its own aspect ratio, and return its viewport."""
        viewport = Viewport.fit_to_area(area, image.shape)
        self.draw_image(viewport.rect, image, smooth, opacity)
        return viewport

    def draw_signed_grid(self, area: QRectF, values: np.ndarray, max_opacity: float = 0.9) -> None:
        """Tint the cells of a (rows, columns) grid by sign, with an opacity proportional to sqrt(|value|)."""
        opacity = max_opacity * np.sqrt(np.abs(values) / (np.abs(values).max() or 1))
        colors = map(QColor, (NEGATIVE_COLOR, POSITIVE_COLOR))
        bgra = np.array([(color.blue(), color.green(), color.red(), 255) for color in colors], np.float32)
        self.draw_image(area, (bgra[(values > 0).astype(np.uint8)] * opacity[..., None]).astype(np.uint8))

    def fill_rect(self, area: QRectF, color: Color, corner_radius: float = 0) -> None:
        self.qpainter.setPen(Qt.PenStyle.NoPen)
        self.qpainter.setBrush(QColor(color))
        self.qpainter.drawRoundedRect(area, corner_radius, corner_radius)

    def draw_card_background(self, area: QRectF) -> None:
        """Fill `area` as a rounded card. Only the corners are antialiased, since a large antialiased fill is slow."""
        radius = theme.RADIUS
        self.qpainter.fillRect(area.toRect(), theme.SURFACE)
        for x in area.left(), area.right() - radius:
            for y in area.top(), area.bottom() - radius:
                self.qpainter.fillRect(QRectF(x, y, radius, radius), theme.BACKGROUND)
                center = QPointF(x if x > area.left() else x + radius, y if y > area.top() else y + radius)
                self.draw_circle(center, radius, theme.SURFACE)

    def draw_bars(self, areas: Sequence[QRectF], color: Color) -> None:
        self.qpainter.setPen(Qt.PenStyle.NoPen)
        self.qpainter.setBrush(QColor(color))
        self.qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.qpainter.drawRects(areas)
        self.qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def draw_outline(self, area: QRectF, color: Color, line_width: float = 1.5) -> None:
        self.qpainter.setPen(QPen(QColor(color), line_width, j=Qt.PenJoinStyle.MiterJoin))
        self.qpainter.setBrush(Qt.BrushStyle.NoBrush)
        self.qpainter.drawRect(area)

    def draw_highlight(self, area: QRectF, color: Color = "white") -> None:
        """Outline `area` over a dark border, which is visible on any image."""
        self.draw_outline(area, theme.BACKGROUND, 5)
        self.draw_outline(area, color, 2.5)

    def draw_line(self, line: QLineF, color: Color = theme.LINE, line_width: float = 1) -> None:
        self.qpainter.setPen(QPen(QColor(color), line_width, c=Qt.PenCapStyle.FlatCap))
        self.qpainter.drawLine(line)

    def draw_horizontal_line(self, area: QRectF, y: float, color: Color = theme.LINE, line_width: float = 1) -> None:
        self.draw_line(QLineF(area.left(), y, area.right(), y), color, line_width)

    def draw_vertical_line(self, area: QRectF, x: float, color: Color = theme.LINE, line_width: float = 1) -> None:
        self.draw_line(QLineF(x, area.top(), x, area.bottom()), color, line_width)

    def draw_circle(self, center: QPointF, radius: float, color: Color, line_width: float = 0) -> None:
        """Draw a ring, or a filled disk if `line_width` is 0."""
        self.qpainter.setPen(QPen(QColor(color), line_width) if line_width else Qt.PenStyle.NoPen)
        self.qpainter.setBrush(Qt.BrushStyle.NoBrush if line_width else QColor(color))
        self.qpainter.drawEllipse(center, radius, radius)

    @contextmanager
    def clip_to(self, area: QRectF) -> Iterator[None]:
        self.qpainter.save()
        self.qpainter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        try:
            yield
        finally:
            self.qpainter.restore()


@lru_cache(maxsize=1024)
def _elide_text(text: str, font_size: int, bold: bool, width: float) -> str:
    return QFontMetricsF(_get_font(font_size, bold)).elidedText(text, Qt.TextElideMode.ElideRight, width)
