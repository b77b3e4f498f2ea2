"""The console's inline prompts and status messages. They replace dialogs, which a full-screen kiosk cannot use."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from eigenblock.app.kiosk.operator.controls import PREFERS_DIGITS_PROPERTY
from eigenblock.app.widgets.containers import Banner, Card
from eigenblock.app.widgets.controls import create_button, create_label, set_button_text, set_role
from eigenblock.app.widgets.layouts import create_column, create_row

MESSAGE_DISPLAY_MS = 6000
MAX_CHOICE_COUNT = 3


class PromptBar(QWidget):
    """Visible during a prompt. Its messages appear in `banner`, which the console lays over the current page."""

    text_prompt_toggled = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.banner, self.input_field = Banner(), QLineEdit()
        self.banner.setObjectName("console_message")
        self.question_label = create_label(wrap=True)
        self._callbacks: list[Callable[[], object]] = []  # one per visible choice button
        self._choice_buttons = [create_button("", partial(self._select_choice, i)) for i in range(MAX_CHOICE_COUNT)]
        self.input_field.returnPressed.connect(partial(self._select_choice, 0))
        self._cancel_button = create_button("Cancel", self.dismiss_prompt)
        button_row = create_row(self.input_field, *self._choice_buttons, self._cancel_button)
        self.setLayout(create_column(Card(self.question_label, button_row)))
        self._message_timer = QTimer(self, singleShot=True, interval=MESSAGE_DISPLAY_MS)
        self._message_timer.timeout.connect(self._clear_message)
        self.dismiss_prompt()

    def show_prompt(
        self, question: str, button_text: str, on_submit: Callable[[str], object], is_secret: bool = False
    ) -> None:
        """Prompt for text until `show_info` or `dismiss_prompt` is called. A secret consists of masked digits."""
        self._show_card(question, {button_text: lambda: on_submit(self.input_field.text())}, "primary")
        self.input_field.setEchoMode(QLineEdit.EchoMode.Password if is_secret else QLineEdit.EchoMode.Normal)
        self.input_field.setProperty(PREFERS_DIGITS_PROPERTY, is_secret)
        self.input_field.setAccessibleName(question)
        self.input_field.show()
        self.input_field.setFocus()
        self.text_prompt_toggled.emit(True)

    def show_choices(self, question: str, callbacks: Mapping[str, Callable[[], object]], role: str = "") -> None:
        """Offer a button for each key of `callbacks`. Selecting one dismisses the prompt."""
        self.dismiss_prompt()
        self.input_field.hide()
        self._show_card(question, callbacks, role)
        self._cancel_button.setFocus()

    def show_info(self, text: str) -> None:
        self.dismiss_prompt()
        self._show_message(text, "info")

    def show_result(self, text: str) -> None:
        """Like `show_info`, for a background job: it leaves a prompt that was opened meanwhile."""
        self._show_message(text, "info")

    def show_error(self, text: str) -> None:
        if text:  # a cancelled job has no message
            self._show_message(text, "error")

    def dismiss_prompt(self) -> None:
        self._callbacks = []
        self.input_field.setText("")
        self.input_field.clearFocus()  # otherwise the focus moves to the next field, and the keyboard stays visible
        self._cancel_button.clearFocus()
        self.hide()
        self.text_prompt_toggled.emit(False)
        self._clear_message()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss_prompt()
        else:
            event.ignore()

    def _show_card(self, question: str, callbacks: Mapping[str, Callable[[], object]], role: str) -> None:
        self._callbacks, texts = list(callbacks.values()), list(callbacks)
        self.question_label.setText(question)
        for index, button in enumerate(self._choice_buttons):
            set_button_text(button, texts[index] if index < len(texts) else "")
            set_role(button, role)
            button.setVisible(index < len(texts))
        self.input_field.setText("")
        self._clear_message()
        self.show()
        self._announce_text(question)

    def _select_choice(self, index: int) -> None:
        callbacks = self._callbacks
        if self.input_field.isHidden():
            self.dismiss_prompt()
        if callbacks:
            callbacks[index]()

    def _show_message(self, text: str, role: str) -> None:
        self.banner.show_message(text, role)
        self._message_timer.start()
        self._announce_text(text)

    def _clear_message(self) -> None:
        self.banner.show_message("")

    def _announce_text(self, text: str) -> None:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
