"""A horizontal slider that jumps to the clicked position."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle

HANDLE_WIDTH = 14  # must match theme.qss


class Slider(QSlider):
    """A click does not take the keyboard focus, so the window's arrow keys keep stepping through frames."""

    def __init__(self, accessible_name: str, maximum: int = 0) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(accessible_name)
        self.setMaximum(maximum)
        self.setPageStep(1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = round(event.position().x() - HANDLE_WIDTH / 2)
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), position, self.width() - HANDLE_WIDTH))
        super().mousePressEvent(event)
