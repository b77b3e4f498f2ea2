"""Writes a gallery to an archive, always in the latest format.

On SQLite a read transaction blocks writers, so each page of rows is read in its own. The archive is consistent
nevertheless: people who are added during the export are omitted, and a conflicting change restarts it.
"""

import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sqlalchemy import ColumnElement, Table, false, or_, select, true

from eigenblock.core.gallery.archive.layout import (
    CORRUPTION_ERRORS,
    Row,
    get_key_column,
    list_archived_tables,
    list_referenced_tables,
    list_references,
)
from eigenblock.core.gallery.archive.row_codec import RowCodec
from eigenblock.core.gallery.archive.writing import create_archive
from eigenblock.core.gallery.errors import GalleryError, GalleryUnavailableError
from eigenblock.core.gallery.schema import people
from eigenblock.core.gallery.store import Gallery

PAGE_ROWS, IMAGE_PAGE_ROWS = 2000, 200
MAX_ATTEMPTS = 10


class _ConcurrentChangeError(Exception):
    """An exported person was deleted, or a row references one that was added after its table was exported."""


def export_archive(
    gallery: Gallery, path: Path | str, person_ids: Collection[str] | None = None, replace: bool = False
) -> Counter[str]:
    """Write an archive atomically with mode 0600, and return the row count by table name.

    With `person_ids`, it contains only those people's rows and the rows that these reference. With `replace`, an
    existing ZIP file at `path` is overwritten.
    """
    path = Path(path)
    if path.exists() and not replace:
        raise GalleryError(f"{path} already exists, and was not modified.")
    if path.exists() and not zipfile.is_zipfile(path):
        raise GalleryError(f"{path} is not an archive, so it was not replaced.")
    for _ in range(MAX_ATTEMPTS):
        with suppress(_ConcurrentChangeError):
            return _write_archive(gallery, path, person_ids)
    raise GalleryUnavailableError(f"People were deleted during each of {MAX_ATTEMPTS} attempts to export. Try again.")


def _write_archive(gallery: Gallery, path: Path, person_ids: Collection[str] | None) -> Counter[str]:
    tables = list_archived_tables(gallery.schema, gallery.schema.latest_format)
    keys_by_table = {name: set[str]() for name in list_referenced_tables(tables)}
    with create_archive(path, gallery.schema.latest_format) as writer:
        for table in tables:
            rows = _iterate_rows(gallery, table, _build_person_filter(table, tables, person_ids))
            writer.write_table(table.name, _encode_rows(table, rows, keys_by_table))
        with gallery.read() as repositories:
            if not keys_by_table[people.name] <= repositories.people.list_names().keys():
                raise _ConcurrentChangeError
    return writer.row_counts


def _iterate_rows(gallery: Gallery, table: Table, condition: ColumnElement[bool]) -> Iterator[Row]:
    key_column, column_names = get_key_column(table), [str(column.name) for column in table.columns]
    page_size = IMAGE_PAGE_ROWS if "picture" in table.c else PAGE_ROWS
    query = page_query = select(table).where(condition).order_by(key_column).limit(page_size)
    while True:
        with gallery.read() as repositories:
            page = repositories.connection.execute(page_query).all()
        yield from (dict(zip(column_names, row, strict=True)) for row in page)
        if len(page) < page_size:
            return
        page_query = query.where(key_column > page[-1]._mapping[key_column])


def _encode_rows(table: Table, rows: Iterator[Row], keys_by_table: dict[str, set[str]]) -> Iterator[Row]:
    """Yield the records of the exported people's rows, and add their keys to `keys_by_table` if it has the table."""
    codec = RowCodec(list(table.columns))
    for row in rows:
        missing_tables = [name for name, key in list_references(table, row) if key not in keys_by_table[name]]
        if people.name in missing_tables:
            continue
        if missing_tables:
            raise _ConcurrentChangeError
        if table.name in keys_by_table:
            keys_by_table[table.name].add(row[get_key_column(table).name])
        try:
            yield codec.encode_row(row)
        except CORRUPTION_ERRORS:  # reported now, not when the backup is restored
            owner = f" of the person with id {row['person_id']}" if "person_id" in row else ""
            raise GalleryError(f"A row{owner} in the table {table.name} is corrupt, so nothing was exported.") from None


def _build_person_filter(
    table: Table, tables: Sequence[Table], person_ids: Collection[str] | None
) -> ColumnElement[bool]:
    """Return the condition for the rows of `table` that belong to `person_ids` or that their rows reference."""
    if person_ids is None:
        return true()
    if table.name == people.name:
        return table.c.id.in_(person_ids)
    if "person_id" in table.c:
        return table.c.person_id.in_(person_ids)
    foreign_keys = [key for other in tables for key in other.foreign_keys if key.references(table)]
    is_referenced = [
        key.column.in_(select(key.parent).where(_build_person_filter(key.parent.table, tables, person_ids)))
        for key in foreign_keys
    ]
    return or_(false(), *is_referenced)
