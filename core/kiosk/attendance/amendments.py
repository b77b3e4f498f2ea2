"""The operator's changes to the log. Each stores the original entry and a reason in the audit trail.

A correction replaces the entry with one that has a new id, so that importing an older archive cannot revert it.
"""

from datetime import datetime

from eigenblock.core.events import EventKind
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.records import CheckIn, Direction, generate_id, get_utc_offset_seconds
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.repositories.amendments import Amendment, EntryVersion
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction, get_membership_details
from eigenblock.core.kiosk.attendance.direction import REPEAT_WINDOW_SECONDS
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.services import KioskServices

MANUAL_METHOD = "manual"  # the `way` of an added or corrected entry
MAX_REASON_LENGTH = 500
MIN_ID_PREFIX_LENGTH = 8
MIN_YEAR, MAX_YEAR = 1971, 9998  # within the range in which every platform converts local times


def add_entry(
    services: KioskServices, person_id: str, time: datetime, direction: Direction | None, reason: str
) -> Amendment:
    """Log an entry that was not recorded. A naive `time` is in this computer's time zone."""
    with services.begin_transaction() as transaction:
        person = transaction.get_person(person_id)
        entry = CheckIn("", person.id, 0, 0, MANUAL_METHOD, services.station, person.name, direction=direction)
        return _apply_amendment(transaction, services.station, None, _set_time(transaction, entry, time), reason)


def correct_entry(
    services: KioskServices,
    check_in_id: str,
    reason: str,
    time: datetime | None = None,
    direction: Direction | None = None,
) -> Amendment:
    """Change the time, the direction or both. `check_in_id` may be a unique prefix."""
    with services.begin_transaction() as transaction:
        old = _find_entry(transaction, check_in_id)
        new = old._replace(direction=direction or old.direction)
        if time:
            new = _set_time(transaction, new, time)
        if new == old:
            raise ValidationError("A correction must change the time or the direction.")
        return _apply_amendment(transaction, services.station, old, new, reason)


def void_entry(services: KioskServices, check_in_id: str, reason: str) -> Amendment:
    """Remove an entry from the log and all reports. `check_in_id` may be a unique prefix."""
    with services.begin_transaction() as transaction:
        return _apply_amendment(transaction, services.station, _find_entry(transaction, check_in_id), None, reason)


def list_amendments(gallery: Gallery, person_id: str | None = None, limit: int | None = None) -> list[Amendment]:
    """Return the audit trail, newest first."""
    with gallery.read() as repositories:
        return repositories.amendments.list_recent(person_id, limit)


def resolve_local_time(time: datetime) -> datetime:
    """Attach the local UTC offset to a naive `time`. Reject one that a clock change skips or repeats."""
    if not MIN_YEAR <= time.year <= MAX_YEAR:
        raise ValidationError(f"The year must be between {MIN_YEAR} and {MAX_YEAR}.")
    if time.tzinfo:
        return time
    first, second = (time.replace(fold=fold).astimezone() for fold in (0, 1))
    if first.replace(tzinfo=None) != time:
        raise ValidationError(f"{time:%Y-%m-%d %H:%M} does not exist: the clocks went forward.")
    if first != second:
        choices = " or ".join(each.isoformat(" ", "minutes") for each in (first, second))
        raise ValidationError(f"{time:%Y-%m-%d %H:%M} occurred twice: the clocks went back. Enter {choices}.")
    return first


def _find_entry(repositories: Repositories, id_prefix: str) -> CheckIn:
    if len(id_prefix) < MIN_ID_PREFIX_LENGTH:
        raise ValidationError(f"An entry id needs at least its first {MIN_ID_PREFIX_LENGTH} characters.")
    entries = repositories.check_ins.find_by_id_prefix(id_prefix) if id_prefix.isprintable() else []
    if not entries:
        raise NotFoundError(f'The log has no entry with the id "{id_prefix}". It may have been corrected or voided.')
    if len(entries) > 1:
        raise ValidationError(f'Several entries have an id that starts with "{id_prefix}". Enter the whole id.')
    return entries[0]


def _set_time(transaction: Transaction, entry: CheckIn, time: datetime) -> CheckIn:
    time = resolve_local_time(time)
    if time.timestamp() > transaction.timestamp + REPEAT_WINDOW_SECONDS:
        raise ValidationError(f"{time:%Y-%m-%d %H:%M} is in the future.")
    return entry._replace(timestamp=time.timestamp(), utc_offset=get_utc_offset_seconds(time))


def _apply_amendment(
    transaction: Transaction, station: str, old: CheckIn | None, new: CheckIn | None, reason: str
) -> Amendment:
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= MAX_REASON_LENGTH or not reason.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise ValidationError(f"Enter a reason of 1 to {MAX_REASON_LENGTH} printable characters.")
    details = {}
    if old:
        transaction.check_ins.remove(old.id)
        details["old_check_in_id"] = old.id
    if new:
        new = new._replace(id=generate_id(), method=MANUAL_METHOD, live=False)
        transaction.check_ins.add(new)
        details |= {"check_in_id": new.id, "entry_time": new.local_time.isoformat(timespec="seconds")}
        details |= {"direction": str(new.direction)} if new.direction else {}
    entry = new or old
    assert entry
    versions = _copy_entry(old), _copy_entry(new)
    amendment = Amendment(generate_id(), entry.person_id, transaction.time, station, *versions, reason)
    transaction.amendments.add(amendment)
    details |= get_membership_details(transaction.get_person(entry.person_id))
    transaction.queue_event(EventKind.AMENDED, entry.person_id, name=entry.name, action=amendment.action, **details)
    return amendment


def _copy_entry(entry: CheckIn | None) -> EntryVersion | None:
    return entry and EntryVersion._make(getattr(entry, field) for field in EntryVersion._fields)
