"""On-screen keyboards. Their keys never take the focus, so a hardware keyboard works at the same time."""
# ruff: noqa: RUF001 - the Cyrillic and Greek homoglyphs are intended

import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import batched

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from eigenblock.app.kiosk.translation import translate_text
from eigenblock.app.widgets.controls import set_button_text
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.kiosk.text import Text

TextEditor = QLineEdit | QPlainTextEdit

ALPHABETS = {
    "ABC": ("qwertyuiop", "asdfghjkl'", "zxcvbnm-"),
    "АБВ": ("йцукенгшщзх", "фывапролджэ", "ячсмитьбю"),
    "ΑΒΓ": ("ςερτυθιοπ", "ασδφγηξκλ", "ζχψωβνμ"),
}
SYMBOL_ROWS = ("1234567890", "@&/\\_:;()+", '.,?!"=~#')
TONE_MARKS = "\u0301\u0300\u0309\u0303\u0323"  # Vietnamese combines these with already accented letters
VARIANTS_BY_LETTER = {
    group[0]: group[1:]
    for group in (
        *("aáàâäãåāăąæảạ", "eéèêëěēėęẻẽẹə", "iíìîïīįıỉĩị", "oóòôöõøōőœơỏọ", "uúùûüūůűųưủũụ", "yýÿỳỷỹỵ"),
        *("cçćč", "dďđð", "gğģ", "kķ", "lłľĺļ", "nñńňņ", "rřŕ", "sßšśşș", "tťțþ", "wŵ", "zžźż"),
        *("еёє", "иії", "гґђ", "ьъ", "уў", "йј", "лљ", "нњ", "чћџ", "αά", "εέ", "ηή", "ιίϊ", "οό", "υύϋ", "ωώ"),
        *(unicodedata.normalize("NFC", base + "".join(base + tone for tone in TONE_MARKS)) for base in "âăêôơư"),
    )
}
UPPERCASE_OVERRIDES = {"ß": "ẞ", "ı": "İ", "ς": "Σ"}
BACKSPACE, SHIFT = "⌫", "⇧"
ACCESSIBLE_NAME_BY_SYMBOL = {BACKSPACE: Text("Backspace"), SHIFT: Text("Shift")}


class VirtualKey(QPushButton):
    def __init__(self, text: str, on_click: Callable[[], object], role: str = "") -> None:
        super().__init__()
        self._source_text = text
        self._translate_label()
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAutoRepeat(text == BACKSPACE)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.clicked.connect(lambda: on_click())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.LanguageChange and self._source_text:
            self._translate_label()

    def _translate_label(self) -> None:
        """Without an accessible name, Qt reports the label."""
        set_button_text(self, translate_text(self._source_text))
        self.setAccessibleName(translate_text(ACCESSIBLE_NAME_BY_SYMBOL.get(self._source_text, "")))


class KeyPanel(QWidget):
    """Base class of the on-screen keyboards: sends key events to `editor`."""

    enter_pressed = Signal()

    def __init__(self, editor: TextEditor | None) -> None:
        super().__init__()
        self.editor = editor

    def send_key(self, text: str, key: Qt.Key = Qt.Key.Key_unknown) -> None:
        if self.editor:
            event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, text)
            QApplication.sendEvent(self.editor, event)

    def send_backspace(self) -> None:
        self.send_key("", Qt.Key.Key_Backspace)


class NumericKeypad(KeyPanel):
    def __init__(self, editor: QLineEdit) -> None:
        super().__init__(editor)
        digit_keys = [VirtualKey(digit, partial(self.send_key, digit)) for digit in "1234567890"]
        keys = [
            *digit_keys[:9],
            VirtualKey(BACKSPACE, self.send_backspace, "modifier"),
            digit_keys[9],
            VirtualKey(Text("Next"), self.enter_pressed.emit, "primary"),
        ]
        rows = [create_row(*row_keys, spacing=10) for row_keys in batched(keys, 3, strict=True)]
        self.setLayout(create_column(*rows, spacing=10))


class VirtualKeyboard(KeyPanel):
    """An alphabetic keyboard whose top row shows the accented variants of the letter before the cursor."""

    def __init__(self, editor: TextEditor | None, enter_text: str, capitalize_words: bool) -> None:
        super().__init__(editor)
        self._capitalize_words = capitalize_words
        self._alphabet_names = list(ALPHABETS)  # the first is the active one
        self._shows_symbols = False
        self._variant_keys = [VirtualKey("", partial(self._send_variant, index), "diacritic") for index in range(12)]
        self._letter_rows = [
            [VirtualKey("", partial(self._send_letter, row, column)) for column in range(11)] for row in range(3)
        ]
        self._shift_key = VirtualKey(SHIFT, self._update_labels, "modifier")
        self._shift_key.setCheckable(True)
        self._symbols_key = VirtualKey("", self._toggle_symbols, "modifier")
        self._alphabet_key = VirtualKey("", self._select_next_alphabet, "modifier")
        space_key = VirtualKey(Text("space"), partial(self.send_key, " "), "modifier")
        enter_key = VirtualKey(enter_text, self.enter_pressed.emit, "primary")
        bottom_row = create_row(self._symbols_key, self._alphabet_key, space_key, enter_key, spacing=6)
        for index, stretch in enumerate((3, 3, 9, 5)):
            bottom_row.setStretch(index, stretch)
        shift_row = self._shift_key, *self._letter_rows[2], VirtualKey(BACKSPACE, self.send_backspace, "modifier")
        rows = [create_row(*keys, spacing=6) for keys in (self._variant_keys, *self._letter_rows[:2], shift_row)]
        self.setLayout(create_column(*rows, bottom_row, spacing=6))
        self.reset_layout()

    def reset_layout(self, show_digits: bool = False) -> None:
        self._alphabet_names, self._shows_symbols = list(ALPHABETS), show_digits
        self.update_for_cursor()

    def send_key(self, text: str, key: Qt.Key = Qt.Key.Key_unknown) -> None:
        super().send_key(text, key)
        self.update_for_cursor()

    def update_for_cursor(self) -> None:
        """Set the shift state and the variant keys from the character before the cursor."""
        previous_character = self._get_previous_character()
        self._shift_key.setChecked(self._capitalize_words and previous_character in ("", " ", "-"))
        variants = VARIANTS_BY_LETTER.get(previous_character.lower(), "")
        for index, key in enumerate(self._variant_keys):
            variant = variants[index : index + 1]
            key.setText(_to_uppercase(variant) if previous_character.isupper() else variant)
            key.setEnabled(bool(variant))
            key.setAccessibleName("" if variant else translate_text(Text("No accent")))
        self._update_labels()

    def _get_previous_character(self) -> str:
        if isinstance(self.editor, QPlainTextEdit):
            cursor = self.editor.textCursor()
            return cursor.block().text()[: cursor.positionInBlock()][-1:]
        return self.editor.text()[: self.editor.cursorPosition()][-1:] if self.editor else ""

    def _get_character_rows(self) -> list[str]:
        rows = SYMBOL_ROWS if self._shows_symbols else ALPHABETS[self._alphabet_names[0]]
        return [_to_uppercase(row) if self._shift_key.isChecked() else row for row in rows]

    def _update_labels(self) -> None:
        for keys, characters in zip(self._letter_rows, self._get_character_rows(), strict=True):
            for index, key in enumerate(keys):
                set_button_text(key, characters[index : index + 1])
                key.setVisible(index < len(characters))
        self._symbols_key.setText(self._alphabet_names[0] if self._shows_symbols else "123")
        self._alphabet_key.setText(self._alphabet_names[1])

    def _send_letter(self, row: int, column: int) -> None:
        self.send_key(self._get_character_rows()[row][column])

    def _send_variant(self, index: int) -> None:
        variant = self._variant_keys[index].text()
        self.send_backspace()
        self.send_key(variant)

    def _toggle_symbols(self) -> None:
        self._shows_symbols = not self._shows_symbols
        self._update_labels()

    def _select_next_alphabet(self) -> None:
        self._alphabet_names = [*self._alphabet_names[1:], self._alphabet_names[0]]
        self._shows_symbols = False
        self._update_labels()


def _to_uppercase(letters: str) -> str:
    return "".join(UPPERCASE_OVERRIDES.get(letter, letter.upper()) for letter in letters)
