"""Box layouts and window sizing."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from eigenblock.app.rendering.theme import GAP

STRETCH = None
type LayoutItem = QWidget | QLayout | None
WINDOW_DECORATION_SIZE = QSize(16, 40)  # an estimate: the actual size is unknown until the window is shown


def create_row(*items: LayoutItem, spacing: int = GAP, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QHBoxLayout(), items, spacing, margin)


def create_column(*items: LayoutItem, spacing: int = GAP, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QVBoxLayout(), items, spacing, margin)


def resize_within_screen(window: QWidget, size: QSize) -> None:
    window.resize(size.boundedTo(window.screen().availableSize() - WINDOW_DECORATION_SIZE))


def _populate_layout(layout: QBoxLayout, items: tuple[LayoutItem, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
