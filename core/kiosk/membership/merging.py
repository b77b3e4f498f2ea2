"""Merging of two records of one person, and suggestions of such duplicates."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

from eigenblock.core.enrollment.consistency import find_duplicate_identities
from eigenblock.core.events import EventKind
from eigenblock.core.gallery.descriptor_cache import ProgressCallback
from eigenblock.core.gallery.records import Person
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.namesakes import group_namesakes
from eigenblock.core.methods import Method


@dataclass(frozen=True)
class DuplicateSuggestion:
    person: Person  # the record to retain: the one with a member ID, or else the older one
    duplicate: Person
    has_similar_name: bool
    has_similar_face: bool


def merge_people(transaction: Transaction, person_id: str, duplicate_id: str) -> Person:
    """Move the duplicate's samples and check-ins to `person_id`, and delete the duplicate.

    `person_id` retains its name, and takes the duplicate's passcode, consent, member ID and group where it has none.
    """
    person, duplicate = transaction.get_person(person_id), transaction.get_person(duplicate_id)
    if person_id == duplicate_id:
        raise ValidationError("A person cannot be merged with themselves.")
    if _have_different_member_ids(person, duplicate):
        raise ValidationError(f"The two have different member IDs: {person.member_id} and {duplicate.member_id}.")
    inherited_fields = ("member_id", "group", "imported_at", "face_withdrawn_at")
    values = {field: getattr(person, field) or getattr(duplicate, field) for field in inherited_fields}
    transaction.people.update_fields(person_id, **values)
    transaction.members.merge(person_id, duplicate_id)
    transaction.people.move_rows(duplicate_id, person_id, transaction.samples.get_next_number(person_id))
    transaction.people.remove(duplicate_id)
    transaction.invalidate_descriptors([person_id])
    transaction.queue_event(EventKind.MERGED, person_id, name=person.name, duplicate_id=duplicate_id)
    return transaction.get_person(person_id)


def suggest_duplicates(
    gallery: Gallery,
    method: Method | None,
    face_search_ids: Container[str] | None = None,
    report_progress: ProgressCallback = lambda *_: None,
) -> list[DuplicateSuggestion]:
    """Return the pairs with similar names or faces, the most likely first. Different member IDs rule a pair out.

    Without `method`, only names are compared. A face search costs one identification for each of `face_search_ids`,
    which is everyone by default, except people with a unique member ID: any duplicate of theirs has none.
    """
    people_by_id = {person.id: person for person in gallery.people()}

    def get_priority(person_id: str) -> tuple[bool, float, str]:
        return people_by_id[person_id].member_id is None, people_by_id[person_id].enrolled_at, person_id

    name_pairs, face_pairs = set[frozenset[str]](), set[frozenset[str]]()
    for group in group_namesakes({person.id: person.name for person in people_by_id.values()}):
        # Pairing with the possible originals only keeps a large group from giving a quadratic number of pairs.
        originals = [person_id for person_id in group if people_by_id[person_id].member_id]
        originals = originals or [min(group, key=get_priority)]
        duplicates = set(group).difference(originals)
        name_pairs |= {frozenset((original, duplicate)) for duplicate in duplicates for original in originals}
    if method:
        id_counts = Counter(person.member_id for person in people_by_id.values())
        search_ids = {
            person.id
            for person in people_by_id.values()
            if person.samples
            and (person.member_id is None or id_counts[person.member_id] > 1)
            and (face_search_ids is None or person.id in face_search_ids)
        }
        matches = find_duplicate_identities(
            method, gallery.roster(method, report_progress), search_ids, report_progress
        )
        face_pairs = {frozenset((person_id, other.id)) for person_id, other in matches}
    suggestions = []
    for pair in name_pairs | face_pairs:
        if pair <= people_by_id.keys():  # the snapshot can have a newer person
            person, duplicate = (people_by_id[person_id] for person_id in sorted(pair, key=get_priority))
            if not _have_different_member_ids(person, duplicate):
                suggestions.append(DuplicateSuggestion(person, duplicate, pair in name_pairs, pair in face_pairs))
    return sorted(
        suggestions,
        key=lambda each: (not each.has_similar_face, not each.has_similar_name, each.person.name, each.duplicate.id),
    )


def _have_different_member_ids(first: Person, second: Person) -> bool:
    return bool(first.member_id and second.member_id and first.member_id != second.member_id)
