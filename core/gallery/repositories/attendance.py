"""The queries on the check-in log from which attendance is derived."""

from typing import Any, NamedTuple

from sqlalchemy import Select, and_, func, select, tuple_

from eigenblock.core.gallery.records import Direction
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import check_ins


class AttendanceEntry(NamedTuple):
    """A check-in without its person's columns, which reports would otherwise read once per entry."""

    id: str
    person_id: str
    timestamp: float
    utc_offset: int
    direction: str | None
    station: str


_columns = check_ins.c
_ENTRY_QUERY = select(*_columns["id", "person_id", "at", "utc_offset", "direction", "station"])
_IS_ARRIVAL = _columns.direction.is_distinct_from(Direction.OUT.value)


class AttendanceRepository(Repository):
    def list_page(
        self, start: float, end: float, limit: int, after: AttendanceEntry | None, person_id: str | None
    ) -> list[AttendanceEntry]:
        """Return the entries from `start` to before `end` that follow `after`, oldest first.

        In a tie, a departure precedes an arrival: manual entries have whole minutes, so one visit can end as the next
        one starts.
        """
        sort_key = _columns.at, _IS_ARRIVAL, _columns.id
        query = _ENTRY_QUERY.where(_columns.at >= (after.timestamp if after else start), _columns.at < end)
        if after:
            query = query.where(tuple_(*sort_key) > (after.timestamp, after.direction != Direction.OUT, after.id))
        if person_id:
            query = query.where(_columns.person_id == person_id)
        rows = self._connection.execute(query.order_by(*sort_key).limit(limit)).all()
        return list(map(AttendanceEntry._make, rows))

    def list_latest(self, start: float, end: float, person_id: str | None = None) -> list[AttendanceEntry]:
        """Return each person's latest entry between two timestamps."""
        rows = self._connection.execute(select_latest_entries(start, end, person_id)).all()
        return list(map(AttendanceEntry._make, rows))


def select_latest_entries(start: float, end: float, person_id: str | None = None) -> Select[*tuple[Any, ...]]:
    """Build the query of `AttendanceRepository.list_latest`. In a tie, an arrival takes precedence."""
    is_selected = and_(_columns.at >= start, _columns.at <= end)
    if person_id:
        is_selected = and_(is_selected, _columns.person_id == person_id)
    rank = func.row_number().over(partition_by=_columns.person_id, order_by=(_columns.at.desc(), _IS_ARRIVAL.desc()))
    recent = _ENTRY_QUERY.add_columns(rank.label("rank")).where(is_selected).subquery()
    *entry_columns, rank_column = recent.c
    return select(*entry_columns).where(rank_column == 1)
