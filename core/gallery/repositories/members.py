"""Queries on members: their consent, passcode hash and absence."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, exists, func, insert, select, update

from eigenblock.core.gallery.repositories.aging import get_verified_age, increase_age
from eigenblock.core.gallery.repositories.base import SECONDS_PER_DAY, Repository
from eigenblock.core.gallery.schema import MAX_TIMESTAMP, MIN_TIMESTAMP, check_ins, members, notices

RETENTION_SECONDS = notices.c.keep_days * SECONDS_PER_DAY
CLOCK_TOLERANCE_SECONDS = SECONDS_PER_DAY  # by which another station's clock may be ahead


class MemberRepository(Repository):
    def add(
        self, person_id: str, passcode_hash: str, notice_id: str | None = None, consented_at: float | None = None
    ) -> None:
        consent = {"notice_id": notice_id, "consented_at": consented_at}
        self._connection.execute(
            insert(members), {"person_id": person_id, "code_hash": passcode_hash, "absent_seconds": 0, **consent}
        )

    def set_consent(self, person_id: str, notice_id: str, consented_at: float) -> None:
        self._update_member(person_id, notice_id=notice_id, consented_at=consented_at)

    def set_passcode_hash(self, person_id: str, passcode_hash: str) -> None:
        """Replace the hash, or insert a member without consent."""
        if not self._update_member(person_id, code_hash=passcode_hash):
            self.add(person_id, passcode_hash)

    def get_passcode_hashes(self, person_ids: Collection[str]) -> dict[str, str]:
        """Return the hash by person id, for those of `person_ids` who are members."""
        query = select(members.c.person_id, members.c.code_hash).where(members.c.person_id.in_(person_ids))
        return dict(self._connection.execute(query).all())

    def reset_absence(self, person_id: str) -> None:
        self._update_member(person_id, absent_seconds=0, longest_gap_seconds=0)

    def add_absence(self, seconds: float, gap_seconds: float = 0, min_retention_days: float = 0) -> None:
        """Add `seconds`, of which `gap_seconds` are unverified, for the notices of at least `min_retention_days`."""
        notice_ids = select(notices.c.id).where(notices.c.keep_days >= min_retention_days)
        statement = increase_age(members.c.absent_seconds, seconds, gap_seconds)
        self._connection.execute(statement.where(members.c.notice_id.in_(notice_ids)))

    def list_overdue_ids(self, timestamp: float) -> list[str]:
        """Return the members without activity in the retention period that ends at `timestamp`.

        Activity after `timestamp` means that one of the two clocks is wrong. The absence counter then decides.
        """
        period_start = timestamp - RETENTION_SECONDS
        has_future_activity = _has_activity(timestamp + CLOCK_TOLERANCE_SECONDS, MAX_TIMESTAMP)
        return self._select_consenting_ids(
            ~_has_activity(period_start, timestamp + CLOCK_TOLERANCE_SECONDS),
            ~has_future_activity | (members.c.absent_seconds >= RETENTION_SECONDS),
        )

    def list_expired_ids(self, timestamp: float) -> list[str]:
        """Return the members who have been absent for their retention period by both the counter and the date."""
        return self._select_consenting_ids(
            get_verified_age(members.c.absent_seconds) >= RETENTION_SECONDS,
            ~_has_activity(timestamp - RETENTION_SECONDS, timestamp + CLOCK_TOLERANCE_SECONDS),
        )

    def merge(self, person_id: str, duplicate_id: str) -> None:
        """Give `person_id` the duplicate's passcode and consent where it has none, and the shorter absence."""
        query = select(members).where(members.c.person_id.in_([person_id, duplicate_id]))
        rows = {row.person_id: row for row in self._connection.execute(query)}
        retained, duplicate = rows.get(person_id), rows.get(duplicate_id)
        if duplicate is None:
            return
        if retained is None:
            self._connection.execute(insert(members), duplicate._asdict() | {"person_id": person_id})
            return
        if retained.notice_id is None:
            self.set_consent(person_id, duplicate.notice_id, duplicate.consented_at)
        if duplicate.absent_seconds < retained.absent_seconds:
            self._update_member(
                person_id, absent_seconds=duplicate.absent_seconds, longest_gap_seconds=duplicate.longest_gap_seconds
            )

    def _update_member(self, person_id: str, **values: object) -> bool:
        statement = update(members).where(members.c.person_id == person_id).values(values)
        return self._connection.execute(statement).rowcount > 0

    def _select_consenting_ids(self, *conditions: ColumnElement[bool]) -> list[str]:
        return list(self._connection.scalars(select(members.c.person_id).join(notices).where(*conditions)))


def _has_activity(start: ColumnElement[float] | float, end: float) -> ColumnElement[bool]:
    """Return whether a member has a check-in or their consent after `start` and not after `end`."""
    is_in_range = (check_ins.c.person_id == members.c.person_id) & (check_ins.c.at > start) & (check_ins.c.at <= end)
    has_check_in = exists().where(is_in_range).correlate_except(check_ins)
    consented_at = func.coalesce(members.c.consented_at, MIN_TIMESTAMP)
    return has_check_in | ((consented_at > start) & (consented_at <= end))
