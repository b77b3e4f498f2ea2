"""Recording, undoing and listing check-ins."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from eigenblock.core.gallery.records import CheckIn, Direction, Person, generate_id
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.attendance.direction import suggest_direction
from eigenblock.core.kiosk.clock import SECONDS_PER_MINUTE
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import read_settings


class CheckInMethod(StrEnum):
    """The value is stored, and exported under the key `way`."""

    FACE = "face"
    PASSCODE = "code"
    ENROLLMENT = "enrollment"


@dataclass(frozen=True)
class CheckInRequest:
    person_id: str
    method: CheckInMethod
    cooldown_minutes: int
    live: bool = False  # whether the face passed the liveness check
    direction: Direction | None = None  # the visitor's correction; it is logged even within the repeat window
    check_in_id: str = field(default_factory=generate_id)  # the same in every attempt


@dataclass(frozen=True)
class CheckInResult:
    person: Person
    check_in: CheckIn | None  # None if it would repeat the person's previous entry
    request: CheckInRequest
    direction: Direction | None  # None unless in in-and-out mode
    is_within_cooldown: bool  # whether the person has another entry within the cooldown


def apply_check_in(transaction: Transaction, station: str, request: CheckInRequest) -> CheckInResult:
    """Record an entry, unless it repeats one of any station. Raise `NotFoundError` for an erased person.

    In in-and-out mode, `suggest_direction` decides what is a repeat. Otherwise the cooldown does.
    """
    person = transaction.get_person(request.person_id)
    transaction.members.reset_absence(person.id)
    # The cooldown extends in both directions, because another station's clock may be ahead.
    cooldown_seconds = request.cooldown_minutes * SECONDS_PER_MINUTE
    is_repeat = is_within_cooldown = transaction.check_ins.exists_within(
        person.id, transaction.timestamp, cooldown_seconds
    )
    direction = request.direction
    if direction:
        is_repeat = False
    elif (settings := read_settings(transaction)).in_and_out:
        suggestion = suggest_direction(transaction, settings, person.id, transaction.timestamp)
        direction, is_repeat = suggestion.direction, suggestion.is_repeat
    check_in = None
    if not is_repeat:
        check_in = transaction.add_check_in(
            person, request.method.value, station, request.live, request.check_in_id, direction and direction.value
        )
    return CheckInResult(person, check_in, request, direction, is_within_cooldown)


def undo_check_in(services: KioskServices, check_in: CheckIn) -> None:
    with services.begin_transaction() as transaction:
        transaction.remove_check_in(check_in)


def list_check_ins(
    gallery: Gallery, first_day: date | None = None, last_day: date | None = None, person_id: str | None = None
) -> list[CheckIn]:
    """Return the check-ins, oldest first. Both days are inclusive, in the local time of the recording station."""
    with gallery.read() as repositories:
        return repositories.check_ins.list_entries(first_day, last_day, person_id)


def get_last_check_in_times(gallery: Gallery) -> dict[str, float]:
    """Return the Unix timestamp of each person's latest check-in, by person id."""
    with gallery.read() as repositories:
        return repositories.check_ins.get_latest_timestamps()
