"""`eigenblock attendance`: who is here, hours per week, and corrections to the log."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from eigenblock.app.cli.commands.checkins import (
    CsvPathArgument,
    PersonOption,
    SemicolonsOption,
    SinceOption,
    UntilOption,
    get_day_range,
)
from eigenblock.app.cli.output import format_table, print_error, print_json, print_line, print_lines
from eigenblock.app.cli.parameters import GalleryOption, JsonOption, parse_local_path
lazy from eigenblock.core.gallery.records import Direction, get_local_time
lazy from eigenblock.core.gallery.repositories.amendments import Amendment, EntryVersion
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.attendance.amendments import add_entry, correct_entry, list_amendments, void_entry
lazy from eigenblock.core.kiosk.attendance.hours import HOURS_HEADINGS, compute_weekly_hours, format_hours_cells
lazy from eigenblock.core.kiosk.attendance.roll_call import load_roll_call, save_roll_call
lazy from eigenblock.core.kiosk.csv_table import save_table, write_table
lazy from eigenblock.core.kiosk.namesakes import ID_PREFIX_LENGTH, load_display_names
lazy from eigenblock.core.kiosk.services import KioskServices
lazy from eigenblock.core.kiosk.settings import load_settings, save_settings

TIME_FORMATS = ["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]
TIME_OPTION = typer.Option(
    "--time",
    formats=[*TIME_FORMATS, *(f"{time_format}%z" for time_format in TIME_FORMATS)],
    metavar="'YYYY-MM-DD HH:MM'",
    help="In this computer's time zone, unless a UTC offset such as +02:00 follows.",
)
DirectionOption = Annotated[Literal["in", "out"] | None, typer.Option("--direction", help="Arrival or departure.")]
ReasonOption = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Stored in the audit trail.")]
EntryArgument = Annotated[str, typer.Argument(metavar="ENTRY", help="The entry's id, or its first 8 characters.")]

app = typer.Typer(help="Report who is here and hours per week, and correct the log.", no_args_is_help=True)


@app.command("mode")
def set_mode(
    state: Annotated[Literal["on", "off"] | None, typer.Argument(metavar="[on|off]", show_default=False)] = None,
    max_visit_hours: Annotated[
        int | None, typer.Option("--max-hours", metavar="N", help="The longest visit that a check-out can end.")
    ] = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Show or set in-and-out mode, for all stations."""
    values = {"in_and_out": state and state == "on", "max_visit_hours": max_visit_hours}
    with _open_services(gallery_location) as services:
        settings = load_settings(services)
        if changes := {field: value for field, value in values.items() if value is not None}:
            settings = save_settings(services, settings.model_copy(update=changes))
    state = "on" if settings.in_and_out else "off"
    print_line(f"In-and-out mode is {state}. A visit lasts at most {settings.max_visit_hours} h.")


@app.command("here")
def print_roll_call(
    html_path: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", parser=parse_local_path, help="Save a page to print.")
    ] = None,
    as_json: JsonOption = False,
    gallery_location: GalleryOption = None,
) -> None:
    """List who is here, and who never checked out."""
    with _open_services(gallery_location) as services:
        roll_call = load_roll_call(services)
    if html_path:
        save_roll_call(html_path, roll_call)
    statuses = [("present", each) for each in roll_call.present] + [("overdue", each) for each in roll_call.overdue]
    if as_json:
        for status, attendee in statuses:
            person = attendee.person
            print_json(
                {
                    "status": status,
                    "person_id": person.id,
                    "name": person.name,
                    "member_id": person.member_id,
                    "group": person.group,
                    "time": attendee.arrival_time.isoformat("T", "seconds"),
                    "station": attendee.station,
                    "check_in_id": attendee.check_in_id,
                }
            )
        return
    rows = [(each.display_name, _format_time(each.arrival_time), each.station, status) for status, each in statuses]
    _print_table(("Name", "Arrived", "Station", "Status"), rows, "Nobody is here.")
    if rows and not roll_call.in_and_out:
        print_error(f"In-and-out mode is off: these are the check-ins of the last {roll_call.max_visit_hours} h.")


@app.command("hours")
def export_hours(
    output_path: CsvPathArgument = None,
    since: SinceOption = None,
    until: UntilOption = None,
    id_or_name: PersonOption = None,
    semicolons: SemicolonsOption = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Write the hours per person and week as CSV, in whole weeks."""
    with _open_services(gallery_location) as services:
        rows = compute_weekly_hours(services, *get_day_range(since, until), _find_person_id(services, id_or_name))
    cells = format_hours_cells(rows, decimal_comma=semicolons)
    if output_path:
        save_table(output_path, HOURS_HEADINGS, cells, semicolons)
        print_line(f"Wrote {len(rows):,} row{'' if len(rows) == 1 else 's'} to {output_path}.")
    else:
        write_table(sys.stdout.buffer, HOURS_HEADINGS, cells, semicolons)
    if count := sum(len(row.total.missing_check_outs) + len(row.total.missing_check_ins) for row in rows):
        print_error(f"Unpaired entries, which add no hours: {count:,}. See `eigenblock attendance unpaired`.")


@app.command("unpaired")
def print_unpaired_entries(
    since: SinceOption = None,
    until: UntilOption = None,
    id_or_name: PersonOption = None,
    gallery_location: GalleryOption = None,
) -> None:
    """List the entries that lack their check-out or check-in, in whole weeks."""
    with _open_services(gallery_location) as services:
        rows = compute_weekly_hours(services, *get_day_range(since, until), _find_person_id(services, id_or_name))
        names = load_display_names(services.gallery)
    cells = [
        (
            _format_time(get_local_time(entry.timestamp, entry.utc_offset)),
            names.get(entry.person_id, row.person.name),
            missing,
            entry.station,
            entry.id[:ID_PREFIX_LENGTH],
        )
        for row in rows
        for missing, entries in (("check-out", row.total.missing_check_outs), ("check-in", row.total.missing_check_ins))
        for entry in entries
    ]
    _print_table(("Time", "Name", "Missing", "Station", "Entry"), sorted(cells), "No unpaired entries.")


@app.command("add")
def add_log_entry(
    id_or_name: Annotated[str, typer.Argument(metavar="PERSON", help="An id or a name.")],
    time: Annotated[datetime, TIME_OPTION],
    reason: ReasonOption,
    direction: DirectionOption = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Add an entry that was not recorded."""
    with _open_services(gallery_location) as services:
        if not direction and load_settings(services).in_and_out:
            raise typer.BadParameter("In in-and-out mode, an entry needs --direction.")
        person_id = services.gallery.find(id_or_name).id
        _print_amendment(add_entry(services, person_id, time, Direction(direction) if direction else None, reason))


@app.command("correct")
def correct_log_entry(
    entry_id: EntryArgument,
    reason: ReasonOption,
    time: Annotated[datetime | None, TIME_OPTION] = None,
    direction: DirectionOption = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Change an entry's time or direction."""
    with _open_services(gallery_location) as services:
        _print_amendment(correct_entry(services, entry_id, reason, time, Direction(direction) if direction else None))


@app.command("void")
def void_log_entry(entry_id: EntryArgument, reason: ReasonOption, gallery_location: GalleryOption = None) -> None:
    """Remove an entry. The audit trail retains it."""
    with _open_services(gallery_location) as services:
        _print_amendment(void_entry(services, entry_id, reason))


@app.command("audit")
def print_audit_trail(
    id_or_name: PersonOption = None, as_json: JsonOption = False, gallery_location: GalleryOption = None
) -> None:
    """List the added, corrected and voided entries, oldest change first."""
    with _open_services(gallery_location) as services:
        amendments = list_amendments(services.gallery, _find_person_id(services, id_or_name))[::-1]
        names = load_display_names(services.gallery)
    if as_json:
        for amendment in amendments:
            print_json(
                {
                    "time": amendment.time.isoformat("T", "seconds"),
                    "station": amendment.station,
                    "person_id": amendment.person_id,
                    "action": amendment.action,
                    "old": _create_version_record(amendment.old),
                    "new": _create_version_record(amendment.new),
                    "reason": amendment.reason,
                }
            )
        return
    rows = [
        (_format_time(each.time), names.get(each.person_id, ""), each.action, _describe_change(each), each.reason)
        for each in amendments
    ]
    _print_table(("Changed", "Name", "Action", "Entry", "Reason"), rows, "No changes.")


@contextmanager
def _open_services(gallery_location: str | None) -> Iterator[KioskServices]:
    with Gallery(gallery_location) as gallery:
        yield KioskServices(gallery)


def _find_person_id(services: KioskServices, id_or_name: str | None) -> str | None:
    return None if id_or_name is None else services.gallery.find(id_or_name).id


def _create_version_record(version: EntryVersion | None) -> dict[str, object] | None:
    return version and {
        "check_in_id": version.id,
        "time": version.local_time.isoformat("T", "seconds"),
        "direction": version.direction,
        "way": version.method,
        "station": version.station,
    }


def _format_time(time: datetime) -> str:
    return time.isoformat(" ", "minutes")


def _describe_change(amendment: Amendment) -> str:
    return " -> ".join(
        f"{version.id[:ID_PREFIX_LENGTH]} {version.direction or 'check-in'} {_format_time(version.local_time)}"
        for version in (amendment.old, amendment.new)
        if version
    )


def _print_amendment(amendment: Amendment) -> None:
    print_line(f"{amendment.action.capitalize()}: {_describe_change(amendment)}")


def _print_table(headers: tuple[str, ...], rows: Sequence[tuple[str, ...]], empty_message: str) -> None:
    print_lines(format_table(headers, rows) if rows else [empty_message])
