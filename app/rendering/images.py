"""Conversion of arrays to QImage, and painting and saving of images."""

import os
from pathlib import Path
from typing import cast

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPainter

# A window opens before OpenCV is loaded, which the first frame does.
lazy import cv2

from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.atomic_file import open_private_file
from eigenblock.core.errors import EigenblockError
lazy from eigenblock.core.frames import halve_image

JPEG_QUALITY, MAX_JPEG_SIDE = 90, 65_500
FORMAT_BY_CHANNEL_COUNT = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_BGR888,
    4: QImage.Format.Format_RGB32,
}


def to_qimage(image: UInt8Array, image_format: QImage.Format | None = None) -> QImage:
    """Wrap a gray, BGR or BGRA array. The result shares the array's memory: call `.copy()` if Qt retains it."""
    image = np.ascontiguousarray(image)
    height, width, channel_count = np.atleast_3d(image).shape
    image_format = image_format or FORMAT_BY_CHANNEL_COUNT[channel_count]
    return QImage(image.data, width, height, width * channel_count, image_format)


def save_qimage(image: QImage, path: Path) -> None:
    """Write `image` in the format given by the suffix of `path`, readable only by its owner."""
    data = _encode_jpeg(image, path) if path.suffix.lower() in (".jpg", ".jpeg") else _encode_with_qt(image, path)
    try:
        with open_private_file(path) as file:  # Qt cannot open a path that is not valid UTF-8
            file.write(data)
    except OSError as error:
        raise EigenblockError(f"Cannot write {path}: {error.strerror}.") from error


def _encode_jpeg(image: QImage, path: Path) -> bytes:
    """OpenCV's encoder is several times faster than Qt's, and `identify --annotate` saves every frame."""
    if max(image.width(), image.height()) > MAX_JPEG_SIDE:
        raise EigenblockError(f"Cannot write {path}: a JPEG can have at most {MAX_JPEG_SIDE:,} pixels per side.")
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    bgra = np.asarray(image.constBits()).reshape(image.height(), image.width(), 4)
    return cv2.imencode(".jpg", bgra, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()


def _encode_with_qt(image: QImage, path: Path) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, os.fsencode(path.suffix[1:].lower()))
    writer.setQuality(80)  # for PNG, a higher value only selects faster compression
    if not writer.write(image):
        raise EigenblockError(f"Cannot write {path}: {writer.errorString()}.")
    return bytes(buffer.data().data())


def paint_image(painter: QPainter, image: UInt8Array, viewport: Viewport) -> None:
    """Paint a gray or BGR array. OpenCV scales and mirrors it, which is faster than a smooth `drawImage`."""
    size = (viewport.rect.size() * painter.device().devicePixelRatioF()).toSize()
    if size.isEmpty():
        return
    while image.shape[1] > 2 * size.width() and min(image.shape[:2]) > 1:  # bilinear sampling aliases beyond 2x
        image = halve_image(image)
    bgra = cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA)
    transform = Viewport(bgra.shape, QRectF(QPointF(-0.5, -0.5), QSizeF(size)), viewport.mirrored).transform
    if not transform.isIdentity():
        matrix = np.array([[transform.m11(), 0, transform.dx()], [0, transform.m22(), transform.dy()]])
        bgra = cv2.warpAffine(bgra, matrix, (size.width(), size.height()), borderMode=cv2.BORDER_REPLICATE)
    painter.drawImage(viewport.rect, to_qimage(cast(UInt8Array, bgra)))
