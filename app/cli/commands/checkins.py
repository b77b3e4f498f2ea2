"""`eigenblock checkins`: list and export the kiosk's check-ins."""

import sys
from collections.abc import Iterator
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from eigenblock.app.cli.output import iterate_table_lines, print_json, print_line
from eigenblock.app.cli.parameters import GalleryOption, JsonOption
lazy from eigenblock.core.gallery.check_in_log import iterate_check_ins
lazy from eigenblock.core.gallery.records import CheckIn
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.csv_export import save_csv, write_csv
lazy from eigenblock.core.kiosk.namesakes import ID_PREFIX_LENGTH, load_display_names

TABLE_HEADERS = ("Time", "Name", "Method", "Station", "Direction", "Entry")
MEASURED_ROW_COUNT = 10_000  # later rows are streamed, and a wider cell among them shifts its line

app = typer.Typer(help="List and export the kiosk's check-ins.", no_args_is_help=True)


def _create_date_option(name: str, help_text: str) -> Any:
    return typer.Option(name, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help_text)


DayOption = Annotated[datetime | None, _create_date_option("--day", "Only this day.")]
SinceOption = Annotated[datetime | None, _create_date_option("--since", "The first day, inclusive.")]
UntilOption = Annotated[datetime | None, _create_date_option("--until", "The last day, inclusive.")]
PersonOption = Annotated[str | None, typer.Option("--person", metavar="ID|NAME", help="Only this person.")]
CsvPathArgument = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="The CSV file to write. By default, standard output.")
]
SemicolonsOption = Annotated[
    bool, typer.Option("--semicolons", help="Separate with semicolons, for Excel with decimal commas.")
]


@app.command("list")
def print_check_ins(
    day: DayOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    id_or_name: PersonOption = None,
    as_json: JsonOption = False,
    gallery_location: GalleryOption = None,
) -> None:
    """List check-ins, oldest first, in the local time of the station that logged each."""
    with Gallery(gallery_location) as gallery:
        check_ins = _query_check_ins(gallery, day, since, until, id_or_name)
        if as_json:
            for check_in in check_ins:
                print_json(_create_record(check_in))
            return
        if (first_entry := next(check_ins, None)) is None:
            print_line("No check-ins.")
            return
        names = load_display_names(gallery)
        rows = (
            (
                entry.local_time.isoformat(" ", "seconds"),
                names.get(entry.person_id, entry.name),
                entry.method,
                entry.station,
                entry.direction or "",
                entry.id[:ID_PREFIX_LENGTH],
            )
            for entry in chain([first_entry], check_ins)
        )
        for line in iterate_table_lines(TABLE_HEADERS, rows, measured_row_count=MEASURED_ROW_COUNT):
            print(line)


@app.command("export")
def export_check_ins(
    output_path: CsvPathArgument = None,
    day: DayOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    id_or_name: PersonOption = None,
    semicolons: SemicolonsOption = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Write check-ins as CSV that opens correctly in Excel."""
    with Gallery(gallery_location) as gallery:
        check_ins = _query_check_ins(gallery, day, since, until, id_or_name)
        if output_path:
            row_count = save_csv(output_path, check_ins, semicolons)
            print_line(f"Wrote {row_count:,} check-in{'' if row_count == 1 else 's'} to {output_path}.")
        else:
            write_csv(sys.stdout.buffer, check_ins, semicolons)


def get_day_range(since: datetime | None, until: datetime | None) -> tuple[date | None, date | None]:
    if since and until and since > until:
        raise typer.BadParameter("--since is later than --until.")
    return since and since.date(), until and until.date()


def _create_record(check_in: CheckIn) -> dict[str, object]:
    return {
        "time": check_in.local_time.isoformat("T", "seconds"),
        "station": check_in.station,
        "person_id": check_in.person_id,
        "name": check_in.name,
        "check_in_id": check_in.id,
        "way": check_in.method,
        "live": check_in.live,
        "member_id": check_in.member_id,
        "group": check_in.group,
        "direction": check_in.direction,
    }


def _query_check_ins(
    gallery: Gallery,
    day: datetime | None,
    since: datetime | None,
    until: datetime | None,
    id_or_name: str | None,
) -> Iterator[CheckIn]:
    if day and (since or until):
        raise typer.BadParameter("--day cannot be combined with --since or --until.")
    first_day, last_day = get_day_range(day or since, day or until)
    gallery.get_revision()  # raises for an unusable gallery before any output is written
    return iterate_check_ins(gallery, first_day, last_day, None if id_or_name is None else gallery.find(id_or_name).id)
