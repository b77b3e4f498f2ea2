"""The button of a `Choice`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from eigenblock.app.kiosk.translation import translate_text
from eigenblock.core.kiosk.screens import Choice

HORIZONTAL_PADDING_EM = 0.9  # both sides together, with the border


class ChoiceButton(QPushButton):
    """Enter activates it, as well as the space bar. A label that does not fit is wrapped onto two lines."""

    def __init__(self) -> None:
        super().__init__(autoDefault=True)
        self.choice = Choice.CANCEL
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_choice(self, choice: Choice) -> None:
        self.choice = choice
        self.setAccessibleName(translate_text(choice))
        self._update_label()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_label()

    def _update_label(self) -> None:
        label, measure_width = self.accessibleName(), self.fontMetrics().horizontalAdvance
        if measure_width(label) > self.width() - HORIZONTAL_PADDING_EM * self.font().pixelSize():
            splits = [(label[:index], label[index + 1 :]) for index, char in enumerate(label) if char == " "]
            label = "\n".join(min(splits, key=lambda lines: max(map(measure_width, lines)), default=(label,)))
        self.setText(label)
