"""Removes deleted rows from an archive that this version wrote."""

import json
import zipfile
from collections.abc import Iterator, Set
from pathlib import Path

from sqlalchemy import Table

from eigenblock.core.gallery.archive.layout import Row, list_archived_tables, list_identifiers
from eigenblock.core.gallery.archive.reading import (
    iterate_lines,
    iterate_records,
    open_archive,
    read_manifest,
    translate_errors,
)
from eigenblock.core.gallery.archive.writing import create_archive
from eigenblock.core.gallery.migrations import VersionedSchema
from eigenblock.core.gallery.schema import pending_samples, people, samples, tombstones


def read_ids(path: Path, *tables: Table) -> set[str]:
    """Return the ids that the archive holds in `tables`."""
    row_ids = set[str]()
    with open_archive(path) as archive:
        for table in tables:
            with translate_errors(archive, f"{table.name}.jsonl"):
                row_ids.update(record["id"] for record in iterate_records(archive, table.name))
    return row_ids


def purge_archive(path: Path, schema: VersionedSchema, deleted_ids: Set[str]) -> None:
    """If the archive holds a deleted person or face, rewrite it atomically with tombstones instead of deleted rows."""
    if deleted_ids.isdisjoint(read_ids(path, people, samples, pending_samples)):
        return
    with open_archive(path) as archive:
        format_version = read_manifest(archive, schema).format
    # The source is closed first, because Windows cannot replace an open file.
    with create_archive(path, format_version) as writer, open_archive(path) as archive:
        for table in list_archived_tables(schema, format_version):
            if table.name == tombstones.name:
                writer.write_table(table.name, ({"id": row_id} for row_id in read_ids(path, table) | deleted_ids))
            else:
                writer.write_table(table.name, _iterate_retained_records(archive, table, deleted_ids))


def _iterate_retained_records(archive: zipfile.ZipFile, table: Table, deleted_ids: Set[str]) -> Iterator[Row | bytes]:
    """Parsing would take most of the time, so a line is copied if none of its strings can be a deleted id."""
    has_images, encoded_ids = "picture" in table.c, {row_id.encode() for row_id in deleted_ids}
    with translate_errors(archive, f"{table.name}.jsonl"):
        for line in iterate_lines(archive, table.name):
            if not has_images and b"\\" not in line and encoded_ids.isdisjoint(line.split(b'"')):
                yield line
            elif deleted_ids.isdisjoint(list_identifiers(table, record := json.loads(line))):
                yield record | {"picture": archive.read(record["picture"])} if has_images else record
