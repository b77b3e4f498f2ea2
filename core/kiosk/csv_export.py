"""Export of check-ins as CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from eigenblock.core.gallery.records import CheckIn, is_uuid
from eigenblock.core.kiosk.csv_table import escape_cell, save_table, write_table

# The name is first: if Excel splits on the other separator, it honors quotes only at the start of a line.
COLUMN_HEADINGS = (
    "Name",
    "Local time",
    "UTC offset",
    "Way",
    "Station",
    "Person id",
    "Live",
    "Member ID",
    "Group",
    "Direction",
)
TEXT_BY_LIVE = {True: "yes", False: "no", None: ""}


def write_csv(file: BinaryIO, check_ins: Iterable[CheckIn], semicolons: bool = False) -> int:
    """Stream the check-ins to `file`, and return the row count."""
    return write_table(file, COLUMN_HEADINGS, map(_format_row, check_ins), semicolons)


def save_csv(path: Path, check_ins: Iterable[CheckIn], semicolons: bool = False) -> int:
    """Write the check-ins to `path`, and return the row count."""
    return save_table(path, COLUMN_HEADINGS, map(_format_row, check_ins), semicolons)


def _format_row(check_in: CheckIn) -> tuple[str, ...]:
    iso_time = check_in.local_time.isoformat(" ", "seconds")
    return (
        escape_cell(check_in.name),
        iso_time[:19],
        f"UTC{iso_time[19:]}",  # Excel parses a bare +01:00 as a formula
        escape_cell(check_in.method),
        escape_cell(check_in.station),
        check_in.person_id if is_uuid(check_in.person_id) else escape_cell(check_in.person_id),
        TEXT_BY_LIVE[check_in.live],
        escape_cell(check_in.member_id),
        escape_cell(check_in.group),
        check_in.direction or "",
    )
