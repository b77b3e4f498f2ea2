"""Erasure of members who have been absent for their notice's retention period, robust to a wrong clock.

The date alone cannot distinguish a long shutdown from a wrong clock, so each purge also adds the time since the last
one to counters. While one process runs, its monotonic clock verifies that step. The rest is a gap: a shutdown, a clock
jump, or the offset between two stations. A long gap is not counted, and the longest counted one is subtracted, so no
single jump can erase anything early. Data is erased when both the counter and the date reach its period.
A member who is overdue by the date alone is listed for the operator, who can verify the date.
"""

from collections.abc import Collection

from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY, SECONDS_PER_MINUTE, Clock
from eigenblock.core.kiosk.rate_limit import remove_expired_attempts
from eigenblock.core.kiosk.sample_approval import PENDING_RETENTION_DAYS
from eigenblock.core.kiosk.services import KioskServices

LAST_PURGE_KEY = "swept_at"
LAST_PURGE_CLOCK_KEY = "swept_by"  # [`Clock.id`, `Clock.monotonic()`]
MAX_GAP_SECONDS = 8 * SECONDS_PER_DAY  # covers a station that runs once a week
MAX_GAP_FRACTION = 0.25  # of a member's retention period
MAX_DRIFT_SECONDS = SECONDS_PER_MINUTE  # between the wall clock and the monotonic clock, per step


def purge_expired(services: KioskServices) -> list[str]:
    """Erase expired members, pending data and attempts. Return the ids of the erased members."""
    with services.begin_transaction() as transaction:
        now = transaction.timestamp
        verified_seconds, gap_seconds = _measure_step(transaction, services.clock)
        transaction.members.add_absence(verified_seconds)
        # Negative gaps count too. Otherwise the offset between two stations' clocks would accumulate every hour.
        if gap_seconds:
            min_retention_days = abs(gap_seconds) / MAX_GAP_FRACTION / SECONDS_PER_DAY
            transaction.members.add_absence(gap_seconds, gap_seconds, min_retention_days)
        for repository in (transaction.pending_samples, transaction.pending_registrations):
            repository.add_age(verified_seconds + gap_seconds, gap_seconds)
            repository.remove_expired(now, PENDING_RETENTION_DAYS * SECONDS_PER_DAY)
        expired_ids = transaction.members.list_expired_ids(now)
        for person_id in expired_ids:
            transaction.forget(person_id)
        remove_expired_attempts(transaction)
    return expired_ids


def list_overdue_members(services: KioskServices) -> list[str]:
    """Return the ids of the members whose retention period has ended according to the current date."""
    with services.gallery.read() as repositories:
        return repositories.members.list_overdue_ids(services.clock.now().timestamp())


def erase_overdue_members(services: KioskServices, confirmed_ids: Collection[str]) -> list[str]:
    """Erase the members in `confirmed_ids` that are still overdue, and return their ids."""
    with services.begin_transaction() as transaction:
        overdue_ids = list(set(confirmed_ids).intersection(transaction.members.list_overdue_ids(transaction.timestamp)))
        for person_id in overdue_ids:
            transaction.forget(person_id)
    return overdue_ids


def _measure_step(transaction: Transaction, clock: Clock) -> tuple[float, float]:
    """Record this purge, and return the verified seconds and the signed gap since the last one. A long gap is 0."""
    now, monotonic_now = transaction.timestamp, clock.monotonic()
    last_timestamp = transaction.settings.get_value(LAST_PURGE_KEY)
    clock_id, last_monotonic = transaction.settings.get_value(LAST_PURGE_CLOCK_KEY) or ("", 0)
    transaction.settings.set_value(LAST_PURGE_KEY, now)
    transaction.settings.set_value(LAST_PURGE_CLOCK_KEY, [clock.id, monotonic_now])
    step_seconds = 0 if last_timestamp is None else now - last_timestamp
    verified_seconds = monotonic_now - last_monotonic if clock_id == clock.id else 0
    gap_seconds = step_seconds - verified_seconds
    if clock_id == clock.id and abs(gap_seconds) <= MAX_DRIFT_SECONDS:
        return verified_seconds, 0
    return verified_seconds, gap_seconds if abs(gap_seconds) <= MAX_GAP_SECONDS else 0
