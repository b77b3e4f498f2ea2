"""The shared people panel, with the operator's actions."""

from functools import partial

from PySide6.QtCore import Signal

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.file_dialog import show_open_dialog
from eigenblock.app.kiosk.operator.people.claim_codes import prompt_for_code_export
from eigenblock.app.kiosk.operator.people.duplicates_page import DuplicatesPage
from eigenblock.app.kiosk.operator.people.import_page import MEMBER_LIST_SUFFIXES, show_import_preview
from eigenblock.app.kiosk.operator.people.record_page import RecordPage
from eigenblock.app.people.model import ExtraColumn
from eigenblock.app.people.panel import PeoplePanel
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.formatting import format_date
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.check_ins import get_last_check_in_times
from eigenblock.core.kiosk.members import set_passcode


class PeoplePage(PeoplePanel):
    log_requested = Signal(object)  # a Person

    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        super().__init__(
            context.services.gallery, [ExtraColumn("Last seen", self._load_last_seen_dates)], context.method
        )
        self.add_action("Log", self.log_requested.emit)
        self.add_action("New code", self._prompt_for_passcode)
        self.add_action("More", lambda person: context.subpage_requested.emit(person.name, RecordPage(context, person)))
        for text, action in (
            ("Import", self._select_member_list),
            ("One-time codes", partial(prompt_for_code_export, context)),
            ("Duplicates", lambda: context.subpage_requested.emit("Duplicates", DuplicatesPage(context))),
        ):
            self.table.footer_row.addWidget(create_button(text, action))

    def _load_last_seen_dates(self) -> dict[str, str]:
        timestamps = get_last_check_in_times(self._context.services.gallery)
        return {person_id: format_date(timestamp) for person_id, timestamp in timestamps.items()}

    def _select_member_list(self) -> None:
        context = self._context
        show_open_dialog(context, "Choose the member list", MEMBER_LIST_SUFFIXES, partial(show_import_preview, context))

    def _prompt_for_passcode(self, person: Person) -> None:
        context = self._context

        def save_passcode(passcode: str) -> None:
            context.worker.submit_job(
                lambda: set_passcode(context.services, person, passcode),
                lambda _: context.prompt_bar.show_info("The code is set."),
            )

        context.prompt_bar.show_prompt(f"A new code for {person.name}", "Set", save_passcode, is_secret=True)
