"""Queries on the audit trail of the check-in log. Rows are never updated, and are deleted only with their person."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import RowMapping, select

from eigenblock.core.gallery.records import get_local_time, get_utc_offset_seconds
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import ENTRY_VERSION_COLUMNS, amendments


class EntryVersion(NamedTuple):
    """A copy of a check-in. The fields correspond to `schema.ENTRY_VERSION_COLUMNS`."""

    id: str
    timestamp: float
    utc_offset: int
    direction: str | None
    method: str
    station: str

    @property
    def local_time(self) -> datetime:
        return get_local_time(self.timestamp, self.utc_offset)


class Amendment(NamedTuple):
    id: str
    person_id: str
    time: datetime  # when the operator made it
    station: str  # where the operator made it
    old: EntryVersion | None
    new: EntryVersion | None
    reason: str

    @property
    def action(self) -> str:
        return "added" if self.old is None else "voided" if self.new is None else "corrected"


class AmendmentRepository(Repository):
    def add(self, amendment: Amendment) -> None:
        row: dict[str, object] = {
            "id": amendment.id,
            "person_id": amendment.person_id,
            "at": amendment.time.timestamp(),
            "utc_offset": get_utc_offset_seconds(amendment.time),
            "station": amendment.station,
            "reason": amendment.reason,
        }
        for prefix, version in (("old", amendment.old), ("new", amendment.new)):
            if version:
                row |= {f"{prefix}_{name}": value for name, value in zip(ENTRY_VERSION_COLUMNS, version, strict=True)}
        self._insert_rows(amendments, [row])

    def list_recent(self, person_id: str | None = None, limit: int | None = None) -> list[Amendment]:
        """Return up to `limit` amendments, newest first."""
        query = select(amendments).order_by(amendments.c.at.desc()).limit(limit)
        if person_id:
            query = query.where(amendments.c.person_id == person_id)
        return [
            Amendment(
                row["id"],
                row["person_id"],
                get_local_time(row["at"], row["utc_offset"]),
                row["station"],
                _read_version(row, "old"),
                _read_version(row, "new"),
                row["reason"],
            )
            for row in self._connection.execute(query).mappings()
        ]


def _read_version(row: RowMapping, prefix: str) -> EntryVersion | None:
    values = [row[f"{prefix}_{name}"] for name in ENTRY_VERSION_COLUMNS]
    return None if None in values[:3] else EntryVersion._make(values)
