"""A subpage that selects a person."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.people.model import PeopleModel
from eigenblock.app.people.table import PeopleTable
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.gallery.records import Person


class PersonPicker(QWidget):
    def __init__(self, context: ConsoleContext, on_selected: Callable[[Person], object]) -> None:
        super().__init__()
        self._context, self._on_selected = context, on_selected
        self.table = PeopleTable(PeopleModel(context.services.gallery, context.worker))
        next_button = create_button("Next", self._finish_selection, "primary")
        next_button.setEnabled(False)
        self.table.footer_row.addWidget(next_button)
        self.table.selection_changed.connect(lambda: next_button.setEnabled(bool(self.table.selected_person)))
        self.setLayout(create_column(self.table))
        context.worker.submit_job(context.load_people, self.table.show_listing)

    def _finish_selection(self) -> None:
        if person := self.table.selected_person:
            self._context.back_requested.emit()
            self._on_selected(person)
