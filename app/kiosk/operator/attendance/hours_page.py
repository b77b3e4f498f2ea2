"""One week's hours per person, its unpaired entries, and the export."""

from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QShowEvent

from eigenblock.app.kiosk.operator.attendance.entry_editor import EntryEditor
from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import (
    AdaptivePage,
    DateStepper,
    ItemTable,
    create_choice_control,
    create_footer,
)
from eigenblock.app.kiosk.operator.file_dialog import show_save_dialog, uses_decimal_comma
from eigenblock.app.people.model import PeopleListing
from eigenblock.app.widgets.controls import create_button, create_label, set_button_text
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.gallery.records import Direction, Person, get_local_time
from eigenblock.core.kiosk.attendance.hours import (
    HOURS_HEADINGS,
    HoursRow,
    compute_weekly_hours,
    format_hours_cells,
    get_month_range,
)
from eigenblock.core.kiosk.clock import SECONDS_PER_HOUR
from eigenblock.core.kiosk.csv_table import save_table

EMPTY_MESSAGE = "No hours in this week. They need check-outs: see In and out, under Settings, Visitors."


class UnpairedEntry(NamedTuple):
    person: Person
    time: datetime
    missing_direction: Direction


class HoursPage(AdaptivePage):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context, self._listing = context, PeopleListing()
        self.date_stepper = DateStepper(context.services.clock.now().date(), is_weekly=True)
        self.date_stepper.day_changed.connect(self._reload_hours)
        hours_columns = {
            "Name": self._format_name,
            "Hours": lambda row: f"{row.total.seconds / SECONDS_PER_HOUR:.2f}",
            "Visits": lambda row: str(row.total.visit_count),
            "Flagged": lambda row: str(len(_list_unpaired_entries(row)) or ""),
        }
        unpaired_columns = {
            "Name": self._format_name,
            "Logged": lambda entry: f"{entry.time:%a %H:%M}",
            "Missing": lambda entry: f"Check-{entry.missing_direction}",
        }
        self.table = ItemTable("Hours", hours_columns)
        self.unpaired_table = ItemTable("Flagged entries", unpaired_columns)
        self.unpaired_table.selection_changed.connect(self._update_view)
        self.view_control = create_choice_control("Show", {"totals": "Totals", "flagged": "Flagged"}, "totals")
        self.view_control.value_changed.connect(self._update_view)
        self.summary_label = create_label(role="muted", wrap=True)
        self._add_button = create_button("Add missing entry", self._add_missing_entry)
        export_button = create_button("Export CSV", self._prompt_for_range, "primary")
        filter_row = create_row(self.date_stepper, self.view_control)
        footer = create_footer(self.summary_label, create_row(self._add_button, export_button))
        self.adaptive_rows = [filter_row, footer]
        layout = create_column(filter_row, self.table, self.unpaired_table, footer)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._update_view()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload_hours()

    def _reload_hours(self) -> None:
        context, day = self._context, self.date_stepper.day

        def load_hours() -> tuple[list[HoursRow], PeopleListing] | None:
            is_current = day == self.date_stepper.day  # a held arrow queues many weeks
            return (compute_weekly_hours(context.services, day, day), context.load_people()) if is_current else None

        context.worker.submit_job(load_hours, lambda result: self._show_hours(*result) if result else None)

    def _show_hours(self, rows: list[HoursRow], listing: PeopleListing) -> None:
        self._listing = listing
        unpaired_entries = [entry for row in rows for entry in _list_unpaired_entries(row)]
        self.table.show_items(rows, EMPTY_MESSAGE)
        self.unpaired_table.show_items(unpaired_entries, "No check-in or check-out is missing in this week.")
        flagged_button = self.view_control.buttons["flagged"]
        set_button_text(flagged_button, f"Flagged ({len(unpaired_entries):,})" if unpaired_entries else "Flagged")
        flagged_button.setAccessibleName(f"Show: {flagged_button.text()}")
        hours = sum(row.total.seconds for row in rows) / SECONDS_PER_HOUR
        note = "  ·  flagged entries add no hours" if unpaired_entries else ""
        self.summary_label.setText(f"{hours:,.2f} h  ·  {format_count(len(rows), 'person', 'people')}{note}")

    def _format_name(self, row: HoursRow | UnpairedEntry) -> str:
        return self._listing.format_name(row.person.id, row.person.name, row.person.member_id)

    def _update_view(self) -> None:
        shows_unpaired = self.view_control.value == "flagged"
        self.table.setHidden(shows_unpaired)
        self.unpaired_table.setHidden(not shows_unpaired)
        self._add_button.setHidden(not shows_unpaired)
        self._add_button.setEnabled(self.unpaired_table.selected_item is not None)

    def _add_missing_entry(self) -> None:
        entry = self.unpaired_table.selected_item
        editor = EntryEditor(self._context, entry.person.id, entry.time.date(), entry.missing_direction)
        self._context.subpage_requested.emit(f"Add: {entry.person.name}", editor)

    def _prompt_for_range(self) -> None:
        monday = self.date_stepper.day
        first_day, last_day = get_month_range(monday)
        callbacks = {
            "Week": partial(self._export_hours, f"hours-{monday:%G-W%V}.csv", monday, monday),
            "Month": partial(self._export_hours, f"hours-{first_day:%Y-%m}.csv", first_day, last_day),
            "All": partial(self._export_hours, "hours.csv", None, None),
        }
        question = f"Export the week of {monday}, the weeks of {first_day:%B %Y}, or all weeks?"
        self._context.prompt_bar.show_choices(question, callbacks)

    def _export_hours(self, file_name: str, first_day: date | None, last_day: date | None) -> None:
        def write_hours(path: Path) -> None:
            rows, semicolons = compute_weekly_hours(self._context.services, first_day, last_day), uses_decimal_comma()
            save_table(path, HOURS_HEADINGS, format_hours_cells(rows, decimal_comma=semicolons), semicolons)

        show_save_dialog(self._context, "Save the hours", file_name, write_hours)


def _list_unpaired_entries(row: HoursRow) -> list[UnpairedEntry]:
    entries_by_direction = {Direction.OUT: row.total.missing_check_outs, Direction.IN: row.total.missing_check_ins}
    return [
        UnpairedEntry(row.person, get_local_time(entry.timestamp, entry.utc_offset), direction)
        for direction, entries in entries_by_direction.items()
        for entry in entries
    ]
