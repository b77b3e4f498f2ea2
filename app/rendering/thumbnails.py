"""Face thumbnails with rounded corners."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QIcon, QImage, QPainter, QPixmap, QTransform

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.images import to_qimage
lazy from eigenblock.core.faces.crop import FaceCrop
lazy from eigenblock.core.faces.geometry import compute_bounding_box

DEVICE_PIXEL_RATIO = 2  # for high-DPI screens
REGION_SCALE = 1.15  # side of the displayed region, relative to the face's height


def render_thumbnail(crop: FaceCrop | None, size: int) -> QImage:
    """Return a square of `size` logical pixels centered on the face, or a placeholder for None. Thread-safe."""
    image = QImage(DEVICE_PIXEL_RATIO * size, DEVICE_PIXEL_RATIO * size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_create_face_brush(crop, image.width()) if crop else theme.create_color(theme.RAISED))
        painter.drawRoundedRect(image.rect(), image.width() / 6, image.width() / 6)
    image.setDevicePixelRatio(DEVICE_PIXEL_RATIO)
    return image


def to_qicon(image: QImage) -> QIcon:
    icon = QIcon(QPixmap(image))
    icon.addPixmap(QPixmap(image), QIcon.Mode.Selected)  # otherwise Qt tints a selected icon
    return icon


def _create_face_brush(crop: FaceCrop, output_size: int) -> QBrush:
    image, face_box = to_qimage(crop.image).copy(), QRectF(*compute_bounding_box(crop.landmarks))
    region_size = max(1.0, min(REGION_SCALE * face_box.height(), image.width(), image.height()))
    left = max(0.0, min(face_box.center().x() - region_size / 2, image.width() - region_size))
    top = max(0.0, min(face_box.center().y() - region_size / 2, image.height() - region_size))
    brush, scale = QBrush(image), output_size / region_size
    brush.setTransform(QTransform.fromScale(scale, scale).translate(-left, -top))
    return brush
