"""Drives the operator console inside the real kiosk window."""

import csv

from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from eigenblock.app.kiosk.virtual_keyboard import VirtualKey
from eigenblock.core.kiosk.screens import Choice, Step
from support.kiosk import PIN
from support.kiosk_window import UserSimulator

CONTROL_TYPES = QAbstractButton | QAbstractItemView | QLineEdit | QPlainTextEdit | QTabBar


class OperatorSimulator(UserSimulator):
    @property
    def console(self):
        return self.window.console

    @property
    def subpage(self):
        return self.console.subpages[-1]

    def unlock_console(self):
        self.wait_for_step(Step.WELCOME)
        self.window.submit_answer(Choice.OPERATOR)
        self.wait_for_step(Step.PIN)
        self.answer_by_keyboard(PIN)

    def open_page(self, tab_title, *button_texts):
        tab_bar = self.console.tab_bar
        self.open_tab(next(index for index in range(tab_bar.count()) if tab_bar.tabText(index).startswith(tab_title)))
        self.tap_buttons(*button_texts)

    def wait_for_jobs(self):
        """Wait for the queued jobs of all workers, and for the jobs that their callbacks submit."""
        context = self.console.context
        for worker in (context.worker, context.background_worker, self.console.people_panel.worker) * 2:
            results = []
            worker.submit_job(list, results.append)
            self.wait_until(lambda results=results: results)

    def wait_for_message(self, text):
        self.wait_until(lambda: text in self.console.prompt_bar.banner.text)

    def read_rows(self, table):
        self.wait_for_jobs()
        model = table.model()
        return [
            [model.index(row, column).data() for column in range(model.columnCount())]
            for row in range(model.rowCount())
        ]

    def tap_row(self, table, text):
        """Tap the first row that has a cell which starts with `text`."""
        row = next(
            row for row, cells in enumerate(self.read_rows(table)) if any(cell.startswith(text) for cell in cells)
        )
        table.scrollTo(index := table.model().index(row, 0))
        self.tap_widget(table.viewport(), table.visualRect(index).center())

    def fill_field(self, field, text):
        self.tap_widget(field)
        field.selectAll()
        self.press_keys(*text)

    def save_file(self):
        """Accept the open file dialog's defaults, and return the written path."""
        self.wait_for_jobs()
        path = self.subpage.directory / self.subpage.name_field.text()
        self.tap_buttons("Save")
        self.wait_for_message(f"Saved {path}")
        return path

    def verify_controls(self):
        """Assert that every visible control has an accessible name, and that no button is clipped."""
        self.wait_for_jobs()
        for control in self.console.findChildren(QWidget):
            if (
                isinstance(control, CONTROL_TYPES)
                and control.isVisible()
                and not isinstance(control, QHeaderView | VirtualKey)
            ):
                name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
                assert any(map(str.isalnum, name)), control
                if isinstance(control, QAbstractButton):
                    assert control.visibleRegion().boundingRect() == control.rect(), name
                    assert control.sizeHint().width() <= control.width(), name


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
