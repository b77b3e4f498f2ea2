"""The members and size limits of an archive."""

import zipfile
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

from PIL import Image
from pydantic import BaseModel, NonNegativeInt, PositiveInt
from sqlalchemy import Column, Table

from eigenblock.core.gallery.errors import CorruptImageError
from eigenblock.core.gallery.migrations import VersionedSchema
from eigenblock.core.gallery.schema import people, tombstones

type Row = dict[str, Any]

MANIFEST_NAME = "eigenblock.json"
MAX_ARCHIVE_BYTES = 32 * 2**30  # compressed or uncompressed
MAX_ITEM_BYTES = 2**20  # one image or one line
MAX_IMAGE_SIDE = 512  # pixels
SIZE_LIMIT_MESSAGE = f"an archive can hold at most {MAX_ARCHIVE_BYTES // 2**30} GiB"

# What the ZIP, JSON and PNG decoders and row validation raise on corrupt data.
CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, Image.DecompressionBombError),
    *(ValueError, TypeError, KeyError, OverflowError, CorruptImageError),
)


class Manifest(BaseModel, strict=True):
    """The content of the member MANIFEST_NAME. The field names are its JSON keys."""

    format: PositiveInt
    rows: dict[str, NonNegativeInt]  # the row count by table name


def list_archived_tables(schema: VersionedSchema, format_version: int) -> list[Table]:
    """Return the tables in an archive of `format_version`, each after the tables that it references."""
    return [table for table in schema.list_tables(format_version) if table.info.get("archived", True)]


def get_key_column(table: Table) -> Column[Any]:
    """Return the primary key of an archived table, which is one column."""
    (column,) = table.primary_key
    return column


def get_owner_id(table: Table, row: Row) -> str | None:
    """Return the id of the person to whom `row` belongs, if any."""
    return row["id"] if table.name == people.name else row.get("person_id")


def list_identifiers(table: Table, row: Row) -> list[str]:
    """Return the row's id and its owner's id. A tombstone for either one excludes the row."""
    return [row[name] for name in ("id", "person_id") if row.get(name) and table.name != tombstones.name]


def list_referenced_tables(tables: Iterable[Table]) -> set[str]:
    """Return the names of the tables that the foreign keys of `tables` reference."""
    return {key.column.table.name for table in tables for key in table.foreign_keys}


def list_references(table: Table, row: Row) -> list[tuple[str, str]]:
    """Return (table name, key) for each row that `row` references."""
    return [(name, key) for name, column_name in _list_foreign_keys(table) if (key := row.get(column_name)) is not None]


@cache
def _list_foreign_keys(table: Table) -> list[tuple[str, str]]:
    """Return (referenced table name, column name) for each foreign key."""
    return [(key.column.table.name, key.parent.name) for key in table.foreign_keys]
