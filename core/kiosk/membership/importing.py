"""Import of a membership list: a preview that writes nothing, then one transaction."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from operator import attrgetter
from pathlib import Path

from eigenblock.core.common.parallel import map_in_threads
from eigenblock.core.enrollment.file_reader import FileSamples, read_file_samples
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import Person, generate_id
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.members import fold_name
from eigenblock.core.kiosk.membership.spreadsheet import MemberList, MemberRow, RowError
from eigenblock.core.methods import Method, load_method

type ProgressTracker = Callable[[Iterable[FileSamples], int], Iterable[FileSamples]]  # the photos, and their count

_get_listed_fields = attrgetter("name", "member_id", "group")


class ImportAction(StrEnum):
    CREATE = "new"
    UPDATE = "updated"
    NONE = "unchanged"


@dataclass(frozen=True)
class PlannedRow:
    row: MemberRow  # with the values that the person will have
    person: Person | None  # the existing record
    accepts_photo: bool
    crops: Sequence[FaceCrop] = ()
    has_namesake: bool = False  # a new person with the name of an existing one; possibly a duplicate to merge

    @property
    def action(self) -> ImportAction:
        if self.person is None:
            return ImportAction.CREATE
        is_equal = _get_listed_fields(self.person) == _get_listed_fields(self.row)
        return ImportAction.NONE if is_equal and not self.crops else ImportAction.UPDATE


@dataclass(frozen=True)
class ImportPlan:
    member_list: MemberList
    rows: list[PlannedRow]
    errors: list[RowError]  # of the rows that are skipped
    photo_errors: list[RowError] = field(default_factory=list)  # of the rows that are imported without their photo

    def count_actions(self) -> Counter[ImportAction]:
        return Counter(row.action for row in self.rows)


def preview_import(
    gallery: Gallery,
    member_list: MemberList,
    method: Method | None = None,
    track_progress: ProgressTracker = lambda photos, _: photos,
) -> ImportPlan:
    """Match the rows with the gallery's people, and read the photos that would be stored."""
    with gallery.read() as repositories:
        plan = _plan_import(repositories, member_list)
    paths_by_line = {
        planned.row.line_number: planned.row.photo_path
        for planned in plan.rows
        if planned.accepts_photo and planned.row.photo_path
    }
    crops_by_line, photo_errors = _read_photos(paths_by_line, method, track_progress)
    return _attach_crops(plan, crops_by_line, photo_errors)


def apply_import(transaction: Transaction, preview: ImportPlan) -> ImportPlan:
    """Store the previewed list, and return what was done. The rows are matched again, in case people have changed."""
    crops_by_line = {planned.row.line_number: planned.crops for planned in preview.rows}
    plan = _attach_crops(_plan_import(transaction, preview.member_list), crops_by_line, preview.photo_errors)
    now, new_people, updated_people = transaction.timestamp, [], []
    for planned in plan.rows:
        row = planned.row
        if planned.person is None:
            person = Person(generate_id(), row.name, now, len(planned.crops), row.member_id, row.group, imported_at=now)
            new_people.append((person, planned.crops))
        elif planned.action is ImportAction.UPDATE:
            updated_people.append(replace(planned.person, name=row.name, member_id=row.member_id, group=row.group))
            if planned.crops:
                transaction.add_samples(planned.person.id, planned.crops)
    transaction.update_people(updated_people)
    transaction.store_people(new_people)
    return plan


def _plan_import(repositories: Repositories, member_list: MemberList) -> ImportPlan:
    people = repositories.people.list_all()
    unclaimed_ids = {person.id for person in repositories.people.list_unclaimed()}
    rows_with_id = [row for row in member_list.rows if row.member_id]
    person_by_line, errors = _match_by_member_id(rows_with_id, people)
    listed_ids = {row.member_id for row in rows_with_id}
    # A person who registered or was enrolled under the same name may be a namesake, and is never matched.
    candidates = [person for person in people if person.imported_at is not None and person.member_id not in listed_ids]
    skipped_lines = {error.line_number for error in errors}
    resolved_lines = skipped_lines | person_by_line.keys()
    unmatched_rows = [row for row in member_list.rows if row.line_number not in resolved_lines]
    name_matches, ambiguous_lines = _match_by_name(unmatched_rows, candidates, member_list.has_group_column)
    person_by_line |= name_matches
    existing_names = {fold_name(person.name) for person in people}
    planned_rows = []
    for row in member_list.rows:
        if row.line_number in skipped_lines:
            continue
        person = person_by_line.get(row.line_number)
        if person is None:
            planned_rows.append(PlannedRow(row, None, True, has_namesake=fold_name(row.name) in existing_names))
            continue
        is_ambiguous = row.line_number in ambiguous_lines
        group = row.group if member_list.has_group_column and not is_ambiguous else person.group
        # After a claim or a withdrawal, the member decides whether their face is stored.
        has_no_face = person.id in unclaimed_ids and not person.samples and person.face_withdrawn_at is None
        name = person.name if is_ambiguous else row.name
        row = replace(row, name=name, group=group, member_id=row.member_id or person.member_id)
        planned_rows.append(PlannedRow(row, person, has_no_face and not is_ambiguous))
    return ImportPlan(member_list, planned_rows, sorted(member_list.errors + errors))


def _match_by_member_id(rows: list[MemberRow], people: list[Person]) -> tuple[dict[int, Person], list[RowError]]:
    """Return the existing person by line number, and an error for each row whose ID is ambiguous."""
    people_by_member_id = defaultdict(list)
    padded_ids = {}  # by name and ID without leading zeros
    for person in people:
        if person.member_id:
            people_by_member_id[person.member_id].append(person)
            padded_ids[person.name, person.member_id.lstrip("0")] = person.member_id
    person_by_line, errors, first_lines = {}, [], dict[str, int]()
    for row in rows:
        member_id = row.member_id or ""
        matches = people_by_member_id[member_id]
        if (first_line := first_lines.setdefault(member_id, row.line_number)) != row.line_number:
            errors.append(RowError(row.line_number, f"The member ID {member_id} is already used on line {first_line}."))
        elif len(matches) > 1:
            errors.append(
                RowError(row.line_number, f"{len(matches)} people have the member ID {member_id}. Merge them.")
            )
        elif matches:
            person_by_line[row.line_number] = matches[0]
        elif stored_id := padded_ids.get((row.name, member_id.lstrip("0"))):
            message = f'"{row.name}" has the member ID {stored_id}, not {member_id}. Format the column as text.'
            errors.append(RowError(row.line_number, message))
    return person_by_line, errors


def _match_by_name(
    rows: list[MemberRow], people: list[Person], has_group_column: bool
) -> tuple[dict[int, Person], set[int]]:
    """Pair rows with people of the same name, so that a list without IDs is not duplicated by a second import.

    The most specific key is tried first. A row with a member ID only matches a person who has none, by an exact and
    unique key. Also return the line numbers of the namesakes whose pairing is arbitrary.
    """

    def get_folded_name(record: MemberRow | Person) -> str:
        return fold_name(record.name)

    key_functions: list[Callable[[MemberRow | Person], Hashable]] = [attrgetter("name"), get_folded_name]
    if has_group_column:
        key_functions.insert(0, attrgetter("name", "group"))
    person_by_line, ambiguous_lines, matched_ids = dict[int, Person](), set[int](), set[str]()
    for get_key in key_functions:
        row_counts, person_counts = Counter(map(get_key, rows)), Counter(map(get_key, people))
        unmatched_by_key = defaultdict(list)
        for person in people:
            if person.id not in matched_ids:
                unmatched_by_key[get_key(person)].append(person)
        for row in rows:
            if row.line_number in person_by_line or not (namesakes := unmatched_by_key.get(key := get_key(row))):
                continue
            is_ambiguous = max(row_counts[key], person_counts[key]) > 1
            if row.member_id and (is_ambiguous or namesakes[-1].member_id or get_key is get_folded_name):
                continue
            person_by_line[row.line_number] = person = namesakes.pop()
            matched_ids.add(person.id)
            if is_ambiguous:
                ambiguous_lines.add(row.line_number)
    return person_by_line, ambiguous_lines


def _read_photos(
    paths_by_line: dict[int, Path], method: Method | None, track_progress: ProgressTracker
) -> tuple[dict[int, Sequence[FaceCrop]], list[RowError]]:
    # One face under several names would make all of them ambiguous.
    path_counts = Counter(paths_by_line.values())
    unique_paths = {line: path for line, path in paths_by_line.items() if path_counts[path] == 1}
    errors = [
        RowError(line, f"The photo {path} is used by several rows.")
        for line, path in paths_by_line.items()
        if line not in unique_paths
    ]
    crops_by_line: dict[int, Sequence[FaceCrop]] = {}
    if unique_paths:
        photos = map_in_threads(partial(read_file_samples, method or load_method()), unique_paths.values())
        for line, photo in zip(unique_paths, track_progress(photos, len(unique_paths)), strict=True):
            crops_by_line[line] = [candidate.crop for candidate in photo.candidates]
            if photo.rejection_reason:
                errors.append(RowError(line, f"The photo {photo.path}: {photo.rejection_reason}."))
    return crops_by_line, sorted(errors)


def _attach_crops(
    plan: ImportPlan, crops_by_line: dict[int, Sequence[FaceCrop]], photo_errors: list[RowError]
) -> ImportPlan:
    rows = [
        replace(planned, crops=crops_by_line.get(planned.row.line_number, ())) if planned.accepts_photo else planned
        for planned in plan.rows
    ]
    return replace(plan, rows=rows, photo_errors=photo_errors)
