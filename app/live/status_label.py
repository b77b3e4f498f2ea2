"""The status text above the frame: a permanent hint that a message replaces temporarily."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel

from eigenblock.app.widgets.controls import set_role

MESSAGE_DURATION_MS = 8000


class StatusLabel(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setMinimumWidth(1)  # otherwise a long path widens the window
        self._hint = ""
        self._expiry_timer = QTimer(self, interval=MESSAGE_DURATION_MS, singleShot=True)
        self._expiry_timer.timeout.connect(lambda: self.show_hint(self._hint))

    def show_hint(self, hint: str) -> None:
        self._hint = hint
        self._show_text(hint, "muted")

    def show_success(self, message: str) -> None:
        self._show_text(message, "success")
        self._expiry_timer.start()

    def show_error(self, message: str) -> None:
        self._show_text(message, "danger")
        self._expiry_timer.start()

    def _show_text(self, text: str, role: str) -> None:
        set_role(self, role)
        self.setText(text)
