"""The three visitor pages, which between them display every `Screen`."""

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QScroller,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from eigenblock.app.kiosk.camera_preview import CameraPreview
from eigenblock.app.kiosk.choice_button import ChoiceButton
from eigenblock.app.kiosk.heading import Heading
from eigenblock.app.kiosk.image_card import ImageCard
from eigenblock.app.kiosk.scaling import is_portrait, set_orientation
from eigenblock.app.kiosk.translation import translate_text
from eigenblock.app.kiosk.virtual_keyboard import NumericKeypad, VirtualKeyboard
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.controls import set_role
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.common.text import MAX_NAME_LENGTH
from eigenblock.core.kiosk.passcodes import MAX_DIGITS
from eigenblock.core.kiosk.screens import Choice, InputType, Screen, Severity, Step
from eigenblock.core.kiosk.text import Text

PAGE_MARGIN = 20
MAX_CHOICE_COUNT = 4
MAIN_CHOICE_COUNT = 2  # the other buttons share a row
ROLE_BY_CHOICE = {
    **dict.fromkeys((Choice.REGISTER, Choice.AGREE, Choice.SAVE, Choice.KEEP, Choice.DONE, Choice.RETRY), "primary"),
    **dict.fromkeys((Choice.CLAIM, Choice.MY_RECORD, Choice.USE_PASSCODE), "primary"),
    **dict.fromkeys((Choice.FORGET_ME, Choice.OPERATOR), "quiet"),
    Choice.ERASE: "danger",
}


class InputField(QLineEdit):
    """Clears its text on submission, so that the next visitor cannot recover it."""

    submitted = Signal(object, str)  # Choice.NEXT, and the text

    def __init__(self) -> None:
        super().__init__(maxLength=MAX_NAME_LENGTH)
        self.setObjectName("input_field")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.returnPressed.connect(self.submit_text)

    def submit_text(self) -> None:
        if text := self.text():
            self.setText("")  # unlike `clear`, this also empties the undo history
            self.submitted.emit(Choice.NEXT, text)


class VisitorPage(QWidget):
    """Base class of the pages: a heading and the choice buttons, which each subclass lays out."""

    answered = Signal(object, str)  # the Choice, and the entered text

    def __init__(self, heading: Heading) -> None:
        super().__init__()
        self.heading = heading
        self.buttons = [ChoiceButton() for _ in range(MAX_CHOICE_COUNT)]
        for button in self.buttons:
            button.clicked.connect(self._emit_choice)

    def show_screen(self, screen: Screen, is_new_prompt: bool) -> None:
        """Display `screen`. `is_new_prompt` is false if it only updates the text or progress of the previous one."""
        needs_attention = screen.step is Step.WELCOME and screen.severity is Severity.WARNING
        detail_color = theme.DANGER if screen.error_message else theme.TEXT if needs_attention else theme.MUTED
        title, detail = translate_text(screen.title), translate_text(screen.error_message or screen.detail)
        self.heading.set_text(title, detail, detail_color, theme.WARNING if needs_attention else theme.TEXT)
        if is_new_prompt:
            self._set_choices([choice for choice in screen.choices if choice is not Choice.NEXT])  # NEXT is a key
        for button in self.buttons:
            button.set_choice(button.choice)  # the language may have changed

    def _set_choices(self, choices: list[Choice]) -> None:
        for button in self.buttons:
            button.setDown(False)  # a press in progress was meant for the previous screen's choice
        # Two quiet choices stay side by side, even if only one main choice precedes them.
        quiet_count = sum(ROLE_BY_CHOICE.get(choice) == "quiet" for choice in choices)
        skips_main_button = quiet_count == len(choices) - 1 == MAX_CHOICE_COUNT - MAIN_CHOICE_COUNT
        buttons = [self.buttons[0], *self.buttons[MAIN_CHOICE_COUNT:]] if skips_main_button else self.buttons
        for button in self.buttons:
            if button not in buttons[: len(choices)]:
                button.hide()
        for button, choice in zip(buttons, choices, strict=False):
            button.set_choice(choice)
            role = ROLE_BY_CHOICE.get(choice, "")
            set_role(button, "" if role == "primary" and choice is not choices[0] else role)
            button.show()
        self.buttons[0].setFocus()

    def _emit_choice(self) -> None:
        self.answered.emit(next(button.choice for button in self.buttons if button is self.sender()), "")


class SplitPage(VisitorPage):
    """The camera preview, an image or the keypad, beside the heading and the choices."""

    def __init__(self) -> None:
        super().__init__(Heading())
        self.camera_preview, self.image_card, self.input_field = CameraPreview(), ImageCard(), InputField()
        self.input_field.setEchoMode(QLineEdit.EchoMode.Password)
        self.input_field.setValidator(QRegularExpressionValidator(QRegularExpression(f"[0-9]{{0,{MAX_DIGITS}}}"), self))
        self.input_field.submitted.connect(self.answered)
        self.keypad = NumericKeypad(self.input_field)
        self.keypad.enter_pressed.connect(self.input_field.submit_text)
        self._content_stack = QStackedWidget()
        self._content_stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for widget in (self.camera_preview, self.image_card, self.keypad):
            self._content_stack.addWidget(widget)
        self._main_choices_layout = create_column(*self.buttons[:MAIN_CHOICE_COUNT], spacing=10)
        self._text_layout = create_column(
            self.heading,
            self.input_field,
            self._main_choices_layout,
            create_row(*self.buttons[MAIN_CHOICE_COUNT:], spacing=10),
            spacing=10,
        )
        self._text_layout.setStretch(0, 1)
        text_panel = QWidget()
        text_panel.setLayout(self._text_layout)
        text_panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._split_layout = create_row(self._content_stack, text_panel, spacing=PAGE_MARGIN + 4, margin=PAGE_MARGIN)
        self._split_layout.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN // 2, PAGE_MARGIN, PAGE_MARGIN)
        self._split_layout.setStretch(0, 1)
        self._split_layout.setStretch(1, 1)
        self.setLayout(self._split_layout)
        self._shows_keypad = False

    def show_screen(self, screen: Screen, is_new_prompt: bool) -> None:
        super().show_screen(screen, is_new_prompt)
        self.camera_preview.progress, self.camera_preview.severity = screen.progress, screen.severity
        self.camera_preview.cue, self.camera_preview.rebuild_percent = screen.cue, screen.rebuild_percent
        self.camera_preview.setAccessibleName(translate_text(Text("Camera view")))
        self.image_card.setAccessibleName(translate_text(Text("Your picture")) if screen.crop else self.heading.title)
        self.input_field.setAccessibleName(self.heading.title)
        if is_new_prompt:
            self._shows_keypad = screen.input_type is InputType.DIGITS
            self.image_card.set_content(screen.crop.image if screen.crop else None, screen.severity)
            self._content_stack.setCurrentWidget(
                self.keypad if self._shows_keypad else self.camera_preview if screen.shows_camera else self.image_card
            )
            self.input_field.setText("")
            self.input_field.setVisible(self._shows_keypad)
            self._update_layout()
            if self._shows_keypad:
                self.input_field.setFocus()
            elif screen.progress is not None:  # an extra Enter must not cancel the capture
                self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_layout()

    def _update_layout(self) -> None:
        is_vertical = is_portrait(self)
        set_orientation(self._split_layout, is_vertical)
        set_orientation(self._main_choices_layout, not self._shows_keypad)
        self._text_layout.removeWidget(self.input_field)
        self._text_layout.insertWidget(-1 if is_vertical else 1, self.input_field)  # adjacent to the keypad
        if self._shows_keypad:  # the prompt precedes the keypad in reading order
            direction = QBoxLayout.Direction.BottomToTop if is_vertical else QBoxLayout.Direction.RightToLeft
            self._split_layout.setDirection(direction)


class NamePage(VisitorPage):
    def __init__(self) -> None:
        super().__init__(Heading(1.9, 1.1))
        self.input_field = InputField()
        self.input_field.submitted.connect(self.answered)
        self.keyboard = VirtualKeyboard(self.input_field, Choice.NEXT, capitalize_words=True)
        self.keyboard.enter_pressed.connect(self.input_field.submit_text)
        self.input_field.cursorPositionChanged.connect(self.keyboard.update_for_cursor)
        header = create_row(self.heading, *self.buttons, spacing=PAGE_MARGIN)
        header.setStretch(0, 3)
        header.setStretch(1, 1)
        self.setLayout(
            create_column(STRETCH, header, self.input_field, STRETCH, self.keyboard, spacing=10, margin=PAGE_MARGIN - 6)
        )

    def show_screen(self, screen: Screen, is_new_prompt: bool) -> None:
        super().show_screen(screen, is_new_prompt)
        self.input_field.setAccessibleName(self.heading.title)
        if is_new_prompt:
            self.input_field.setText(screen.initial_text)
            self.input_field.setFocus()
            self.keyboard.reset_layout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.keyboard.setFixedHeight(round(min(0.58 * self.height(), 0.7 * self.width())))
        self.heading.setFixedHeight(round(0.17 * self.height()))


class NoticePage(VisitorPage):
    def __init__(self) -> None:
        super().__init__(Heading(2.0))
        self.text_view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text_view.setObjectName("notice")
        self.text_view.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.text_view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        QScroller.grabGesture(self.text_view.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self._choices_layout = create_row(*self.buttons, spacing=10)
        layout = create_column(self.heading, self.text_view, self._choices_layout, spacing=12, margin=PAGE_MARGIN)
        layout.setStretch(0, 1)
        layout.setStretch(1, 6)
        self.setLayout(layout)

    def show_screen(self, screen: Screen, is_new_prompt: bool) -> None:
        super().show_screen(screen, is_new_prompt)
        if self.heading.detail != self.text_view.toPlainText() or is_new_prompt:  # otherwise retain the scroll position
            self.text_view.setPlainText(self.heading.detail)
        self.text_view.setAccessibleName(self.heading.title)
        self.heading.set_text(self.heading.title, "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_orientation(self._choices_layout, is_portrait(self))
