"""The searchable table of people."""

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from eigenblock.app.people.model import ICON_ASPECT_RATIO, THUMBNAIL_SIZE, PeopleListing, PeopleModel
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.app.widgets.table import TableView
from eigenblock.core.gallery.records import Person


class PeopleTable(QWidget):
    """Preserves the selected person across searches and reloads."""

    selection_changed = Signal()

    def __init__(self, model: PeopleModel) -> None:
        super().__init__()
        self.model = model
        self.search_field = QLineEdit(placeholderText="Search by name")
        self.search_field.setAccessibleName("Search by name, ID or group")
        self.search_field.textChanged.connect(lambda: self.show_listing(self.model.listing))
        self.view = TableView(model, row_height=round(1.3 * THUMBNAIL_SIZE), optional_column=1)
        self.view.selectionModel().selectionChanged.connect(self.selection_changed)
        self.view.setAccessibleName("People")
        self.footer_row = create_row()  # for the owner's buttons
        self.setLayout(create_column(self.search_field, self.view, self.footer_row))
        self._update_thumbnail_size()

    @property
    def selected_person(self) -> Person | None:
        selection = self.view.selectionModel().selection()
        return None if selection.isEmpty() else self.model.items[selection.first().top()]

    def show_listing(self, listing: PeopleListing) -> None:
        person, scroll_position = self.selected_person, self.view.verticalScrollBar().value()
        self.model.set_listing(listing, self.search_field.text())
        self.view.verticalScrollBar().setValue(scroll_position)
        if not (person and self.select_person(person.id)):
            self.selection_changed.emit()

    def select_person(self, person_id: str) -> bool:
        """Select the row of `person_id`, and return whether the table has one."""
        row = next((row for row, person in enumerate(self.model.items) if person.id == person_id), None)
        if row is not None:
            self.view.selectRow(row)
        return row is not None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._update_thumbnail_size()

    def _update_thumbnail_size(self) -> None:
        size = theme.scale_to_font(THUMBNAIL_SIZE, self)
        self.model.set_thumbnail_size(size)
        self.view.setIconSize(QSize(round(ICON_ASPECT_RATIO * size), size))
