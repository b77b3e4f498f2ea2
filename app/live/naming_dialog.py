"""The "Who is this?" dialog, which assigns captured face crops to a new or an enrolled person."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from eigenblock.app.people.model import PeopleListing, PeopleModel
from eigenblock.app.people.table import PeopleTable
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.thumbnails import render_thumbnail
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.controls import create_button, create_label, set_button_text, set_role
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.common.text import get_search_key
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import Person
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.matching.decision import Decision
from eigenblock.core.methods import Method

MAX_THUMBNAIL_COUNT = 5
THUMBNAIL_SIZE = 84
MAX_BUTTON_NAME_WIDTH = 130


class NamingDialog(QDialog):
    """Enrolls `crops` as a new person, or adds them as confirmed samples. Until then they exist only in memory."""

    samples_saved = Signal(str)  # a message for the user

    def __init__(
        self, parent: QWidget, gallery: Gallery, method: Method, crops: Sequence[FaceCrop], decision: Decision
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Who is this?")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._gallery, self._method, self._crops, self._decision = gallery, method, crops, decision
        self._worker = Worker()
        self.table = PeopleTable(PeopleModel(gallery, self._worker))
        self.name_field = self.table.search_field
        self.name_field.setPlaceholderText("Type a new name, or choose someone below")
        self.banner = Banner()
        self.enroll_button = create_button("Enroll as new", self._enroll_new_person)
        self.confirm_button = create_button("", self._confirm_selected_person)
        thumbnails = [render_thumbnail(crop, THUMBNAIL_SIZE) for crop in crops[:MAX_THUMBNAIL_COUNT]]
        self._layout = create_column(
            create_label("Who is this?", "title"),
            create_row(*(QLabel(pixmap=QPixmap(thumbnail)) for thumbnail in thumbnails), STRETCH),
            self.table,
            self.banner,
            create_row(create_button("Cancel", self.reject), STRETCH, self.enroll_button, self.confirm_button),
            spacing=12,
            margin=theme.MARGIN,
        )
        self._layout.setStretchFactor(self.table, 1)
        self.setLayout(self._layout)
        self.resize(500, 520)
        self.name_field.textEdited.connect(self.table.view.clearSelection)
        self.table.selection_changed.connect(self._update_controls)
        self.finished.connect(self._worker.shut_down)
        self._worker.error_occurred.connect(self._show_error)
        self._worker.submit_job(lambda: PeopleListing.from_gallery(gallery), self._show_listing)
        self._update_controls()

    def _show_listing(self, listing: PeopleListing) -> None:
        self.table.show_listing(listing)
        # Not earlier: without the listing, Return would enroll a second person under a name that is taken.
        self.name_field.returnPressed.connect(self._click_default_button)
        if not listing.people:
            self.name_field.setPlaceholderText("Name")
            self.table.view.hide()
            self.confirm_button.hide()
            self.table.setFixedHeight(self.name_field.sizeHint().height())
            self._layout.activate()
            self.resize(self.width(), self.minimumSizeHint().height())
        if (person_id := self._get_suggested_person_id()) and not self.name_field.text():
            self.table.select_person(person_id)

    def _get_suggested_person_id(self) -> str | None:
        decision = self._decision
        return decision.nearest.id if decision.nearest and (decision.person or decision.is_plausible) else None

    def _is_name_taken(self) -> bool:
        key = get_search_key(self.name_field.text().strip())
        return any(get_search_key(person.name) == key for person in self.table.model.listing.people)

    def _update_controls(self) -> None:
        person, has_name = self.table.selected_person, bool(self.name_field.text().strip())
        name = person.name if person else ""
        elided_name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, MAX_BUTTON_NAME_WIDTH)
        set_button_text(self.confirm_button, f"This is {elided_name}" if person else "This is…")
        self.confirm_button.setEnabled(bool(person))
        self.enroll_button.setEnabled(has_name)
        set_role(self.confirm_button, "primary" if person else "")
        set_role(self.enroll_button, "" if person or self._is_name_taken() else "primary")
        self.banner.show_message(self._get_warning(person, has_name), "warning")

    def _get_warning(self, selected: Person | None, has_name: bool) -> str:
        identified = self._decision.person
        if identified and (selected.id != identified.id if selected else has_name):
            return f"This face is already enrolled as {identified.name}. Under two names it may get neither."
        if selected and selected.id != self._get_suggested_person_id():
            return f"This face is not close to the pictures of {selected.name}. Confirm only if you are sure."
        if not selected and self._is_name_taken():
            return "Someone has this name already. Choose them above, or enroll a second person of that name."
        return ""

    def _click_default_button(self) -> None:
        if self.table.selected_person:
            self.confirm_button.click()
        elif not self._is_name_taken():
            self.enroll_button.click()

    def _enroll_new_person(self) -> None:
        name = self.name_field.text()
        self._save_samples(lambda transaction: f"Enrolled {transaction.add_person(name, self._crops).name}.")

    def _confirm_selected_person(self) -> None:
        if not (person := self.table.selected_person):
            return

        def add_samples(transaction: Transaction) -> str:
            for crop in self._crops:
                transaction.add_confirmed_sample(person.id, crop, self._method)
            return f"Added to the pictures of {person.name}."

        self._save_samples(add_samples)

    def _save_samples(self, write_samples: Callable[[Transaction], str]) -> None:
        """Run `write_samples`, which returns the success message, in a transaction on the worker."""

        def commit_samples() -> str:
            with self._gallery.change() as transaction:
                return write_samples(transaction)

        self.setEnabled(False)
        self._worker.submit_job(commit_samples, self._handle_success)

    def _handle_success(self, message: str) -> None:
        self.samples_saved.emit(message)
        self.accept()

    def _show_error(self, message: str) -> None:
        """The dialog keeps its crops, so the user can retry."""
        self.setEnabled(True)
        self.name_field.setFocus()
        self.banner.show_message(message, "error")
