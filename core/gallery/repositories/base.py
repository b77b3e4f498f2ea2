"""The base class of the repositories."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, insert, select

from eigenblock.core.gallery.schema import tombstones

SECONDS_PER_DAY = 86400


class Repository:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _insert_rows(self, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:  # SQLAlchemy would execute an empty list as one INSERT of default values
            self._connection.execute(insert(table), rows)

    def _delete_rows(self, table: Table, *conditions: ColumnElement[bool]) -> int:
        """Return the number of deleted rows. An archived row with an id leaves a tombstone; a cascade leaves none."""
        if "id" in table.c and table.info.get("archived", True):
            deleted_ids = select(table.c.id).where(*conditions, ~exists().where(tombstones.c.id == table.c.id))
            self._connection.execute(insert(tombstones).from_select(["id"], deleted_ids))
        return self._connection.execute(delete(table).where(*conditions)).rowcount
