"""A row of mutually exclusive buttons."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton

from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.layouts import create_row


class SegmentedControl(QFrame):
    """`labels` maps each value to its button's text, and `value` is the initial selection."""

    value_changed = Signal(str)

    def __init__(self, labels: Mapping[str, str], value: str) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.buttons = {key: create_button(text, role="segment") for key, text in labels.items()}
        group = QButtonGroup(self)
        for button in self.buttons.values():
            button.setCheckable(True)
            group.addButton(button)
        self.buttons[value].setChecked(True)
        group.buttonToggled.connect(self._handle_toggle)
        self.setLayout(create_row(*self.buttons.values(), spacing=2, margin=2))

    @property
    def value(self) -> str:
        return next(key for key, button in self.buttons.items() if button.isChecked())

    def show_value(self, value: str) -> None:
        """Select the button of `value`, if there is one, without emitting `value_changed`."""
        if value in self.buttons:
            with QSignalBlocker(self):
                self.buttons[value].setChecked(True)

    def _handle_toggle(self, _: QPushButton, is_checked: bool) -> None:
        if is_checked:
            self.value_changed.emit(self.value)
