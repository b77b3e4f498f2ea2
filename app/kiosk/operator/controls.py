"""The controls that several of the console's pages use. Each has an accessible name."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QLineEdit, QWidget

from eigenblock.app.kiosk.scaling import is_portrait, set_orientation
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import LayoutItem, create_column, create_row
from eigenblock.app.widgets.segmented_control import SegmentedControl
from eigenblock.app.widgets.table import ColumnFormatters, TableModel, TableView

PREFERS_DIGITS_PROPERTY = "prefers_digits"  # of a text field: the virtual keyboard opens with its digits


class AdaptivePage(QWidget):
    """A page whose `adaptive_rows` become columns in a portrait window."""

    def __init__(self) -> None:
        super().__init__()
        self.adaptive_rows: list[QBoxLayout] = []

    def resizeEvent(self, event: QResizeEvent) -> None:
        for row in self.adaptive_rows:
            set_orientation(row, is_portrait(self.window()))  # the keyboard can make the page itself wide


class ItemTable(TableView):
    """Shows `empty_text` while it has no rows. The column at `optional_column` is hidden in a portrait window."""

    selection_changed = Signal()

    def __init__(self, name: str, columns: ColumnFormatters, optional_column: int | None = None) -> None:
        super().__init__(TableModel(columns))
        self._empty_text, self._landscape_column = "", optional_column
        self.setAccessibleName(name)
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        self.table_model.modelReset.connect(self.selection_changed)

    @property
    def selected_item(self) -> Any:
        selection = self.selectionModel().selection()
        return None if selection.isEmpty() else self.table_model.items[selection.first().top()]

    def show_items(self, items: Sequence[Any], empty_text: str = "") -> None:
        self._empty_text = empty_text
        self.setAccessibleDescription("" if items else empty_text)
        self.clearSelection()
        self.table_model.set_items(items)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._landscape_column is not None:
            self.setColumnHidden(self._landscape_column, is_portrait(self.window()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.table_model.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.create_color(theme.MUTED))
                area = self.viewport().rect().adjusted(theme.MARGIN, 0, -theme.MARGIN, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._empty_text)


class DateStepper(QWidget):
    """Steps `day` by days, or by weeks if `is_weekly`, in which case it is a Monday."""

    day_changed = Signal()

    def __init__(self, day: date, is_weekly: bool = False) -> None:
        super().__init__()
        self._is_weekly = is_weekly
        self.label = create_label(role="heading")
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        step, unit = (timedelta(weeks=1), "week") if is_weekly else (timedelta(days=1), "day")
        previous_button = create_button("←", lambda: self.set_day(self.day - step))
        next_button = create_button("→", lambda: self.set_day(self.day + step))
        for button, name in ((previous_button, f"Previous {unit}"), (next_button, f"Next {unit}")):
            button.setAccessibleName(name)
            button.setAutoRepeat(True)
        layout = create_row(previous_button, self.label, next_button)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.set_day(day)

    def set_day(self, day: date) -> None:
        self.day = day - timedelta(day.weekday()) if self._is_weekly else day
        self.label.setText(f"Week of {self.day}" if self._is_weekly else f"{self.day:%a} {self.day}")
        self.day_changed.emit()


def create_text_field(name: str, text: str = "", prefers_digits: bool = False) -> QLineEdit:
    """`name` is both the placeholder and the accessible name."""
    field = QLineEdit(text, placeholderText=name)
    field.setAccessibleName(name)
    field.setProperty(PREFERS_DIGITS_PROPERTY, prefers_digits)
    return field


def create_choice_control(name: str, labels: Mapping[str, str], value: str) -> SegmentedControl:
    control = SegmentedControl(labels, value)
    control.setAccessibleName(name)
    for key, button in control.buttons.items():
        button.setAccessibleName(f"{name}: {labels[key]}")
    return control


def format_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d  %H:%M}"


def create_labeled_row(title: str, hint: str, control: LayoutItem) -> QBoxLayout:
    """Return a row with `title` and `hint` in one half and `control` in the other, for `adaptive_rows`."""
    labels = [create_label(text, role, wrap=True) for text, role in ((title, "heading"), (hint, "caption")) if text]
    row = create_row(create_column(*labels, spacing=0), control)
    row.setStretch(0, 1)
    row.setStretch(1, 1)
    return row


def create_footer(label: QLabel, *buttons: LayoutItem) -> QBoxLayout:
    footer = create_row(label, *buttons)
    footer.setStretch(0, 1)
    return footer
