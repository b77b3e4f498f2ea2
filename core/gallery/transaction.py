"""A write transaction: the changes that renew the gallery's revision or publish events."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection

from eigenblock.core.common.text import normalize_name
from eigenblock.core.events import Event, EventKind
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.records import (
    CheckIn,
    Direction,
    Person,
    SampleOrigin,
    generate_id,
    get_utc_offset_seconds,
)
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.sample_pruning import find_redundant_sample
from eigenblock.core.methods import Method

MAX_CONFIRMED_SAMPLES = 20  # per person


class Transaction(Repositories):
    """Created by `Gallery.change`. All writes, including those through the repositories, commit or roll back together.

    A method that takes the id of a missing person or sample raises NotFoundError.
    """

    def __init__(self, connection: Connection, time: datetime) -> None:
        super().__init__(connection)
        self.time = time  # with its UTC offset; stamps every row and event
        self.timestamp = time.timestamp()
        self.invalidates_snapshots = False  # whether people or samples changed, so that the revision must be renewed
        self.erases_faces = False  # whether people or samples were deleted, which must reach the backups
        self.queued_events: list[Event] = []

    def queue_event(self, kind: EventKind, person_id: str, **details: str) -> None:
        """Queue an event, which is published after the commit and discarded on a rollback."""
        self.queued_events.append(Event(kind, self.time, person_id, details))

    def get_person(self, person_id: str) -> Person:
        return self.people.get(person_id)

    def add_person(self, name: str, crops: Sequence[FaceCrop] = ()) -> Person:
        """Add a new person, even if another has the same name."""
        return self.add_people([(name, crops)])[0]

    def add_people(self, names_and_crops: Sequence[tuple[str, Sequence[FaceCrop]]]) -> list[Person]:
        """Add several new people with one INSERT per table."""
        people_and_crops = [
            (Person(generate_id(), normalize_name(name), self.timestamp, len(crops)), crops)
            for name, crops in names_and_crops
        ]
        self.store_people(people_and_crops)
        return [person for person, _ in people_and_crops]

    def store_people(self, people_and_crops: Sequence[tuple[Person, Sequence[FaceCrop]]]) -> None:
        """Insert complete records, whose names must be normalized."""
        self.people.add_all(person for person, _ in people_and_crops)
        crops_by_person = {person.id: crops for person, crops in people_and_crops}
        self.samples.add_all(crops_by_person, SampleOrigin.ENROLLED, self.timestamp)
        for person, _ in people_and_crops:
            self.invalidates_snapshots = True
            self.queue_event(EventKind.ENROLLED, person.id, name=person.name, **get_membership_details(person))

    def update_people(self, people: Sequence[Person]) -> None:
        """Store the name, which must be normalized, the member ID and the group of existing people."""
        self.people.update_all(people)
        self.invalidates_snapshots |= bool(people)

    def add_samples(
        self, person_id: str, crops: Sequence[FaceCrop], origin: SampleOrigin = SampleOrigin.ENROLLED
    ) -> None:
        self.get_person(person_id)
        self.samples.add_all({person_id: crops}, origin, self.timestamp, self.samples.get_next_number(person_id))
        self.invalidate_descriptors([person_id])

    def add_confirmed_sample(self, person_id: str, crop: FaceCrop, method: Method) -> None:
        """Add a confirmed sample. Above MAX_CONFIRMED_SAMPLES, drop the older of the two most similar ones."""
        self.add_samples(person_id, [crop], SampleOrigin.CONFIRMED)
        confirmed = self.samples.list_for_person(person_id, SampleOrigin.CONFIRMED)
        while len(confirmed) > MAX_CONFIRMED_SAMPLES:
            descriptors = compute_descriptors(method, [sample.crop for sample in confirmed])
            index, _ = find_redundant_sample(descriptors, method.embedder.compute_similarity, range(len(confirmed)))
            self.samples.remove(confirmed.pop(index).id)

    def remove_sample(self, sample_id: str) -> None:
        self.invalidate_descriptors([self.samples.remove(sample_id)])
        self.erases_faces = True

    def withdraw_face(self, person_id: str) -> None:
        """Delete the person's samples, pending samples and descriptors. Their passcode and check-ins remain."""
        self.get_person(person_id)
        for _, sample_id in self.samples.list_keys([person_id]):
            self.samples.remove(sample_id)
        self.pending_samples.remove_for_person(person_id)
        self.people.update_fields(person_id, face_withdrawn_at=self.timestamp)
        self.erases_faces = True
        self.invalidate_descriptors([person_id])

    def rename(self, person_id: str, name: str) -> Person:
        self.people.update_fields(person_id, name=normalize_name(name))
        self.invalidates_snapshots = True
        return self.get_person(person_id)

    def forget(self, person_id: str) -> None:
        """Delete the person and every row that references them."""
        self.get_person(person_id)
        merged_ids = self.people.list_merged_ids(person_id)  # a receiver may store data under these too
        self.people.remove(person_id)
        self.invalidates_snapshots = self.erases_faces = True
        for erased_id in (*merged_ids, person_id):
            self.queue_event(EventKind.FORGOTTEN, erased_id)

    def invalidate_descriptors(self, person_ids: Collection[str]) -> None:
        """Delete the cached descriptors of people whose samples changed."""
        self.descriptors.remove_for_people(person_ids)
        self.invalidates_snapshots = True

    def add_check_in(
        self,
        person: Person,
        method: str,
        station: str,
        live: bool = False,
        check_in_id: str | None = None,
        direction: str | None = None,
    ) -> CheckIn:
        """Log a check-in at the transaction's time. `method` is "face", "code" or "enrollment"."""
        utc_offset = get_utc_offset_seconds(self.time)
        check_in = CheckIn(
            check_in_id or generate_id(), person.id, self.timestamp, utc_offset, str(method), station, person.name, live
        )
        check_in = check_in._replace(member_id=person.member_id, group=person.group, direction=direction)
        self.store_check_in(check_in)
        return check_in

    def store_check_in(self, check_in: CheckIn) -> None:
        """Log `check_in`, unless an attempt whose commit was not acknowledged has logged it. Both queue its event."""
        if not self.check_ins.exists(check_in.id):
            self.check_ins.add(check_in)
        kind = EventKind.CHECKED_OUT if check_in.direction == Direction.OUT else EventKind.CHECKED_IN
        self._queue_check_in_event(kind, check_in)

    def remove_check_in(self, check_in: CheckIn) -> bool:
        """Delete the check-in, and return whether it existed."""
        if was_removed := self.check_ins.remove(check_in.id):
            self._queue_check_in_event(EventKind.UNDONE, check_in)
        return was_removed

    def _queue_check_in_event(self, kind: EventKind, check_in: CheckIn) -> None:
        self.queue_event(
            kind,
            check_in.person_id,
            name=check_in.name,
            check_in_id=check_in.id,
            way=check_in.method,
            **get_membership_details(check_in),
        )


def get_membership_details(record: Person | CheckIn) -> dict[str, str]:
    """Return the event fields that only people with a member ID or a group have."""
    return {key: value for key, value in (("member_id", record.member_id), ("group", record.group)) if value}
