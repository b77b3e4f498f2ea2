"""Reads and validates an archive of any supported format."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError
from sqlalchemy import Table

from eigenblock.core.gallery.archive.layout import (
    CORRUPTION_ERRORS,
    MANIFEST_NAME,
    MAX_ARCHIVE_BYTES,
    MAX_ITEM_BYTES,
    SIZE_LIMIT_MESSAGE,
    Manifest,
    Row,
    get_key_column,
    list_archived_tables,
    list_referenced_tables,
    list_references,
)
from eigenblock.core.gallery.archive.row_codec import RowCodec
from eigenblock.core.gallery.errors import InvalidArchiveError
from eigenblock.core.gallery.migrations import VersionedSchema

# Receives a table's name and a row, and raises ValueError if a higher layer could not use the row.
type RowValidator = Callable[[str, Row], None]


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        if path.stat().st_size > MAX_ARCHIVE_BYTES:
            raise InvalidArchiveError(f"{path} is too large: {SIZE_LIMIT_MESSAGE}.")
        return zipfile.ZipFile(path)
    except OSError as error:
        raise InvalidArchiveError(f"Cannot read {path}: {error.strerror}.") from error
    except CORRUPTION_ERRORS as error:
        raise InvalidArchiveError(f"{path} is not an Eigenblock archive, or is truncated.") from error


def read_manifest(archive: zipfile.ZipFile, schema: VersionedSchema) -> Manifest:
    if MANIFEST_NAME not in archive.namelist():
        raise InvalidArchiveError(f"{archive.filename} is not an Eigenblock archive.")
    if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
        raise InvalidArchiveError(f"{archive.filename} is too large when uncompressed: {SIZE_LIMIT_MESSAGE}.")
    with translate_errors(archive, MANIFEST_NAME):
        content = json.loads(_read_member(archive, MANIFEST_NAME))
        if content["format"] > schema.latest_format:  # before validation, since a newer manifest may differ
            raise InvalidArchiveError(f"{archive.filename} comes from a newer Eigenblock. Upgrade to import it.")
        try:
            manifest = Manifest.model_validate(content)
        except ValidationError:
            raise ValueError("expected a positive format and a row count for each table") from None
        for table in list_archived_tables(schema, manifest.format):
            if table.name not in manifest.rows:
                raise ValueError(f"the row count of {table.name} is missing")
    return manifest


def iterate_lines(archive: zipfile.ZipFile, table_name: str) -> Iterator[bytes]:
    """Yield the lines of a table, except blank ones."""
    # Wrapped, because zipfile's own `readline` is written in Python.
    with io.BufferedReader(cast(zipfile.ZipExtFile, archive.open(f"{table_name}.jsonl"))) as member:
        while line := _check_item_size(member.readline(MAX_ITEM_BYTES + 1)):
            if not line.isspace():
                yield line


def iterate_records(archive: zipfile.ZipFile, table_name: str) -> Iterator[Any]:
    """Yield the JSON records of a table, unvalidated."""
    return map(json.loads, iterate_lines(archive, table_name))


def iterate_rows(
    archive: zipfile.ZipFile, schema: VersionedSchema, validate_row: RowValidator | None = None
) -> Iterator[tuple[Table, Row]]:
    """Yield every row, after the rows that it references. Raise InvalidArchiveError at the first invalid one."""
    manifest, read_image = read_manifest(archive, schema), partial(_read_member, archive)
    tables = list_archived_tables(schema, manifest.format)
    keys_by_table = {name: set[str]() for name in list_referenced_tables(tables)}
    for table in tables:
        codec, row_count = RowCodec(schema.list_columns(table, manifest.format)), 0
        with translate_errors(archive, f"{table.name}.jsonl"):
            for record in iterate_records(archive, table.name):
                row = codec.decode_record(record, read_image)
                if any(key not in keys_by_table[name] for name, key in list_references(table, row)):
                    raise ValueError("the archive references rows that it lacks")
                if validate_row:
                    validate_row(table.name, row)
                if table.name in keys_by_table:
                    keys_by_table[table.name].add(row[get_key_column(table).name])
                row_count += 1
                yield table, row
            if row_count != manifest.rows[table.name]:
                raise ValueError(f"found {row_count} rows, expected {manifest.rows[table.name]}")


def _read_member(archive: zipfile.ZipFile, member_name: str) -> bytes:
    with archive.open(member_name) as member:
        return _check_item_size(member.read(MAX_ITEM_BYTES + 1))


def _check_item_size(item: bytes) -> bytes:
    if len(item) > MAX_ITEM_BYTES:
        raise ValueError(f"a line or an image can be at most {MAX_ITEM_BYTES // 2**20} MiB")
    return item


@contextmanager
def translate_errors(archive: zipfile.ZipFile, member_name: str) -> Iterator[None]:
    try:
        yield
    except CORRUPTION_ERRORS as error:
        message = f"{archive.filename} is corrupt, and was not used. In {member_name}: {error}"
        raise InvalidArchiveError(message) from error
