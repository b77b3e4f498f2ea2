"""Dims results that are out of date."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from eigenblock.app.rendering import theme
from eigenblock.app.widgets.containers import Card
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import create_column

SHOW_DELAY_MS = 150  # a faster update would only make the overlay flicker
DIM_OPACITY = 0.7


class BusyOverlay(QWidget):
    """Covers `target` with a translucent layer, a message and a progress bar."""

    def __init__(self, target: QWidget) -> None:
        super().__init__(target)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.label, self.progress_bar = create_label(role="title"), QProgressBar(maximum=0)
        card = Card(self.label, self.progress_bar)
        layout = create_column(card)
        layout.setAlignment(card, Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout)
        self._timer = QTimer(self, interval=SHOW_DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self.raise_)
        self._timer.timeout.connect(self.show)
        target.installEventFilter(self)
        self.hide()

    def show_progress(self, message: str, completed_count: int = 0, total_count: int = 0) -> None:
        """The bar is indeterminate if `total_count` is 0."""
        self.label.setText(message)
        self.progress_bar.setMaximum(total_count)
        self.progress_bar.setValue(completed_count)
        if not self._timer.isActive():
            self._timer.start()

    def hide_progress(self) -> None:
        self._timer.stop()
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.create_color(theme.BACKGROUND, DIM_OPACITY))
