"""The strip above the visitor pages: the logo, the clock and the language button, or the countdown."""

from PySide6.QtCore import QDate, QLocale, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from eigenblock.app.kiosk.accessibility import Announcer
from eigenblock.app.kiosk.translation import NAME_BY_LANGUAGE, SOURCE_LANGUAGE, translate_text
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import create_row
from eigenblock.core.kiosk.clock import Clock
from eigenblock.core.kiosk.text import Text

CLOCK_INTERVAL_MS = 1000


class LanguageButton(QPushButton):
    """Shows the current language, in that language."""


class LogoView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pixmap = QPixmap()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def set_logo(self, png: bytes | None) -> None:
        self.pixmap = QPixmap()
        if png:
            self.pixmap.loadFromData(png)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.pixmap.isNull():
            size: QSize = self.pixmap.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            target = QRectF(0, (self.height() - size.height()) / 2, size.width(), size.height())
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawPixmap(target, self.pixmap, QRectF(self.pixmap.rect()))


class VisitorHeader(QWidget):
    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.logo_view, self.clock_label, self.countdown_label = LogoView(), create_label(), create_label(wrap=True)
        self.language_button = LanguageButton(autoDefault=True)
        self.language_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clock_label.setObjectName("clock")
        self.countdown_label.setObjectName("countdown")
        self.countdown_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.countdown_label.hide()
        layout = create_row(self.logo_view, self.countdown_label, self.clock_label, self.language_button, spacing=16)
        layout.setContentsMargins(20, 10, 20, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._clock, self._language, self._announcer = clock, SOURCE_LANGUAGE, Announcer(self)
        self._clock_timer = QTimer(self, interval=CLOCK_INTERVAL_MS)
        self._clock_timer.timeout.connect(self._update_clock)
        self._clock_timer.start()

    def show_language(self, language: str) -> None:
        self._language, name = language, NAME_BY_LANGUAGE[language]
        self.language_button.setText(f"{name}  \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}")
        self.language_button.setAccessibleName(translate_text(Text("Change language: {language}", language=name)))
        self.logo_view.setAccessibleName(translate_text(Text("Logo")))
        self._update_clock()

    def show_countdown(self, seconds: int | None) -> None:
        """Show the time until the prompt is cancelled, instead of the logo and the clock. None hides it."""
        is_shown, was_shown = seconds is not None, not self.countdown_label.isHidden()
        if is_shown:
            text = translate_text(Text("This closes in {count} s. Touch the screen to go on.", count=seconds))
            self.countdown_label.setText(text)
            self._announcer.announce_message("" if was_shown else text)  # once, and not each second
        self.countdown_label.setVisible(is_shown)
        self.logo_view.setVisible(not is_shown)
        self.clock_label.setVisible(not is_shown)

    def _update_clock(self) -> None:
        now = self._clock.now()
        date = QLocale(self._language).toString(QDate(now.year, now.month, now.day), "ddd d MMM")
        self.clock_label.setText(f"{date}   {now:%H:%M}")
