"""Registration, authentication and erasure of members: people with a passcode, and usually a consent."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import Notice, Person
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest, CheckInResult, apply_check_in
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.passcodes import MIN_PASSCODE_DIGITS, hash_passcode, validate_passcode, verify_passcode
from eigenblock.core.kiosk.rate_limit import (
    get_name_limits,
    limit_attempts,
    record_attempt,
    reset_attempts,
)
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import RegistrationMode, read_settings
from eigenblock.core.kiosk.text import Text

PASSCODE_IN_USE_MESSAGE = Text("Please choose another code.")


class RegistrationClosedError(EigenblockError):
    """Not a `ValidationError`, because no other input would succeed."""

    def __init__(self) -> None:
        super().__init__(Text("Registration is not open here. Please ask the operator."))


@dataclass(frozen=True)
class Consent:
    notice: Notice
    timestamp: float


def fold_name(name: str) -> str:
    """Return the lookup key of `name`, which ignores case, diacritics, spaces, hyphens, apostrophes and periods."""
    characters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(char for char in characters if not (unicodedata.combining(char) or char in " -'\u2019."))


def hash_new_passcode(services: KioskServices, name: str, passcode: str) -> str:
    """Return the hash of a visitor's first passcode. Raise `ValidationError` if it is invalid or a namesake has it."""
    passcode_hash = hash_passcode(validate_passcode(passcode, MIN_PASSCODE_DIGITS))
    # A rejection reveals the passcode of a member with the same name, so this counts as an attempt.
    record_attempt(services, get_name_limits(fold_name(name)))
    if _find_member_ids(services, name, passcode) or _has_pending_registration(services, name, passcode):
        raise ValidationError(PASSCODE_IN_USE_MESSAGE)
    return passcode_hash


def register_member(
    services: KioskServices,
    consent: Consent,
    name: str,
    passcode: str,
    crops: Sequence[FaceCrop] = (),
    live: bool = False,
) -> CheckInResult:
    """Store a new person with their consent and first check-in, in one transaction, if registration is open."""
    passcode_hash = hash_new_passcode(services, name, passcode)
    with services.begin_transaction() as transaction:
        if read_settings(transaction).registration is not RegistrationMode.OPEN:
            raise RegistrationClosedError
        person = transaction.add_person(name, crops)
        transaction.members.add(person.id, passcode_hash, consent.notice.id, consent.timestamp)
        request = CheckInRequest(person.id, CheckInMethod.ENROLLMENT, cooldown_minutes=0, live=live)
        return apply_check_in(transaction, services.station, request)


def find_people_by_folded_name(repositories: Repositories, name: str) -> list[str]:
    """Return the ids of the people whom a visitor who types `name` could be."""
    folded_name = fold_name(name)
    return [
        person_id for person_id, stored in repositories.people.list_names().items() if fold_name(stored) == folded_name
    ]


def record_consent(services: KioskServices, person_id: str, consent: Consent) -> None:
    """Replace a member's consent, and with it their retention period."""
    with services.begin_transaction() as transaction:
        transaction.members.set_consent(person_id, consent.notice.id, consent.timestamp)


def authenticate_member(services: KioskServices, name: str, passcode: str) -> Person:
    """Return the one member with `name` and `passcode`. An unknown name and a wrong passcode raise the same error."""
    with limit_attempts(services, get_name_limits(fold_name(name)), is_throttled=True):
        member_ids = _find_member_ids(services, name, passcode)
        if len(member_ids) != 1:  # a rename or an import can make the pair ambiguous
            raise ValidationError(Text("That name and code do not match."))
    return services.gallery.get_person(member_ids[0])


def set_passcode(services: KioskServices, person: Person, passcode: str) -> None:
    """Set the passcode of `person`, who need not be a member yet, and lift the lockout of their name."""
    passcode_hash = hash_passcode(validate_passcode(passcode, MIN_PASSCODE_DIGITS))
    if set(_find_member_ids(services, person.name, passcode)) - {person.id}:
        raise ValidationError(PASSCODE_IN_USE_MESSAGE)
    with services.begin_transaction() as transaction:
        transaction.get_person(person.id)  # raises if the person has been erased
        transaction.members.set_passcode_hash(person.id, passcode_hash)
        reset_attempts(transaction, get_name_limits(fold_name(person.name)))


def erase_member(services: KioskServices, person_id: str) -> None:
    with services.begin_transaction() as transaction:
        transaction.forget(person_id)


def _has_pending_registration(services: KioskServices, name: str, passcode: str) -> bool:
    with services.gallery.read() as repositories:
        registrations = repositories.pending_registrations.list_all()
    same_name_hashes = [each.passcode_hash for each in registrations if fold_name(each.name) == fold_name(name)]
    return any(verify_passcode(passcode, passcode_hash) for passcode_hash in same_name_hashes)


def _find_member_ids(services: KioskServices, name: str, passcode: str) -> list[str]:
    with services.gallery.read() as repositories:
        hashes_by_id = repositories.members.get_passcode_hashes(find_people_by_folded_name(repositories, name))
    if not hashes_by_id:
        hash_passcode(passcode)  # equalizes the response time, which would otherwise reveal an unknown name
    return [person_id for person_id, passcode_hash in hashes_by_id.items() if verify_passcode(passcode, passcode_hash)]
