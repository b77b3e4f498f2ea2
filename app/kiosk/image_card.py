"""A card that shows a face crop or a severity icon."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from eigenblock.app.kiosk.painting import COLOR_BY_SEVERITY, mask_corners, paint_severity_icon
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.images import paint_image
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.kiosk.screens import Severity


class ImageCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image: UInt8Array | None = None
        self._severity: Severity | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_content(self, image: UInt8Array | None, severity: Severity | None = None) -> None:
        """Show `image`, or the icon of `severity` if `image` is None."""
        self.image, self._severity = image, severity
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, theme.SURFACE)
            if self.image is not None:
                paint_image(painter, self.image, Viewport.fit_to_area(area, self.image.shape, cover=True))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.image is None and self._severity:
                radius = 0.2 * min(area.width(), area.height())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.create_color(COLOR_BY_SEVERITY[self._severity], 0.08))
                for ring_scale in (1.4, 1.85):
                    painter.drawEllipse(area.center(), ring_scale * radius, ring_scale * radius)
                paint_severity_icon(painter, area.center(), radius, self._severity)
            mask_corners(painter, self)
