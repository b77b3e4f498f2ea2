"""The mapping between an image's pixels and the paint device."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QTransform


@dataclass(frozen=True)
class Viewport:
    """Maps an image of `shape` (height, width) onto `rect`. The center of the top-left pixel is (0, 0)."""

    shape: tuple[int, ...]
    rect: QRectF
    mirrored: bool = False

    @classmethod
    def fit_to_area(cls, area: QRectF, shape: tuple[int, ...], mirrored: bool = False, cover: bool = False) -> Self:
        """Center the image in `area` at the largest scale that fits, or with `cover` the smallest that fills it."""
        mode = Qt.AspectRatioMode.KeepAspectRatioByExpanding if cover else Qt.AspectRatioMode.KeepAspectRatio
        rect = QRectF(QPointF(), QSizeF(shape[1], shape[0]).scaled(area.size(), mode))
        rect.moveCenter(area.center())
        return cls(shape[:2], QRectF(rect.toRect()), mirrored)

    @property
    def scale(self) -> float:
        """Logical pixels per image pixel."""
        return self.rect.width() / self.shape[1]

    @cached_property
    def transform(self) -> QTransform:
        """From image coordinates to painter coordinates."""
        scale_x, scale_y = -self.scale if self.mirrored else self.scale, self.rect.height() / self.shape[0]
        origin_x = self.rect.right() if self.mirrored else self.rect.left()
        return QTransform(scale_x, 0, 0, scale_y, origin_x + scale_x / 2, self.rect.top() + scale_y / 2)

    def map_point(self, x: float, y: float) -> QPointF:
        return self.transform.map(QPointF(x, y))

    def map_box(self, x: float, y: float, width: float, height: float) -> QRectF:
        return self.transform.mapRect(QRectF(x, y, width, height))

    def map_to_image(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)
