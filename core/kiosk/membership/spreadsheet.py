"""Parsing of a membership list, as a spreadsheet saves it in CSV format."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from pathlib import Path

import webencodings

from eigenblock.core.common.text import InvalidNameError, get_search_key, normalize_name
from eigenblock.core.errors import EigenblockError

MAX_FILE_BYTES = 20 * 2**20
MAX_HEADER_ROW = 50
DELIMITERS = ",;\t|"
EXCEL_TEXT_PATTERN = re.compile(r'="(.*)"|\'(.*)')  # the two notations that make Excel keep a cell as text
SCIENTIFIC_NOTATION_PATTERN = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
EXCEL_ERROR_PATTERN = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NULL|NUM|DIV/0)!|#+)")


class MemberListError(EigenblockError):
    """The file cannot be read as a membership list. Nothing was imported."""


class MemberListEncodingError(MemberListError):
    """The file is not valid text in the requested encoding."""


class Field(StrEnum):
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    MEMBER_ID = "member ID"
    GROUP = "group"
    PHOTO = "photo"


# Headings without case, diacritics, spaces and punctuation.
HEADING_PATTERNS = {
    Field.NAME: "(full|member|members|display)?name|nombre(completo)?|nom(complet)?",
    Field.FIRST_NAME: "(first|given|fore)name|vorname|prenom",
    Field.LAST_NAME: "(last|family|sur)name|nachname|apellidos?",
    Field.MEMBER_ID: "id|member(ship)?(id|no|nr|number)|mitglieds(nummer|nr)",
    Field.GROUP: "group(name)?|gruppe|grupo|groupe",
    Field.PHOTO: "(photo|picture|image|foto)(path|file|filename)?",
}


@dataclass(frozen=True)
class MemberRow:
    line_number: int
    name: str
    member_id: str | None = None
    group: str | None = None
    photo_path: Path | None = None


@dataclass(frozen=True, order=True)
class RowError:
    line_number: int
    message: str


@dataclass(frozen=True)
class MemberList:
    rows: list[MemberRow]
    errors: list[RowError]
    has_group_column: bool
    ignored_headings: list[str]


def read_member_list(path: Path, encoding: str = "utf-8") -> MemberList:
    """Parse the file, or raise `MemberListError`. A byte order mark overrides `encoding`."""
    text = _read_text(path, encoding)
    delimiter, header_line, headings = _find_header(path, text)
    index_by_field = _map_headings(path, header_line, headings)
    rows, errors = [], []
    try:
        for line_number, cells in _iterate_records(text, delimiter, strict=True):
            if line_number <= header_line or not any(cells) or cells == headings:
                continue
            try:
                if any(cells[len(headings) :]):
                    raise ValueError(f"The row has more cells than the header. Quote text that contains {delimiter!r}.")
                values = {field: cells[index] if index < len(cells) else "" for field, index in index_by_field.items()}
                rows.append(_parse_row(line_number, values, path.parent))
            except (ValueError, InvalidNameError) as error:
                errors.append(RowError(line_number, str(error)))
    except csv.Error as error:
        raise MemberListError(f"{path}, {error}. Check its quotation marks.") from error
    used_indices = set(index_by_field.values())
    ignored_headings = [heading for index, heading in enumerate(headings) if heading and index not in used_indices]
    return MemberList(rows, errors, Field.GROUP in index_by_field, ignored_headings)


def _read_text(path: Path, encoding: str) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise MemberListError(f"{path} exceeds the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        return str(webencodings.decode(content, encoding, errors="strict")[0])
    except OSError as error:
        raise MemberListError(f"Cannot read {path}: {error.strerror}.") from error
    except LookupError as error:
        raise MemberListError(f"Unknown encoding {encoding!r}.") from error
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        advice = 'Save it as "CSV UTF-8", or give its encoding, such as --encoding windows-1252.'
        message = f"{path}, line {line_number}: the text is not {error.encoding}. {advice}"
        raise MemberListEncodingError(message) from error


def _iterate_records(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its stripped cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, [cell.strip() for cell in cells]
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line_number}: {error}") from error


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """Return the delimiter, line number and cells of the record with the most known headings, including a name."""
    start = "".join(islice(io.StringIO(text[: csv.field_size_limit()], newline=""), MAX_HEADER_ROW))
    candidates = []
    for delimiter in DELIMITERS:
        for line_number, cells in _iterate_records(start, delimiter, strict=False):
            fields = set(map(_identify_heading, cells)) - {None}
            if Field.NAME in fields or {Field.FIRST_NAME, Field.LAST_NAME} <= fields:
                candidates.append(((len(fields), -line_number, len(cells)), (delimiter, line_number, cells)))
    if not candidates:
        raise MemberListError(
            f'{path} is not a CSV file with a "Name" column in its first {MAX_HEADER_ROW} lines. '
            "Add a header row: Name, and optionally Member ID, Group and Photo."
        )
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _identify_heading(heading: str) -> Field | None:
    key = re.sub(r"\(.*\)|[\W_]", "", get_search_key(heading.replace("#", "no")))
    return next((field for field, pattern in HEADING_PATTERNS.items() if re.fullmatch(pattern, key)), None)


def _map_headings(path: Path, line_number: int, headings: list[str]) -> dict[Field, int]:
    index_by_field: dict[Field, int] = {}
    for index, heading in enumerate(headings):
        if (field := _identify_heading(heading)) and index_by_field.setdefault(field, index) != index:
            columns = f'"{headings[index_by_field[field]]}" and "{heading}"'
            raise MemberListError(f"{path}, line {line_number}: both {columns} could be the {field}. Rename one.")
    # Beside one part of the name, "Name" is the other part: "Vorname;Name", "Nombre;Apellido".
    missing_parts = {Field.FIRST_NAME, Field.LAST_NAME} - index_by_field.keys()
    if len(missing_parts) == 1:
        index_by_field[missing_parts.pop()] = index_by_field.pop(Field.NAME)
    return index_by_field


def _parse_row(line_number: int, cells: dict[Field, str], directory: Path) -> MemberRow:
    """Raise `ValueError` or `InvalidNameError` for an invalid cell."""
    for field, cell in cells.items():
        if EXCEL_ERROR_PATTERN.fullmatch(cell):
            raise ValueError(f"The {field} is the spreadsheet error {cell}.")
    name = _parse_name(cells)
    member_id = cells.get(Field.MEMBER_ID, "")
    if match := EXCEL_TEXT_PATTERN.fullmatch(member_id):
        member_id = match[1] or match[2] or ""
    if SCIENTIFIC_NOTATION_PATTERN.fullmatch(member_id):
        raise ValueError(f"The member ID {member_id} has been rounded. Format its column as text, and save again.")
    photo = cells.get(Field.PHOTO, "").replace("\\", "/")
    if "\0" in photo:
        raise ValueError("The photo path contains a null character.")
    group = parse_label(Field.GROUP, cells.get(Field.GROUP, ""))
    return MemberRow(
        line_number, name, parse_label(Field.MEMBER_ID, member_id), group, directory / photo if photo else None
    )


def _parse_name(cells: dict[Field, str]) -> str:
    first_name, last_name = cells.get(Field.FIRST_NAME, ""), cells.get(Field.LAST_NAME, "")
    shorter, longer = sorted((first_name, last_name), key=len)
    has_full_name = shorter != longer and f" {shorter} " in f" {longer} "  # "Name,First name" with "Ada Bell,Ada"
    text = cells.get(Field.NAME) or (longer if has_full_name else f"{first_name} {last_name}")
    name = normalize_name(re.sub("[ \u00a0]+", " ", text))
    if not any(map(str.isalnum, name)):
        raise ValueError(f"The name {name} has no letter or digit.")
    return name


def parse_label(field: Field, text: str) -> str | None:
    try:
        return normalize_name(text) if text else None
    except InvalidNameError as error:
        raise ValueError(f"The {field} is invalid. It follows the rules for names: {error}") from error
