"""Themed labels and buttons that display their text literally."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QWidget


def set_role(widget: QWidget, role: str) -> None:
    """Select the widget's style among the roles in theme.qss."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if wrap:
        label.setMinimumWidth(1)  # otherwise a long word, such as a path, widens the window
    label.setProperty("role", role)
    return label


def create_button(text: str, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    button = QPushButton(autoDefault=False)
    set_button_text(button, text)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def set_button_text(button: QPushButton, text: str) -> None:
    button.setText(text.replace("&", "&&"))  # a single & marks a mnemonic
