"""The progress of a long job that ends with its page."""

import threading

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.core.errors import EigenblockError


class JobCancelledError(EigenblockError):
    """The job's page was closed. The message is empty, so nothing is displayed."""


class ProgressLabel(QLabel):
    """Postpones the idle lock while the job advances. Once it is hidden, `report_progress` raises."""

    def __init__(self, context: ConsoleContext, activity: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "muted")
        self._context, self._activity = context, activity
        self._is_cancelled = threading.Event()

    def report_progress(self, completed_count: int, total_count: int) -> None:
        """Thread-safe."""
        if self._is_cancelled.is_set():
            raise JobCancelledError
        self._context.worker.call_in_gui_thread(self._show_progress, completed_count, total_count)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a spontaneous event comes from minimizing the window
            self._is_cancelled.set()

    def _show_progress(self, completed_count: int, total_count: int) -> None:
        self.setText(f"{self._activity}: {completed_count:,} of {total_count:,}")
        self._context.activity_reported.emit()
