"""Painting of a FrameResult's boxes, names, eyes, blocks and heatmap, for windows and exported images."""

from enum import Flag, auto
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.detection import paint_detected_blocks
from eigenblock.app.rendering.heatmap import paint_heatmap
from eigenblock.app.rendering.images import paint_image, save_qimage
from eigenblock.app.rendering.legends import LEGEND_HEIGHT, paint_block_legend, paint_heatmap_legend
from eigenblock.app.rendering.viewport import Viewport
lazy from eigenblock.core.results import Face, FrameResult


class Layer(Flag):
    BOXES = auto()
    NAMES = auto()
    EYES = auto()
    BLOCKS = auto()
    HEATMAP = auto()


FACE_LAYERS = Layer.BOXES | Layer.NAMES | Layer.EYES
DETECTION_LAYERS = Layer.BLOCKS | Layer.HEATMAP  # painted only if the result has a detection
MAX_NAME_WIDTH_EM = 18


def paint_overlays(painter: QPainter, result: FrameResult, viewport: Viewport, layers: Layer = FACE_LAYERS) -> None:
    """Paint `layers` of `result`. `viewport` maps `result.frame.picture`."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(viewport.rect, Qt.ClipOperation.IntersectClip)
    # Line widths and fonts scale with the image, so they are legible on a thumbnail and on a 48-megapixel photo.
    max_scale = max(1.0, max(viewport.rect.width(), viewport.rect.height()) / 900)
    if Layer.BLOCKS in layers:
        paint_detected_blocks(painter, result, viewport)
    if Layer.HEATMAP in layers and result.detection:
        paint_heatmap(painter, result.detection, viewport, is_overlay=True)
    _paint_legends(painter, result, viewport.rect, layers, max_scale)
    for face in reversed(result.faces):
        box = viewport.map_box(*face.box)
        scale = min(max_scale, max(0.85, box.width() / 90))
        color = theme.ACCENT if face.decision.person else theme.WARNING
        if Layer.BOXES in layers:
            _paint_box(painter, box, color, scale)
        if Layer.EYES in layers:
            _paint_eyes(painter, face, box, viewport, color, scale)
        if Layer.NAMES in layers:
            _paint_name(painter, face.label, box, viewport.rect, color, scale)
    painter.restore()


def render_annotated_image(result: FrameResult, layers: Layer = FACE_LAYERS) -> QImage:
    """Return the frame at its source resolution, with overlays. Requires a prior call to `start_qt`."""
    height, width = result.frame.picture.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    viewport = Viewport((height, width), QRectF(image.rect()))
    with QPainter(image) as painter:
        paint_image(painter, result.frame.picture, viewport)
        paint_overlays(painter, result, viewport, layers)
    return image


def save_annotated_image(result: FrameResult, path: Path, layers: Layer = FACE_LAYERS) -> None:
    """Write the annotated frame in the format given by the suffix of `path`. Thread-safe."""
    save_qimage(render_annotated_image(result, layers), path)


def _paint_legends(painter: QPainter, result: FrameResult, bounds: QRectF, layers: Layer, scale: float) -> None:
    """Stack the legends of the detection layers in the top right corner of `bounds`."""
    if not result.detection:
        return
    margin = theme.GAP * scale
    area = QRectF(bounds.left(), bounds.top() + margin, bounds.width() - margin, LEGEND_HEIGHT * scale)
    if Layer.BLOCKS in layers:
        paint_block_legend(painter, area, scale)
        area.translate(0, area.height() + margin / 2)
    if Layer.HEATMAP in layers:
        paint_heatmap_legend(painter, area, result.detection.value_range, scale)


def _paint_box(painter: QPainter, box: QRectF, color: str, scale: float) -> None:
    """Paint four rounded corners, with a dark outline for contrast on a white background."""
    length = box.width() / 5
    path = QPainterPath()
    for corner, offset_x, offset_y in (
        (box.topLeft(), length, length),
        (box.topRight(), -length, length),
        (box.bottomLeft(), length, -length),
        (box.bottomRight(), -length, -length),
    ):
        horizontal, vertical = QPointF(offset_x, 0), QPointF(0, offset_y)
        path.moveTo(corner + horizontal)
        path.lineTo(corner + horizontal * 0.4)
        path.quadTo(corner, corner + vertical * 0.4)
        path.lineTo(corner + vertical)
    for pen_color, width in ((theme.create_color(theme.BACKGROUND, 0.45), 4.5), (theme.create_color(color), 2.5)):
        painter.strokePath(path, QPen(pen_color, width * scale, c=Qt.PenCapStyle.RoundCap))


def _paint_eyes(painter: QPainter, face: Face, box: QRectF, viewport: Viewport, color: str, scale: float) -> None:
    radius = max(2.0, box.width() / 22)
    painter.setPen(QPen(theme.create_color(color), 1.4 * scale))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y in face.eyes.tolist():
        painter.drawEllipse(viewport.map_point(x, y), radius, radius)


def _paint_name(painter: QPainter, text: str, box: QRectF, bounds: QRectF, color: str, scale: float) -> None:
    bounds = bounds.adjusted(scale, scale, -scale, -scale)
    label = _render_name(text, color, round(scale, 1), int(bounds.width()), painter.deviceTransform().m11())
    rect = QRectF(QPointF(0, box.bottom() + 6 * scale), label.deviceIndependentSize())
    rect.moveLeft(max(bounds.left(), min(box.center().x() - rect.width() / 2, bounds.right() - rect.width())))
    rect.moveBottom(min(rect.bottom(), bounds.bottom()))
    painter.drawImage(rect.topLeft().toPoint(), label)


@lru_cache(maxsize=16)
def _render_name(text: str, color: str, scale: float, max_width: int, pixel_ratio: float) -> QImage:
    """Return a label of at most `max_width` logical pixels. Cached, because it is the slowest overlay to paint."""
    font = theme.create_font(max(theme.FONT_SIZE, 14 * scale), bold=True)
    metrics, padding = QFontMetricsF(font), 10 * scale
    max_text_width = min(MAX_NAME_WIDTH_EM * font.pixelSize(), max_width - 2 * padding)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, max_text_width)
    size = QSizeF(metrics.horizontalAdvance(text) + 2 * padding, 26 * scale)
    label = QImage((size * pixel_ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    label.setDevicePixelRatio(pixel_ratio)
    label.fill(Qt.GlobalColor.transparent)
    rect = QRectF(QPointF(), label.deviceIndependentSize()).adjusted(scale / 2, scale / 2, -scale / 2, -scale / 2)
    with QPainter(label) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.create_color(theme.BACKGROUND, 0.6), scale))  # separates overlapping labels
        painter.setBrush(theme.create_color(color))
        painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
        painter.setFont(font)
        painter.setPen(theme.create_color(theme.BACKGROUND))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
    return label
