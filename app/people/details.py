"""One person's name, samples and edit buttons. Confirmations are inline, because the kiosk has no dialogs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from eigenblock.app.rendering.thumbnails import to_qicon
from eigenblock.app.widgets.containers import Banner, Card
from eigenblock.app.widgets.controls import create_button, create_label, set_button_text
from eigenblock.app.widgets.formatting import format_count, format_date
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.records import Person, Sample, SampleOrigin
lazy from eigenblock.core.gallery.transaction import Transaction

SAMPLE_THUMBNAIL_SIZE = 72
SAMPLE_ID_ROLE = Qt.ItemDataRole.UserRole
SAMPLE_ORIGIN_ROLE = Qt.ItemDataRole.UserRole + 1
LABEL_BY_ORIGIN = {SampleOrigin.ENROLLED: "original", SampleOrigin.CONFIRMED: "added later"}

type GalleryEdit = Callable[[Transaction], object]


class PersonDetails(Card):
    edit_requested = Signal(object)  # a GalleryEdit, which the receiver runs in a transaction
    dependents_requested = Signal(str)  # a sample id; the receiver calls `prompt_remove_sample` with its dependents

    def __init__(self) -> None:
        self.person: Person | None = None
        self._pending_edit: GalleryEdit | None = None
        self._removal_ids: list[str] = []  # the selected sample, then its dependents
        self.name_field = QLineEdit(placeholderText="Name")
        self.name_field.setAccessibleName("Name")
        self.rename_button = create_button("Rename", self._rename_person)
        self.summary_label = create_label(role="caption", wrap=True)
        self.sample_list = QListWidget()
        self.sample_list.setAccessibleName("Pictures")
        self.sample_list.setViewMode(QListWidget.ViewMode.IconMode)
        self.sample_list.setMovement(QListWidget.Movement.Static)
        self.sample_list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.sample_list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.sample_list.setMinimumHeight(SAMPLE_THUMBNAIL_SIZE // 2)
        self.remove_button = create_button("Erase picture", self._request_sample_removal)
        self.forget_button = create_button("Erase person", self._prompt_forget_person, "danger")
        self.extra_buttons = create_row(STRETCH)
        self.confirm_button = create_button("", self._confirm_edit, "danger")
        self.remove_all_button = create_button("", self._confirm_removal_with_dependents, "danger")
        self.cancel_button = create_button("Keep", self._dismiss_confirmation)
        self.confirmation_banner = Banner(self.remove_all_button, self.confirm_button, self.cancel_button, stacked=True)
        self._button_bar, self._body = QWidget(), QWidget()
        edit_buttons = create_row(self.remove_button, STRETCH, self.forget_button)
        self._button_bar.setLayout(create_column(self.extra_buttons, edit_buttons))
        header = create_row(self.name_field, self.rename_button)
        layout = create_column(header, self.summary_label, self.sample_list, self.confirmation_banner, self._button_bar)
        layout.setStretchFactor(self.sample_list, 1)
        self._body.setLayout(layout)
        self._placeholder_label = create_label(role="muted", wrap=True)
        self._placeholder_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        super().__init__(self._placeholder_label, self._body)
        self.name_field.returnPressed.connect(self._rename_person)
        self.name_field.textChanged.connect(self._update_buttons)
        self.sample_list.itemSelectionChanged.connect(self._dismiss_confirmation)
        self.show_person(None, "")

    def show_person(self, person: Person | None, placeholder_text: str) -> None:
        """Display `person`, or `placeholder_text` for None."""
        previous, self.person = self.person, person
        self._placeholder_label.setText(placeholder_text)
        self._placeholder_label.setVisible(not person)
        self._body.setVisible(bool(person))
        if not (person and previous and person.id == previous.id):
            self.sample_list.clear()
            self._dismiss_confirmation()
        if person and not (previous and (previous.id, previous.name) == (person.id, person.name)):
            self.name_field.setText(person.name)  # only on a change, so that a reload preserves unsaved input
            self.name_field.setCursorPosition(0)  # scrolls a long name to its start
        if person:
            membership = person.member_id and f"Member ID {person.member_id}", person.group
            facts = f"Added {format_date(person.enrolled_at)}", format_count(person.samples, "picture")
            self.summary_label.setText("  ·  ".join(filter(None, (*membership, *facts, f"id {person.id[:8]}"))))
        self._update_buttons()

    def show_samples(self, person_id: str, samples: Sequence[tuple[Sample, QImage]]) -> None:
        """Display `samples` with their thumbnails, unless `person_id` is no longer the displayed person."""
        if not self.person or self.person.id != person_id:
            return
        displayed_ids = [self.sample_list.item(row).data(SAMPLE_ID_ROLE) for row in range(self.sample_list.count())]
        if displayed_ids == [sample.id for sample, _ in samples]:
            return
        self.sample_list.clear()
        for sample, thumbnail in samples:
            self.sample_list.setIconSize(thumbnail.deviceIndependentSize().toSize())
            item = QListWidgetItem(to_qicon(thumbnail), LABEL_BY_ORIGIN[sample.origin], self.sample_list)
            item.setToolTip(f"{LABEL_BY_ORIGIN[sample.origin].capitalize()}, {format_date(sample.added_at)}")
            item.setData(SAMPLE_ID_ROLE, sample.id)
            item.setData(SAMPLE_ORIGIN_ROLE, sample.origin.value)

    def prompt_remove_sample(self, sample_id: str, dependent_ids: Sequence[str]) -> None:
        """Request confirmation, and offer to remove `dependent_ids` too, unless the selection has changed."""
        if [item.data(SAMPLE_ID_ROLE) for item in self.sample_list.selectedItems()] != [sample_id]:
            return
        question = "Erase this picture?"
        if self.sample_list.count() == 1:
            question += " It is the last one, so this face will no longer be recognised."
        elif dependent_ids:
            question += f" {format_count(len(dependent_ids), 'later picture')} followed from it."
        button_text = "Only this" if dependent_ids else "Erase"
        self._request_confirmation(question, button_text, lambda transaction: transaction.remove_sample(sample_id))
        self._removal_ids = [sample_id, *dependent_ids]
        set_button_text(self.remove_all_button, f"All {len(self._removal_ids)}")
        self.remove_all_button.setVisible(bool(dependent_ids))
        self._label_samples(dependent_ids)

    def _label_samples(self, dependent_ids: Sequence[str] = ()) -> None:
        for item in map(self.sample_list.item, range(self.sample_list.count())):
            is_dependent = item.data(SAMPLE_ID_ROLE) in dependent_ids
            item.setText("followed" if is_dependent else LABEL_BY_ORIGIN[item.data(SAMPLE_ORIGIN_ROLE)])

    def _update_buttons(self) -> None:
        self.rename_button.setEnabled(self.person is not None and self.name_field.text().strip() != self.person.name)
        self.remove_button.setEnabled(bool(self.sample_list.selectedItems()))

    def _rename_person(self) -> None:
        if person := self.person:
            name = self.name_field.text()
            self.edit_requested.emit(lambda transaction: transaction.rename(person.id, name))

    def _request_sample_removal(self) -> None:
        item = self.sample_list.selectedItems()[0]
        if item.data(SAMPLE_ORIGIN_ROLE) == SampleOrigin.CONFIRMED:
            self.dependents_requested.emit(item.data(SAMPLE_ID_ROLE))
        else:
            self.prompt_remove_sample(item.data(SAMPLE_ID_ROLE), [])

    def _confirm_removal_with_dependents(self) -> None:
        sample_ids = self._removal_ids

        def remove_samples(transaction: Transaction) -> None:
            for sample_id in sample_ids:
                transaction.remove_sample(sample_id)

        self._pending_edit = remove_samples
        self._confirm_edit()

    def _prompt_forget_person(self) -> None:
        if person := self.person:
            question = f"Erase {person.name}, with every picture and check-in? This cannot be undone."
            self._request_confirmation(question, "Erase", lambda transaction: transaction.forget(person.id))

    def _request_confirmation(self, question: str, button_text: str, edit: GalleryEdit) -> None:
        self._pending_edit = edit
        set_button_text(self.confirm_button, button_text)
        self.confirmation_banner.show_message(question, "error")
        self.cancel_button.setFocus()
        self._button_bar.hide()

    def _confirm_edit(self) -> None:
        edit = self._pending_edit
        self._dismiss_confirmation()
        if edit:
            self.edit_requested.emit(edit)

    def _dismiss_confirmation(self) -> None:
        self._pending_edit = None
        self.remove_all_button.hide()
        self._label_samples()
        self.confirmation_banner.show_message("")
        self._button_bar.show()
        self._update_buttons()
