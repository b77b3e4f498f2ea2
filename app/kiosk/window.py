"""The kiosk's window. It displays each `Screen`, and only the operator can leave full screen or close it."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QMouseEvent, QPixmapCache, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QPushButton, QStackedWidget, QWidget

from eigenblock.app.kiosk.accessibility import Announcer
from eigenblock.app.kiosk.controller import KioskController
from eigenblock.app.kiosk.header import LanguageButton, VisitorHeader
from eigenblock.app.kiosk.operator.console import OperatorConsole
from eigenblock.app.kiosk.pages import NamePage, NoticePage, SplitPage, VisitorPage
from eigenblock.app.kiosk.scaling import apply_scale_factor, compute_scale_factor
from eigenblock.app.kiosk.translation import (
    NAME_BY_LANGUAGE,
    SOURCE_LANGUAGE,
    get_default_language,
    install_language,
    translate_text,
)
from eigenblock.app.kiosk.virtual_keyboard import VirtualKey
from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.kiosk.screens import Choice, InputType, Screen, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text
from eigenblock.core.methods import DEFAULT_METHOD_SPEC, MethodSpec
from eigenblock.core.results import FrameResult
from eigenblock.core.sources import Source

ERROR_DISPLAY_MS = 8000
WATCHDOG_INTERVAL_MS = 2000
LANGUAGE_RESET_MS = 30_000  # without input, after which the welcome screen returns to the default language
INPUT_EVENT_TYPES = (QEvent.Type.MouseButtonPress, QEvent.Type.TouchBegin, QEvent.Type.KeyPress, QEvent.Type.Wheel)
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
UNLOCKED_STEPS = (Step.FIRST_PIN, Step.OPERATOR)  # no PIN exists yet, or it has been entered
OFFLINE_MESSAGE = Text("Offline. You can check in as usual. Registration is paused.")
STILL_IMAGE_CAUSE = "a still image, and a check-in needs a face that is tracked through a video"
STARTUP_SCREEN = Screen(
    Step.OUT_OF_SERVICE, Text("Starting"), Text("Getting ready\N{HORIZONTAL ELLIPSIS}"), sequence_number=-1
)


class KioskWindow(QWidget):
    def __init__(
        self,
        services: KioskServices,
        source: Source | None,
        full_screen: bool = True,
        method_spec: MethodSpec = DEFAULT_METHOD_SPEC,
    ) -> None:
        super().__init__(windowTitle="Eigenblock kiosk")
        self.current_screen = STARTUP_SCREEN
        self.console: OperatorConsole | None = None
        self.split_page, self.name_page, self.notice_page = SplitPage(), NamePage(), NoticePage()
        self._full_screen, self._is_shut_down = full_screen, False
        self._inactive_check_count = 0  # of the watchdog, consecutively
        self._page_stack, self._error_banner, self.offline_banner = QStackedWidget(), Banner(), Banner()
        for page in (self.split_page, self.name_page, self.notice_page):
            page.answered.connect(self.submit_answer)
            self._page_stack.addWidget(page)
        self.header = VisitorHeader(services.clock)
        self.header.language_button.clicked.connect(self._select_next_language)
        self._prompt_announcer, self._offline_announcer, self._error_announcer = (Announcer(self) for _ in range(3))
        self._visitor_view = QWidget()
        self._visitor_view.setLayout(
            create_column(self._error_banner, self.offline_banner, self.header, self._page_stack, spacing=0)
        )
        self._root_layout = create_column(self._visitor_view)
        self._root_layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._root_layout)
        self._error_timer = QTimer(self, singleShot=True, interval=ERROR_DISPLAY_MS)
        self._error_timer.timeout.connect(self._error_banner.hide)
        self._watchdog_timer = QTimer(self, interval=WATCHDOG_INTERVAL_MS)
        self._watchdog_timer.timeout.connect(self._restore_visibility)
        self._watchdog_timer.start()
        self.language_timer = QTimer(self, interval=LANGUAGE_RESET_MS)
        self.language_timer.timeout.connect(self._reset_language)
        self.language, self._is_offline = SOURCE_LANGUAGE, False
        self.split_page.show_screen(self.current_screen, is_new_prompt=True)
        self._set_language(get_default_language())
        camera_preview = self.split_page.camera_preview
        camera_preview.show_message(translate_text(Text("Opening the camera\N{HORIZONTAL ELLIPSIS}")))
        camera_preview.mirrored = bool(source and source.mirrored)

        self.recognition = RecognitionService(None, method_spec)
        self.controller = KioskController(services, self.recognition)
        self.controller.screen_changed.connect(self._show_screen)
        self.recognition.result_ready.connect(self._show_result)
        self.recognition.source_interrupted.connect(camera_preview.show_message)
        self.recognition.loading_status_changed.connect(self._show_loading_status)
        self.controller.error_occurred.connect(self._show_error)
        self.controller.offline_changed.connect(self._show_offline_state)
        self.controller.logo_changed.connect(self.header.logo_view.set_logo)
        self.recognition.set_source(source)
        self.resize(800, 480)
        self._enter_full_screen()

    @property
    def current_page(self) -> VisitorPage:
        if self.current_screen.step is Step.NOTICE:
            return self.notice_page
        return self.name_page if self.current_screen.input_type is InputType.NAME else self.split_page

    @property
    def _is_locked(self) -> bool:
        return self._full_screen and not self._is_shut_down and self.current_screen.step not in UNLOCKED_STEPS

    @property
    def _grabs_input(self) -> bool:
        """False while no PIN is known, or the operator would be locked out of the computer."""
        screen = self.current_screen
        return self._is_locked and (screen.step is not Step.OUT_OF_SERVICE or Choice.OPERATOR in screen.choices)

    def submit_answer(self, choice: Choice, text: str = "") -> None:
        self.controller.submit_answer(self.current_screen, choice, text)

    def shut_down(self) -> None:
        """Stop the threads. Afterwards the window closes without the PIN."""
        self._is_shut_down = True
        if self.console:
            self.console.shut_down()
        self.controller.shut_down()

    def _show_screen(self, screen: Screen) -> None:
        grabbed_input = self._grabs_input
        is_new_prompt = screen.sequence_number != self.current_screen.sequence_number
        self.current_screen = screen
        if self._grabs_input != grabbed_input:
            if self._grabs_input and self.isVisible() and not self.isActiveWindow():
                self._remap_window()  # a grab makes Qt report the window as active, even while it is covered
            self._update_input_grabs()
        if screen.step is Step.OPERATOR:
            self._open_console()
            return
        self._close_console()
        self._page_stack.setCurrentWidget(self.current_page)
        self._update_page(is_new_prompt)

    def _update_page(self, is_new_prompt: bool) -> None:
        screen = self.current_screen
        self.current_page.show_screen(screen, is_new_prompt)
        self.header.show_countdown(screen.countdown_seconds)
        texts = (screen.title, screen.error_message or screen.detail)
        self._prompt_announcer.announce_message(
            ". ".join(translate_text(text) for text in texts if text), is_new_prompt
        )

    def _set_language(self, language: str) -> None:
        self.language = language
        install_language(language)
        self.header.show_language(language)
        self._show_offline_state(self._is_offline)
        self._update_page(is_new_prompt=False)

    def _select_next_language(self) -> None:
        languages = list(NAME_BY_LANGUAGE)
        self._set_language(languages[(languages.index(self.language) + 1) % len(languages)])

    def _reset_language(self) -> None:
        if self.current_screen.step is Step.WELCOME and self.language != get_default_language():
            self._set_language(get_default_language())

    def _show_result(self, result: FrameResult) -> None:
        state_machine = self.controller.state_machine
        self.split_page.camera_preview.visitor_face = state_machine.context.presence.face if state_machine else None
        self.split_page.camera_preview.show_result(result)
        if result.frame.is_still:  # a file of a directory
            self._show_error(f"This is {STILL_IMAGE_CAUSE}.")

    def _show_loading_status(self, status: str) -> None:
        if status:
            self.split_page.heading.set_text(translate_text(self.current_screen.title), status)

    def _show_error(self, message: str) -> None:
        self._error_banner.show_message(message, "error")
        self._error_announcer.announce_message(message)
        if self.controller.state_machine:  # a start-up error stays visible
            self._error_timer.start()

    def _show_offline_state(self, is_offline: bool) -> None:
        self._is_offline, message = is_offline, translate_text(OFFLINE_MESSAGE) if is_offline else ""
        self.offline_banner.show_message(message, "warning")
        self._offline_announcer.announce_message(message)

    def _open_console(self) -> None:
        assert self.controller.state_machine
        install_language(SOURCE_LANGUAGE)  # the console is not translated, and shares the keyboard
        self.console = OperatorConsole(self.controller.state_machine.context)
        self.console.lock_requested.connect(self._lock_console)
        self.console.activity_reported.connect(self.controller.reset_idle_timer)
        # Not showNormal: the normal geometry also covers the whole screen.
        self.console.settings_form.windowed_mode_requested.connect(self.showMaximized)
        self.console.settings_form.quit_requested.connect(self.close)
        self._visitor_view.hide()
        self._root_layout.addWidget(self.console)
        self._update_scale()
        self.console.tab_bar.setFocus()

    def _close_console(self) -> None:
        if self.console:
            self.console.shut_down()
            self.console.deleteLater()
            self.console = None
            QPixmapCache.clear()  # it would retain up to 10 MB of face thumbnails
            install_language(self.language)
            self._visitor_view.show()
            self._enter_full_screen()

    def _lock_console(self) -> None:
        self.submit_answer(Choice.CANCEL)

    def _enter_full_screen(self) -> None:
        if self._full_screen and (self.isMinimized() or not self.isFullScreen()):  # both flags can be set at once
            self.setGeometry(self.screen().geometry())  # for an X server without a window manager
            self.setWindowState(Qt.WindowState.WindowFullScreen)
            self.activateWindow()

    def _update_input_grabs(self) -> None:
        """The grabs keep shortcuts such as Alt-Tab, and Alt with the mouse wheel, from the window manager."""
        self.windowHandle().setKeyboardGrabEnabled(self._grabs_input)
        self.windowHandle().setMouseGrabEnabled(self._grabs_input)

    def _restore_visibility(self) -> None:
        """Undo whatever hides or covers the window without changing its state, such as a workspace switch."""
        if self._is_locked and self.isVisible() and not self.windowHandle().isExposed():
            self._remap_window()
        if self._grabs_input and self.isVisible():
            self.raise_()
            self._inactive_check_count = 0 if self.isActiveWindow() else self._inactive_check_count + 1
            if self._inactive_check_count == 2:  # the window manager has ignored the activation request
                self._remap_window()
            if self._inactive_check_count:
                self.activateWindow()
            self._update_input_grabs()  # fails while the window manager holds a grab

    def _remap_window(self) -> None:
        """A window manager raises a newly mapped window, even if it ignores requests to raise one."""
        # On Wayland a window is also unexposed whenever the compositor idles, so remapping it would never end.
        if not QGuiApplication.platformName().startswith("wayland"):
            self.hide()
            self.show()

    def _update_scale(self) -> None:
        scale_factor = compute_scale_factor(self.size())
        apply_scale_factor(self._visitor_view, scale_factor)
        if self.console:  # smaller: the operator stands closer and needs more table rows
            apply_scale_factor(self.console, max(min(scale_factor, 1.0), 0.8 * scale_factor))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scale()

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Receives all input before the widgets do."""
        if event.type() in INPUT_EVENT_TYPES:
            self.controller.reset_idle_timer()
            self.language_timer.start()
            if self.console:
                self.console.uses_touch_input = event.type() != QEvent.Type.KeyPress
        elif event.type() == QEvent.Type.Expose and self._grabs_input:
            self._update_input_grabs()  # hiding a window releases its grab
        return self._is_repeated_input(event)

    def _is_repeated_input(self, event: QEvent) -> bool:
        """Detect an auto-repeated Enter or a double tap, which would consent, erase or approve on the next screen."""
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonDblClick:
            target = self.childAt(event.position().toPoint())
            return isinstance(target, QPushButton) and not (
                isinstance(target, VirtualKey | LanguageButton) or target.autoRepeat()
            )
        return isinstance(event, QKeyEvent) and event.key() in ENTER_KEYS and event.isAutoRepeat()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.submit_answer(Choice.CANCEL)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and self._is_locked:
            QTimer.singleShot(0, self, self._enter_full_screen)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_shut_down or not self.controller.state_machine or self.current_screen.step in UNLOCKED_STEPS:
            self.shut_down()
        else:
            event.ignore()
            self.submit_answer(Choice.OPERATOR)
