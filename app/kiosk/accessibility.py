"""Announcements to screen readers."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


class Announcer:
    """Announces each change of one message through Qt's accessibility interface."""

    def __init__(self, widget: QWidget) -> None:
        self._widget, self._message = widget, ""

    def announce_message(self, message: str, force: bool = False) -> None:
        """Announce `message` unless it is empty, or repeats the previous one and `force` is false."""
        if message and (force or message != self._message):
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._widget, message))
        self._message = message
