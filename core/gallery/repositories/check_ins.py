"""Queries on the check-in log."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time

from sqlalchemy import bindparam, func, insert, select

from eigenblock.core.gallery.records import CheckIn
from eigenblock.core.gallery.repositories.base import SECONDS_PER_DAY, Repository
from eigenblock.core.gallery.schema import check_ins, people

MAX_INDEX_LOOKUPS = 200  # above this number of people, scanning by time is faster than sorting their entries
UUID_TEMPLATE = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
COLUMN_BY_FIELD = {
    "id": check_ins.c.id,
    "person_id": check_ins.c.person_id,
    "timestamp": check_ins.c.at,
    "utc_offset": check_ins.c.utc_offset,
    "method": check_ins.c.way,
    "station": check_ins.c.station,
    "name": people.c.name,
    "live": check_ins.c.live,
    "direction": check_ins.c.direction,
    "member_id": people.c.member_id,
    "group": people.c.group_name,
}


class CheckInRepository(Repository):
    def add(self, check_in: CheckIn) -> None:
        values = check_in._asdict()
        row = {column.name: values[field] for field, column in COLUMN_BY_FIELD.items() if column.table is check_ins}
        self._connection.execute(insert(check_ins), row)

    def remove(self, check_in_id: str) -> bool:
        """Return whether the check-in existed."""
        return self._delete_rows(check_ins, check_ins.c.id == check_in_id) > 0

    def exists(self, check_in_id: str) -> bool:
        return self._connection.scalar(select(check_ins.c.id).where(check_ins.c.id == check_in_id)) is not None

    def find_by_id_prefix(self, prefix: str) -> list[CheckIn]:
        """Return up to two check-ins whose UUID starts with `prefix`, which suffices to detect an ambiguity."""
        first_id, last_id = (prefix + UUID_TEMPLATE[len(prefix) :].replace("x", digit) for digit in "0f")
        query = select(*(COLUMN_BY_FIELD[field] for field in CheckIn._fields)).join_from(check_ins, people)
        query = query.where(check_ins.c.id.between(first_id, last_id)).limit(2)  # unlike LIKE, it uses the index
        return list(map(CheckIn._make, self._connection.execute(query).all()))

    def exists_within(self, person_id: str, timestamp: float, seconds: float) -> bool:
        """Return whether the person has a check-in less than `seconds` before or after `timestamp`."""
        is_near = func.abs(check_ins.c.at - timestamp) < seconds
        query = select(check_ins.c.id).where(check_ins.c.person_id == person_id, is_near).limit(1)
        return self._connection.scalar(query) is not None

    def list_entries(
        self,
        first_day: date | None = None,
        last_day: date | None = None,
        person_id: str | None = None,
        after: float | None = None,
        page_size: int | None = None,
    ) -> list[CheckIn]:
        """Return the check-ins, oldest first. The days are inclusive, in the local time of each check-in's station.

        A page has the first `page_size` check-ins after the timestamp `after`, and any others at its last timestamp.
        """
        columns = [COLUMN_BY_FIELD[field] for field in CheckIn._fields]
        query = select(*columns).join_from(check_ins, people).order_by(check_ins.c.at)
        local_timestamp = check_ins.c.at + check_ins.c.utc_offset
        # The redundant, wider bounds on `at` let the database use its index.
        if first_day:
            start = _get_midnight_timestamp(first_day)
            query = query.where(local_timestamp >= start, check_ins.c.at > start - SECONDS_PER_DAY)
        if last_day:
            end = _get_midnight_timestamp(last_day) + SECONDS_PER_DAY
            query = query.where(local_timestamp < end, check_ins.c.at < end + SECONDS_PER_DAY)
        if person_id:
            query = query.where(check_ins.c.person_id == person_id)
        if after is not None:
            query = query.where(check_ins.c.at > after)
        if page_size:
            page_end = self._connection.scalar(query.with_only_columns(check_ins.c.at).offset(page_size - 1).limit(1))
            if page_end is not None:
                query = query.where(check_ins.c.at <= page_end)
        return list(map(CheckIn._make, self._connection.execute(query).all()))

    def list_newest(self, limit: int, person_ids: Collection[str] | None = None) -> list[CheckIn]:
        """Return up to `limit` check-ins, newest first, of everyone or of `person_ids`."""
        query = select(*(COLUMN_BY_FIELD[field] for field in CheckIn._fields)).join_from(check_ins, people)
        newest = select(check_ins.c.id).order_by(check_ins.c.at.desc()).limit(limit).correlate(None)
        if person_ids is not None:
            # An expression cannot use the index on the column, and literals do not count toward the parameter limit.
            person_id = check_ins.c.person_id + "" if len(person_ids) > MAX_INDEX_LOOKUPS else check_ins.c.person_id
            newest = newest.where(person_id.in_(bindparam("ids", list(person_ids), literal_execute=True)))
        query = query.where(check_ins.c.id.in_(newest)).order_by(check_ins.c.at.desc())
        return list(map(CheckIn._make, self._connection.execute(query).all()))

    def get_latest_timestamps(self) -> dict[str, float]:
        """Return the timestamp of each person's latest check-in, by person id."""
        latest = select(func.max(check_ins.c.at)).where(check_ins.c.person_id == people.c.id).scalar_subquery()
        rows = self._connection.execute(select(people.c.id, latest)).all()
        return {person_id: timestamp for person_id, timestamp in rows if timestamp is not None}


def _get_midnight_timestamp(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
