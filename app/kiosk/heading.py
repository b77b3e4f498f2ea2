"""The title and detail text of a visitor page."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from eigenblock.app.rendering import theme


class Heading(QWidget):
    """Shrinks both texts until they fit, so that no name can break the layout."""

    def __init__(self, title_size_em: float = 2.4, detail_size_em: float = 1.3) -> None:
        super().__init__()
        self.title = self.detail = ""
        self._title_color, self._detail_color = theme.TEXT, theme.MUTED
        self._font_sizes_em = title_size_em, detail_size_em
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def set_text(self, title: str, detail: str, detail_color: str = theme.MUTED, title_color: str = theme.TEXT) -> None:
        self.title, self.detail, self._detail_color, self._title_color = title, detail, detail_color, title_color
        self.setAccessibleName(f"{title}. {detail}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        em, area = self.font().pixelSize(), QRectF(self.rect())
        title_size, detail_size = (em * size for size in self._font_sizes_em)
        detail_font, detail_flags, detail_height = _fit_text(
            self.detail, detail_size, False, area.width(), 0.62 * area.height()
        )
        spacing = 0.3 * (title_size - em) * bool(self.detail)
        available_height = area.height() - detail_height - spacing
        title_font, title_flags, title_height = _fit_text(self.title, title_size, True, area.width(), available_height)
        area.setTop((available_height - title_height) / 2)
        with QPainter(self) as painter:
            painter.setFont(title_font)
            painter.setPen(theme.create_color(self._title_color))
            painter.drawText(area, title_flags, self.title)
            painter.setFont(detail_font)
            painter.setPen(theme.create_color(self._detail_color))
            painter.drawText(area.adjusted(0, title_height + spacing, 0, 0), detail_flags, self.detail)


def _fit_text(text: str, pixel_size: float, bold: bool, width: float, height: float) -> tuple[QFont, int, float]:
    """Return the font, the text flags and the text's height. Words are broken only after six reductions."""
    for step in range(12):
        font = theme.create_font(pixel_size * 0.9**step, bold)
        flags = int(Qt.TextFlag.TextWordWrap if step < 6 else Qt.TextFlag.TextWrapAnywhere)
        bounds = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, height), flags, text)
        if bounds.width() <= width and bounds.height() <= height:
            break
    return font, flags, bounds.height() if text else 0.0
