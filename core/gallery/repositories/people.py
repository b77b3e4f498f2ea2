"""Queries on people. Names and search texts must already be normalized."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields

from sqlalchemy import ColumnElement, bindparam, exists, func, insert, select, update

from eigenblock.core.common.text import get_natural_sort_key
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.records import Person
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import members, merged_people, metadata, people, samples

COLUMN_BY_FIELD = {
    "id": people.c.id,
    "name": people.c.name,
    "enrolled_at": people.c.enrolled_at,
    "member_id": people.c.member_id,
    "group": people.c.group_name,
    "imported_at": people.c.imported_at,
    "face_withdrawn_at": people.c.face_withdrawn_at,
}
IS_UNCLAIMED = ~exists().where(members.c.person_id == people.c.id)


class PersonRepository(Repository):
    def get(self, person_id: str) -> Person:
        """Return the person, or raise NotFoundError."""
        matches = self._select_people(people.c.id == person_id)
        if not matches:
            raise NotFoundError("This person is no longer in the gallery.")
        return matches[0]

    def list_all(self) -> list[Person]:
        """Return all people, sorted by name."""
        return self._select_people()

    def list_names(self) -> dict[str, str]:
        """Return every name by person id."""
        return dict(self._connection.execute(select(people.c.id, people.c.name)).all())

    def find_by_name(self, name: str) -> list[Person]:
        return self._select_people(people.c.name == name)

    def find_by_id_or_name(self, texts: Collection[str]) -> dict[str, list[Person]]:
        """For each text, return the person with that id (in either case), or else all people with that name."""
        id_matches = self._select_people(people.c.id.in_([text.lower() for text in texts]))
        people_by_id = {person.id: [person] for person in id_matches}
        people_by_name = defaultdict(list)
        for person in self._select_people(people.c.name.in_(texts)):
            people_by_name[person.name].append(person)
        return {text: people_by_id.get(text.lower(), people_by_name[text]) for text in texts}

    def add_all(self, new_people: Iterable[Person]) -> None:
        rows = [
            {column.name: getattr(person, field) for field, column in COLUMN_BY_FIELD.items()} for person in new_people
        ]
        self._insert_rows(people, rows)

    def update_all(self, updated_people: Iterable[Person]) -> None:
        """Store each person's name, member ID and group."""
        self._update_rows(
            {
                each.id: {"name": each.name, "member_id": each.member_id, "group_name": each.group}
                for each in updated_people
            }
        )

    def update_fields(self, person_id: str, **values: object) -> None:
        """Set the fields of `Person` that `values` names. It does not renew the revision."""
        row = {COLUMN_BY_FIELD[field]: value for field, value in values.items()}
        self._connection.execute(update(people).where(people.c.id == person_id).values(row))

    def list_unclaimed(self) -> list[Person]:
        """Return the people without a passcode, sorted by name."""
        return self._select_people(IS_UNCLAIMED)

    def get_claim_codes(self) -> dict[str, str]:
        """Return the issued codes of the people without a passcode, by person id."""
        query = select(people.c.id, people.c.claim_code).where(people.c.claim_code.is_not(None), IS_UNCLAIMED)
        return dict(self._connection.execute(query).all())

    def set_claim_codes(self, codes_by_id: Mapping[str, str | None]) -> None:
        self._update_rows({person_id: {"claim_code": code} for person_id, code in codes_by_id.items()})

    def move_rows(self, duplicate_id: str, person_id: str, first_sample_number: int) -> None:
        """Reassign every row that references the duplicate, other than by its primary key, to `person_id`."""
        is_moved_sample = samples.c.person_id == duplicate_id
        self._connection.execute(
            update(samples).where(is_moved_sample).values(number=samples.c.number + first_sample_number)
        )
        for table in metadata.tables.values():
            if "person_id" in table.c and not table.c.person_id.primary_key:
                statement = update(table).where(table.c.person_id == duplicate_id)
                self._connection.execute(statement.values(person_id=person_id))
        self._delete_rows(merged_people, merged_people.c.id == duplicate_id)  # a restored duplicate is merged twice
        self._connection.execute(insert(merged_people), {"id": duplicate_id, "person_id": person_id})

    def resolve_id(self, person_id: str) -> str:
        """Return the id of the person into whom `person_id` was merged, or else `person_id`."""
        is_restored = exists().where(people.c.id == person_id)
        query = select(merged_people.c.person_id).where(merged_people.c.id == person_id, ~is_restored)
        return self._connection.scalar(query) or person_id

    def list_merged_ids(self, person_id: str) -> list[str]:
        """Return the ids of the duplicates that were merged into `person_id` and have not been restored."""
        is_restored = exists().where(people.c.id == merged_people.c.id)
        query = select(merged_people.c.id).where(merged_people.c.person_id == person_id, ~is_restored)
        return list(self._connection.scalars(query))

    def remove(self, person_id: str) -> None:
        """Delete the person and, by cascade, every row that references them."""
        self._delete_rows(people, people.c.id == person_id)

    def _update_rows(self, values_by_id: Mapping[str, Mapping[str, object]]) -> None:
        """Use one statement, because compiling one per person would hold the write lock for seconds."""
        if rows := [{"person_id": person_id, **values} for person_id, values in values_by_id.items()]:
            self._connection.execute(update(people).where(people.c.id == bindparam("person_id")), rows)

    def _select_people(self, *conditions: ColumnElement[bool]) -> list[Person]:
        sample_count = select(func.count()).where(samples.c.person_id == people.c.id).scalar_subquery()
        column_by_field = COLUMN_BY_FIELD | {"samples": sample_count}
        query = select(*(column_by_field[field.name] for field in fields(Person))).where(*conditions)
        matches = [Person(*row) for row in self._connection.execute(query).all()]
        return sorted(matches, key=lambda person: (get_natural_sort_key(person.name), person.enrolled_at, person.id))
