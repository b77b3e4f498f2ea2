"""Claiming of a record that has no passcode yet, by a face that matches its photo or by a one-time code."""

import hmac
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.records import Person
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.csv_table import escape_cell, save_table
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.members import Consent, hash_new_passcode
from eigenblock.core.kiosk.rate_limit import limit_attempts
from eigenblock.core.kiosk.sample_approval import identify_by_enrolled_samples
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method

CLAIM_CODE_DIGITS = 12  # a code is looked up without a name, so it must resist guessing on its own


class ClaimError(ValidationError):
    """The record cannot be claimed this way. Unlike other validation errors, another passcode does not help."""


@dataclass(frozen=True)
class Claim:
    person: Person
    consent: Consent
    passcode: str
    crops: Sequence[FaceCrop] = ()  # fresh samples; none declines face recognition and erases the photo
    claim_code: str | None = None  # without it, `crops` must match the record's photo


def issue_claim_codes(
    transaction: Transaction, people: Sequence[Person], renew: bool = False
) -> list[tuple[Person, str]]:
    """Return a code, in groups of four digits, for each of `people` who has no passcode.

    An unused code is returned again, so that earlier handouts remain valid, unless `renew` is true.
    """
    unclaimed_ids = {person.id for person in transaction.people.list_unclaimed()}
    codes_by_id = {} if renew else transaction.people.get_claim_codes()
    unclaimed_people = [person for person in people if person.id in unclaimed_ids]
    new_codes = {
        person.id: f"{secrets.randbelow(10**CLAIM_CODE_DIGITS):0{CLAIM_CODE_DIGITS}}"
        for person in unclaimed_people
        if person.id not in codes_by_id
    }
    transaction.people.set_claim_codes(new_codes)
    codes_by_id |= new_codes
    return [(person, "-".join(re.findall("....", codes_by_id[person.id]))) for person in unclaimed_people]


def save_claim_codes(path: Path, codes: Sequence[tuple[Person, str]], semicolons: bool = False) -> None:
    """Write the result of `issue_claim_codes` as CSV, readable only by its owner."""
    rows = ((*map(escape_cell, (person.name, person.member_id, person.group)), code) for person, code in codes)
    save_table(path, ("Name", "Member ID", "Group", "One-time code"), rows, semicolons)


def is_unclaimed(services: KioskServices, person_id: str) -> bool:
    with services.gallery.read() as repositories:
        return not repositories.members.get_passcode_hashes([person_id])


def find_by_claim_code(services: KioskServices, claim_code: str) -> Person:
    """Return the person with this unused code, or raise `ClaimError`. It does not use up the code."""
    with limit_attempts(services, {}, is_throttled=True), services.gallery.read() as repositories:
        codes_by_id = repositories.people.get_claim_codes()
        person_ids = [person_id for person_id, code in codes_by_id.items() if _is_equal_code(claim_code, code)]
        if len(person_ids) != 1:
            raise ClaimError(Text("That code is not valid, or has been used. Ask the operator."))
        return repositories.people.get(person_ids[0])


def claim_record(services: KioskServices, claim: Claim, method: Method, snapshot: GallerySnapshot) -> Person:
    """Store the consent, the passcode and the samples in one transaction. It records no check-in.

    The caller must have verified that `claim.crops` show a live face.
    """
    person_id = claim.person.id
    _verify_face(services, claim, method, snapshot)
    passcode_hash = hash_new_passcode(services, claim.person.name, claim.passcode)
    with services.begin_transaction() as transaction:
        transaction.get_person(person_id)  # raises if the person has been erased
        if transaction.members.get_passcode_hashes([person_id]):
            raise ClaimError(Text("This record has already been claimed. Use your code, or ask the operator."))
        stored_code = transaction.people.get_claim_codes().get(person_id)
        if claim.claim_code is not None and not (stored_code and _is_equal_code(claim.claim_code, stored_code)):
            raise ClaimError(Text("That code is no longer valid. Ask the operator."))
        transaction.members.add(person_id, passcode_hash, claim.consent.notice.id, claim.consent.timestamp)
        transaction.people.set_claim_codes({person_id: None})
        if claim.crops:
            transaction.add_samples(person_id, claim.crops)
        else:
            transaction.withdraw_face(person_id)
        return transaction.get_person(person_id)


def _verify_face(services: KioskServices, claim: Claim, method: Method, snapshot: GallerySnapshot) -> None:
    """Raise `ClaimError` if the face is another person's, or if it is the only proof and does not match."""
    match = None
    if claim.crops:
        descriptor = compute_descriptors(method, claim.crops).mean(axis=0)
        match = method.identify(descriptor, snapshot).person
        if match and match.id != claim.person.id:
            raise ClaimError(Text("This face is already registered. Ask the operator."))
        match = identify_by_enrolled_samples(services, claim.person.id, descriptor, method, snapshot).person
    if claim.claim_code is None and not (match and match.id == claim.person.id):
        raise ClaimError(Text("The pictures do not match this record. Ask the operator for a one-time code."))


def _is_equal_code(typed_code: str, stored_code: str) -> bool:
    return hmac.compare_digest(re.sub("[^0-9]", "", typed_code).encode(), stored_code.encode())
