"""Writing of tables as CSV that Excel opens correctly."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.errors import EigenblockError


def write_table(
    file: BinaryIO, headings: Sequence[str], rows: Iterable[Iterable[object]], semicolons: bool = False
) -> int:
    """Stream `rows` to `file`, and return their count. `semicolons` is for locales with a decimal comma.

    The caller must pass users' text through `escape_cell`.
    """
    stream = codecs.getwriter("utf-8-sig")(file)  # Excel needs the byte order mark to detect UTF-8
    writer = csv.writer(stream, delimiter=";" if semicolons else ",", quoting=csv.QUOTE_ALL)
    writer.writerow(headings)
    row_count = 0
    for row in rows:
        writer.writerow(row)
        row_count += 1
    return row_count


def save_table(path: Path, headings: Sequence[str], rows: Iterable[Iterable[object]], semicolons: bool = False) -> int:
    """Write the CSV file to `path`, readable only by its owner, and return the row count."""
    if path.suffix.lower() != ".csv":  # Excel needs the suffix, and a mistyped path could overwrite the gallery
        raise EigenblockError(f"{path} was not written: the file's name must end in .csv.")
    try:
        with write_private_file(path) as file:
            return write_table(file, headings, rows, semicolons)
    except OSError as error:
        raise EigenblockError(f"Cannot write {path}: {error.strerror}.") from error


def escape_cell(cell: str | None) -> str:
    """Prefix an apostrophe unless `cell` starts with a letter, so it is not parsed as a formula, number or date."""
    if not cell:
        return ""
    return cell if cell[0].isalpha() else f"'{cell}"
