"""One person's member ID and group, and the less frequent actions on their record."""

from functools import partial

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, create_labeled_row, create_text_field
from eigenblock.app.kiosk.operator.file_dialog import show_save_dialog
from eigenblock.app.kiosk.operator.people.claim_codes import show_claim_code
from eigenblock.app.kiosk.operator.people.duplicates_page import DuplicatesPage
from eigenblock.app.kiosk.operator.people.person_picker import PersonPicker
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.archive import export_archive
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.membership.editing import set_membership
from eigenblock.core.kiosk.membership.merging import DuplicateSuggestion


class RecordPage(AdaptivePage):
    def __init__(self, context: ConsoleContext, person: Person) -> None:
        super().__init__()
        self._context, self._person = context, person
        self.member_id_field = create_text_field("Member ID", person.member_id or "", prefers_digits=True)
        self.group_field = create_text_field("Group", person.group or "")
        fields_row = create_row()
        for field in (self.member_id_field, self.group_field):
            field.returnPressed.connect(self._save_membership)
            fields_row.addLayout(create_column(create_label(field.accessibleName(), "caption"), field, spacing=2))
        fields_row.addLayout(
            create_column(
                create_label(role="caption"), create_button("Save", self._save_membership, "primary"), spacing=2
            )
        )
        self.adaptive_rows = [
            create_labeled_row("", hint, create_button(text, action, role))
            for text, hint, action, role in (
                ("One-time code", "Lets them claim this record", partial(show_claim_code, context, person), ""),
                ("Merge a duplicate", "Moves another record into this one", self._select_duplicate, ""),
                ("Export data", "Saves all that is kept of them", self._export_person, ""),
                (
                    "Withdraw face",
                    "Erases their pictures. Their code and entries remain",
                    self._prompt_for_withdrawal,
                    "danger",
                ),
            )
        ]
        self.setLayout(create_column(fields_row, *self.adaptive_rows, STRETCH, spacing=14))

    def _save_membership(self) -> None:
        person, member_id, group = self._person, self.member_id_field.text(), self.group_field.text()
        self._context.submit_edit(
            lambda transaction: set_membership(transaction, person, member_id, group), self._confirm_saving
        )

    def _confirm_saving(self, person: Person) -> None:
        self._person = person
        self.member_id_field.setText(person.member_id or "")
        self.group_field.setText(person.group or "")
        self._context.prompt_bar.show_info("The member ID and the group are saved.")

    def _select_duplicate(self) -> None:
        context = self._context

        def show_pair(duplicate: Person) -> None:
            context.back_requested.emit()  # the merge can delete this page's record
            pair = DuplicateSuggestion(self._person, duplicate, has_similar_name=False, has_similar_face=False)
            context.subpage_requested.emit("Merge", DuplicatesPage(context, pair))

        context.subpage_requested.emit("Choose the duplicate", PersonPicker(context, show_pair))

    def _export_person(self) -> None:
        person_id, gallery = self._person.id, self._context.services.gallery
        show_save_dialog(
            self._context,
            f"Save the data of {self._person.name}",
            f"person-{person_id[:8]}.zip",  # the id, so that a name never becomes part of a path
            lambda path: export_archive(gallery, path, [person_id], replace=True),
        )

    def _prompt_for_withdrawal(self) -> None:
        context, person = self._context, self._person

        def withdraw_face() -> None:
            context.submit_edit(
                lambda transaction: transaction.withdraw_face(person.id),
                lambda _: context.prompt_bar.show_info(f"The pictures of {person.name} are erased."),
            )

        question = f"Erase every picture of {person.name}? They then check in with their code. This cannot be undone."
        context.prompt_bar.show_choices(question, {"Erase pictures": withdraw_face}, "danger")
