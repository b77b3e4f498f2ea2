"""A station's local copy of what it needs while its gallery is unavailable, and its queue of undelivered check-ins."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    MetaData,
    Row,
    String,
    Table,
    bindparam,
    delete,
    insert,
    inspect,
    null,
    select,
)
from sqlalchemy.dialects import sqlite

from eigenblock.core.gallery import schema
from eigenblock.core.gallery.backends import get_default_path
from eigenblock.core.gallery.records import CheckIn, Direction
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.repositories.attendance import select_latest_entries
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method

type RowsByTable = Mapping[Table, Sequence[Row[*tuple[Any, ...]]]]

# Each has a one-column primary key, and follows the tables that it references. No image is replicated.
REPLICATED_TABLES = (schema.station_settings, schema.notices, schema.people, schema.members, schema.check_ins)
# Read from `people` instead of being queued, because only that table's rows are erased without a trace.
PERSON_FIELDS = {
    "name": schema.people.c.name,
    "member_id": schema.people.c.member_id,
    "group": schema.people.c.group_name,
}

# Exists only in replicas, so it is not part of the gallery format. Erasing a person also deletes their entries.
check_in_queue = Table(
    "check_in_queue",
    MetaData(),
    Column("position", Integer, primary_key=True),
    Column("person_id", String, ForeignKey(schema.people.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("check_in_id", String, nullable=False),
    Column("is_undo", Boolean, nullable=False),
    Column("fields", JSON, nullable=False),  # of the `CheckIn`, except `PERSON_FIELDS`
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class QueueEntry:
    position: int
    check_in: CheckIn
    is_undo: bool  # whether `check_in` is to be removed instead of added


def get_replica_path(gallery: Gallery) -> Path:
    """Return the path of this user's replica of `gallery`."""
    digest = hashlib.sha256(gallery.location_key.encode(errors="backslashreplace")).hexdigest()
    return get_default_path().with_name("replicas") / f"{digest[:16]}.db"


def read_replicated_rows(source: Repositories, history_start: float, open_visit_start: float) -> RowsByTable:
    """Return the rows for `Replica.store_rows`.

    They include every check-in since the timestamp `history_start`, and the earlier arrivals since `open_visit_start`
    that had no departure by then.
    """
    queries = {table: select(table) for table in REPLICATED_TABLES}
    people_columns = (null().label(each.name) if each.name == "claim_code" else each for each in schema.people.c)
    queries[schema.people] = select(*people_columns)  # claim codes are not hashed, and not needed offline
    latest = select_latest_entries(open_visit_start, history_start).subquery()
    is_open_visit = schema.check_ins.c.id.in_(select(latest.c.id).where(latest.c.direction == Direction.IN.value))
    is_recent = schema.check_ins.c.at >= history_start
    queries[schema.check_ins] = queries[schema.check_ins].where(is_recent | is_open_visit)
    return {table: source.connection.execute(query).all() for table, query in queries.items()}


class Replica(Gallery):
    """A SQLite gallery, so it is owner-only, durable and securely erased, and the kiosk's rules run on it unchanged."""

    def store_rows(self, rows_by_table: RowsByTable) -> None:
        """Make the replicated tables equal to `rows_by_table`, but retain the queued check-ins and their people."""
        with self.change() as transaction:
            connection = transaction.connection
            check_in_queue.create(connection, checkfirst=True)
            queued_ids = set(
                chain(*connection.execute(select(check_in_queue.c.check_in_id, check_in_queue.c.person_id)))
            )
            for table, rows in rows_by_table.items():
                _replace_rows(connection, table, rows, queued_ids)

    def store_snapshot(self, method: Method, snapshot: GallerySnapshot) -> None:
        """Store the descriptors of the replicated people, for `roster` to return after a restart."""
        descriptors = {person_id: snapshot.get_descriptors(index) for index, person_id in enumerate(snapshot.ids)}
        with self.change() as transaction:
            stored = {person_id: data for person_id, _, data in transaction.descriptors.iterate_entries(method)}
            transaction.descriptors.remove_for_people(stored.keys() - descriptors.keys())
            changed = {
                person_id: descriptors[person_id]
                for person_id in descriptors.keys() & transaction.people.list_names().keys()
                if stored.get(person_id) != descriptors[person_id].astype("<f4").tobytes()
            }
            transaction.descriptors.store_for_people(method, changed)

    def remove_unqueued_people(self) -> None:
        """Erase everyone who has no entry in the queue."""
        with self.change() as transaction:
            check_in_queue.create(transaction.connection, checkfirst=True)
            is_unqueued = schema.people.c.id.not_in(select(check_in_queue.c.person_id))
            transaction.connection.execute(delete(schema.people).where(is_unqueued))

    def enqueue_check_in(self, transaction: Transaction, check_in: CheckIn, is_undo: bool = False) -> None:
        """Append an entry in `transaction`, which is a transaction of this replica."""
        fields = {field: value for field, value in check_in._asdict().items() if field not in PERSON_FIELDS}
        row = {"person_id": check_in.person_id, "check_in_id": check_in.id, "is_undo": is_undo, "fields": fields}
        transaction.connection.execute(insert(check_in_queue), row)

    def list_queue(self, limit: int | None = None) -> list[QueueEntry]:
        """Return the first `limit` entries, in the order of their insertion."""
        columns = check_in_queue.c
        query = select(columns.position, columns.is_undo, columns.fields, *PERSON_FIELDS.values())
        query = query.join_from(check_in_queue, schema.people).order_by(columns.position).limit(limit)
        with self.read() as repositories:
            connection = repositories.connection
            rows = connection.execute(query).all() if inspect(connection).has_table(check_in_queue.name) else []
        return [
            QueueEntry(position, CheckIn(**fields, **dict(zip(PERSON_FIELDS, values, strict=True))), is_undo)
            for position, is_undo, fields, *values in rows
        ]

    def remove_queue_entry(self, entry: QueueEntry) -> None:
        with self.change() as transaction:
            transaction.connection.execute(delete(check_in_queue).where(check_in_queue.c.position == entry.position))


def _replace_rows(
    connection: Connection, table: Table, rows: Sequence[Row[*tuple[Any, ...]]], retained_keys: set[str]
) -> None:
    """Write only the differences. A changed row is updated, since deleting it would cascade to the queue."""
    (key,) = table.primary_key
    stale_keys = set(connection.scalars(select(key))) - {row._mapping[key.name] for row in rows} - retained_keys
    if stale_keys:
        connection.execute(delete(table).where(key == bindparam("stale")), [{"stale": each} for each in stale_keys])
    if changed_rows := set(rows) - set(connection.execute(select(table))):
        statement = sqlite.insert(table)
        statement = statement.on_conflict_do_update([key], set_=dict(statement.excluded))
        connection.execute(statement, [row._asdict() for row in changed_rows])
