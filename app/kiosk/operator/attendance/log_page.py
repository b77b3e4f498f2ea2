"""The log, filtered by day and by person, with its corrections and its export."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent

from eigenblock.app.kiosk.operator.attendance.entry_editor import LABEL_BY_DIRECTION, EntryEditor
from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import (
    AdaptivePage,
    DateStepper,
    ItemTable,
    create_footer,
    create_text_field,
    format_time,
)
from eigenblock.app.kiosk.operator.file_dialog import show_save_dialog, uses_decimal_comma
from eigenblock.app.kiosk.operator.people.person_picker import PersonPicker
from eigenblock.app.people.model import PeopleListing
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.app.widgets.table import find_matching_rows
from eigenblock.core.gallery.check_in_log import iterate_check_ins
from eigenblock.core.gallery.records import CheckIn, Direction, Person
from eigenblock.core.kiosk.attendance.amendments import void_entry
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.csv_export import save_csv
from eigenblock.core.kiosk.settings import load_settings

MAX_ROW_COUNT = 2000  # for all days; a day is always complete, and so is an export
LABEL_BY_METHOD = {"face": "Face", "code": "Code", "enrollment": "Registration", "manual": "Operator"}


@dataclass(frozen=True)
class LogFilter:
    day: date | None
    query: str
    person_id: str | None  # overrides `query`, which would also match namesakes

    def find_person_ids(self, listing: PeopleListing) -> Set[str] | None:
        """Return None if everyone matches."""
        if self.person_id:
            return {self.person_id}
        if not self.query.strip():
            return None
        return {listing.people[row].id for row in find_matching_rows(listing.search_keys, self.query)}


class LogPage(AdaptivePage):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context = context
        self._person: Person | None = None
        self._listing = PeopleListing()
        self._filter = LogFilter(None, "", None)
        columns = {
            "Name": lambda entry: self._listing.format_name(entry.person_id, entry.name, entry.member_id),
            "Time": lambda entry: f"{entry.local_time:%H:%M}" if self._filter.day else format_time(entry.local_time),
            "Entry": lambda entry: LABEL_BY_DIRECTION.get(entry.direction or "", ""),
            "Method": _format_method,
            "Station": lambda entry: entry.station,
        }
        self.table = ItemTable("Log", columns, optional_column=4)
        self.table.selection_changed.connect(self._update_buttons)
        self.search_field = create_text_field("Search by name, ID or group")
        self.search_field.textEdited.connect(self._filter_by_search_text)
        self.date_stepper = DateStepper(context.services.clock.now().date())
        self.date_stepper.day_changed.connect(self._filter_by_day)
        self._all_days_button = create_button("All days", self._reload_entries)
        self._all_days_button.setCheckable(True)
        self.count_label = create_label(role="muted", wrap=True)
        self._correct_button = create_button("Correct", self._correct_entry)
        self._void_button = create_button("Void", self._prompt_for_void, "danger")
        self._export_button = create_button("Export CSV", self._export_entries, "primary")
        add_button = create_button("Add", self._select_person)
        filter_row = create_row(create_row(self.date_stepper, self._all_days_button), self.search_field)
        buttons = create_row(add_button, self._correct_button, self._void_button, self._export_button)
        footer = create_footer(self.count_label, buttons)
        self.adaptive_rows = [filter_row, footer]
        layout = create_column(filter_row, self.table, footer)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._update_buttons()

    def filter_by_person(self, person: Person) -> None:
        self._person = person
        self.search_field.setText(person.name)
        self._all_days_button.setChecked(True)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload_entries()

    def _filter_by_day(self) -> None:
        self._all_days_button.setChecked(False)
        self._reload_entries()

    def _filter_by_search_text(self) -> None:
        self._person = None
        self._reload_entries()

    def _reload_entries(self) -> None:
        day = None if self._all_days_button.isChecked() else self.date_stepper.day
        self.date_stepper.label.setEnabled(day is not None)
        self._filter = log_filter = LogFilter(day, self.search_field.text(), self._person.id if self._person else None)
        self._context.worker.submit_job(partial(self._load_entries, log_filter), self._show_entries)

    def _load_entries(self, log_filter: LogFilter) -> tuple[list[CheckIn], PeopleListing] | None:
        """Return the entries, newest first, or None if the filter changed while this job was queued."""
        if log_filter is not self._filter:
            return None
        gallery, listing = self._context.services.gallery, self._context.load_people()
        person_ids = log_filter.find_person_ids(listing)
        if day := log_filter.day:
            entries = list_check_ins(gallery, day, day)[::-1]
            return [each for each in entries if person_ids is None or each.person_id in person_ids], listing
        with gallery.read() as repositories:
            return repositories.check_ins.list_newest(MAX_ROW_COUNT, person_ids), listing

    def _show_entries(self, result: tuple[list[CheckIn], PeopleListing] | None) -> None:
        if result is None:
            return
        entries, self._listing = result
        self.table.show_items(entries, "No entries.")
        summary = format_count(len(entries), "entry", "entries")
        if not self._filter.day and len(entries) == MAX_ROW_COUNT:
            summary = f"The newest {summary}. The export has all."
        else:
            summary += f"  ·  {format_count(len({entry.person_id for entry in entries}), 'person', 'people')}"
        self.count_label.setText(summary)

    def _update_buttons(self) -> None:
        for button in (self._correct_button, self._void_button):
            button.setEnabled(self.table.selected_item is not None)
        self._export_button.setEnabled(bool(self.table.table_model.items))

    def _select_person(self) -> None:
        if self._person:
            self._add_entry(self._person)
        else:
            self._context.subpage_requested.emit("Add an entry for", PersonPicker(self._context, self._add_entry))

    def _add_entry(self, person: Person) -> None:
        context = self._context

        def open_editor(in_and_out: bool) -> None:
            editor = EntryEditor(context, person.id, self.date_stepper.day, Direction.IN if in_and_out else None)
            context.subpage_requested.emit(f"Add: {person.name}", editor)

        context.worker.submit_job(lambda: load_settings(context.services).in_and_out, open_editor)

    def _correct_entry(self) -> None:
        entry = self.table.selected_item
        editor = EntryEditor(self._context, entry.person_id, entry.local_time.date(), entry.direction, entry)
        self._context.subpage_requested.emit(f"Correct: {entry.name}", editor)

    def _prompt_for_void(self) -> None:
        context, entry = self._context, self.table.selected_item

        def confirm_void(_: object) -> None:
            context.prompt_bar.show_info("The entry is voided. The audit trail keeps it.")
            self._reload_entries()

        def submit_void(reason: str) -> None:
            context.worker.submit_job(partial(void_entry, context.services, entry.id, reason), confirm_void)

        question = f"Why is the entry of {entry.name} at {entry.local_time:%Y-%m-%d %H:%M} void?"
        context.prompt_bar.show_prompt(question, "Void entry", submit_void)

    def _export_entries(self) -> None:
        context, log_filter, day = self._context, self._filter, self._filter.day

        def write_entries(path: Path) -> None:
            person_ids = log_filter.find_person_ids(context.load_people())
            entries = iterate_check_ins(context.services.gallery, day, day, log_filter.person_id)
            matches = (each for each in entries if person_ids is None or each.person_id in person_ids)
            save_csv(path, matches, uses_decimal_comma())

        show_save_dialog(context, "Save the log", f"check-ins-{day}.csv" if day else "check-ins.csv", write_entries)


def _format_method(entry: CheckIn) -> str:
    return LABEL_BY_METHOD.get(entry.method, entry.method) + ", live" * bool(entry.live and entry.method == "face")
