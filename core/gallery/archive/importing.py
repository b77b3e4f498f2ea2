"""Merges an archive into a gallery: validates all rows, then inserts them in short transactions."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic, sleep

from sqlalchemy import Connection, Table, bindparam, insert, select
from sqlalchemy.exc import IntegrityError

from eigenblock.core.gallery.archive.layout import (
    Row,
    get_key_column,
    get_owner_id,
    list_archived_tables,
    list_identifiers,
)
from eigenblock.core.gallery.archive.reading import RowValidator, iterate_rows, open_archive
from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.schema import people, samples, tombstones
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction

type Batch = dict[str, list[Row]]  # by table name

# A transaction ends at the first change of owner after either limit, or at MAX_BATCH_ROWS.
BATCH_ROWS, BATCH_BYTES = 2000, 4 * 2**20
MAX_BATCH_ROWS = 10_000
# SQLite has no lock queue: a waiting process retries every 0.1 s, so the lock must be free for longer than that.
PAUSE_SECONDS = 0.12


@dataclass
class ImportResult:
    """Row counts by table name."""

    inserted: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # deleted from the gallery earlier
    retained: Counter[str] = field(default_factory=Counter)  # in the gallery, but deleted according to the archive


def import_archive(
    gallery: Gallery, path: Path | str, restore_deleted: bool = False, validate_row: RowValidator | None = None
) -> ImportResult:
    """Insert every row whose key the gallery lacks, except deleted ones unless `restore_deleted` is true.

    An invalid archive changes nothing. An interrupted import leaves each person complete or absent, and can be
    repeated. The columns that were added since the archive's format get their defaults.
    """
    result = ImportResult()
    tables = list_archived_tables(gallery.schema, gallery.schema.latest_format)
    # SQLite stores a database without a name in an anonymous, owner-only temporary file.
    with open_archive(Path(path)) as archive, closing(sqlite3.connect("")) as spool:
        _spool_rows(spool, iterate_rows(archive, gallery.schema, validate_row))
        resume_time = 0.0
        for batch in _iterate_batches(spool):
            sleep(max(0, resume_time - monotonic()))
            with gallery.change() as transaction:
                for table in tables:
                    if rows := batch.get(table.name):
                        _import_rows(transaction, tables, table, rows, restore_deleted, result)
            resume_time = monotonic() + PAUSE_SECONDS
    return result


def _spool_rows(spool: sqlite3.Connection, rows: Iterable[tuple[Table, Row]]) -> None:
    entries = ((get_owner_id(table, row), str(table.name), pickle.dumps(row)) for table, row in rows)
    try:
        spool.execute("CREATE TABLE spooled (owner_id, table_name, content)")
        spool.executemany("INSERT INTO spooled VALUES (?, ?, ?)", entries)
        spool.execute("CREATE INDEX by_owner ON spooled (owner_id)")
    except sqlite3.Error as error:
        raise GalleryError(f"Cannot write a temporary file, so nothing was imported: {error}.") from error


def _iterate_batches(spool: sqlite3.Connection) -> Iterator[Batch]:
    """Yield the rows without an owner, which include the tombstones, and then each person's rows."""
    batch: Batch = defaultdict(list)
    row_count, byte_count, previous_owner_id = 0, 0, None
    for owner_id, table_name, content in spool.execute("SELECT * FROM spooled ORDER BY owner_id, rowid"):
        is_full = row_count >= BATCH_ROWS or byte_count >= BATCH_BYTES
        if (is_full and (owner_id is None or owner_id != previous_owner_id)) or row_count >= MAX_BATCH_ROWS:
            yield batch
            batch, row_count, byte_count = defaultdict(list), 0, 0
        batch[table_name].append(pickle.loads(content))
        row_count, byte_count, previous_owner_id = row_count + 1, byte_count + len(content), owner_id
    yield batch


def _import_rows(
    transaction: Transaction,
    tables: Sequence[Table],
    table: Table,
    rows: list[Row],
    restore_deleted: bool,
    result: ImportResult,
) -> None:
    rows = _select_missing_rows(transaction.connection, table, rows)
    if table.name == tombstones.name:  # an import deletes nothing, and no existing row has a tombstone
        for other in tables:
            if "id" in other.c and other is not table:
                missing_rows = _select_missing_rows(transaction.connection, other, rows)
                result.retained[other.name] += len(rows) - len(missing_rows)
                rows = missing_rows
    deleted_ids = transaction.tombstones.find({each for row in rows for each in list_identifiers(table, row)})
    if restore_deleted:
        transaction.tombstones.remove(deleted_ids)
    elif deleted_ids:
        allowed_rows = [row for row in rows if deleted_ids.isdisjoint(list_identifiers(table, row))]
        result.skipped[table.name] += len(rows) - len(allowed_rows)
        rows = allowed_rows
    if not rows:
        return
    try:
        transaction.connection.execute(insert(table), rows)
    except IntegrityError:
        message = f"The import stopped: a row of {table.name} conflicts with another. Only earlier batches were stored."
        raise GalleryError(message) from None
    result.inserted[table.name] += len(rows)
    transaction.invalidates_snapshots |= table.name == people.name
    if table.name == samples.name:
        transaction.invalidate_descriptors({row["person_id"] for row in rows})


def _select_missing_rows(connection: Connection, table: Table, rows: Iterable[Row]) -> list[Row]:
    """Return the rows whose primary key is not in `table`."""
    key_column = get_key_column(table)
    rows_by_key = {row[key_column.name]: row for row in rows}
    query = select(key_column).where(key_column.in_(bindparam("keys")))
    existing_keys = set(connection.scalars(query, {"keys": list(rows_by_key)}))
    return [row for key, row in rows_by_key.items() if key not in existing_keys]
