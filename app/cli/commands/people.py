"""`eigenblock people`: list, rename, merge and erase."""

from datetime import datetime
from typing import Annotated

import typer

from eigenblock.app.cli.commands import membership
from eigenblock.app.cli.output import format_table, print_json, print_line, print_lines, show_progress
from eigenblock.app.cli.parameters import GalleryOption, JsonOption, parse_person_name
lazy from eigenblock.core.gallery.records import Person
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.membership.merging import merge_people, suggest_duplicates
lazy from eigenblock.core.methods import load_method

app = typer.Typer(help="List, import, rename, merge and forget the enrolled people.", no_args_is_help=True)
app.add_typer(membership.app)

PersonArgument = Annotated[
    str, typer.Argument(metavar="PERSON", parser=parse_person_name, help="An id, or a name that only one person has.")
]


@app.command("list")
def print_people(gallery_location: GalleryOption = None, as_json: JsonOption = False) -> None:
    """List everyone in the gallery."""
    with Gallery(gallery_location) as gallery:
        people = gallery.people()
    if as_json:
        for person in people:
            enrolled_at = _to_local_time(person.enrolled_at).isoformat(timespec="seconds")
            record = {"id": person.id, "name": person.name, "enrolled_at": enrolled_at, "samples": person.samples}
            print_json(record | {"member_id": person.member_id, "group": person.group})
    elif people:
        headers = ["Name", "Samples", "Enrolled", "Id", "Member ID", "Group"]
        column_count = len(headers) if any(person.member_id or person.group for person in people) else 4
        rows = (_format_person(person)[:column_count] for person in people)
        print_lines(format_table(headers[:column_count], rows, right_aligned=["Samples"]))
    else:
        print_line(f"Nobody is enrolled in {gallery.label}.")


@app.command("rename")
def rename_person(
    id_or_name: PersonArgument,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", parser=parse_person_name)],
    gallery_location: GalleryOption = None,
) -> None:
    """Change a person's name."""
    with Gallery(gallery_location) as gallery:
        person = gallery.find(id_or_name)
        with gallery.change() as transaction:
            renamed_person = transaction.rename(person.id, new_name)
    print_line(f'Renamed "{person.name}" to "{renamed_person.name}".')


@app.command("forget")
def forget_person(id_or_name: PersonArgument, gallery_location: GalleryOption = None) -> None:
    """Erase a person with their samples and check-ins. This cannot be undone."""
    with Gallery(gallery_location) as gallery:
        person = gallery.find(id_or_name)
        with gallery.change() as transaction:
            transaction.forget(person.id)
    print_line(f'Forgot "{person.name}".')


@app.command("withdraw-face")
def withdraw_face(id_or_name: PersonArgument, gallery_location: GalleryOption = None) -> None:
    """Erase a person's face, but not their record."""
    with Gallery(gallery_location) as gallery:
        person = gallery.find(id_or_name)
        with gallery.change() as transaction:
            transaction.withdraw_face(person.id)
    print_line(f'Erased the face of "{person.name}".')


@app.command("duplicates")
def print_duplicates(
    names_only: Annotated[bool, typer.Option("--names-only", help="Do not compare faces, which is slower.")] = False,
    gallery_location: GalleryOption = None,
) -> None:
    """List pairs of records that may be one person."""
    with Gallery(gallery_location) as gallery, show_progress("Comparing faces") as report_progress:
        suggestions = suggest_duplicates(gallery, None if names_only else load_method(), None, report_progress)
    rows = []
    for each in suggestions:
        reasons = ["name"] * each.has_similar_name + ["face"] * each.has_similar_face
        rows.append((each.person.name, each.duplicate.name, ", ".join(reasons), each.person.id, each.duplicate.id))
    headers = ["Person", "Duplicate", "Similar", "Person id", "Duplicate id"]
    print_lines(format_table(headers, rows) if rows else ["No duplicates were found."])


@app.command("merge")
def merge_duplicate(
    id_or_name: PersonArgument,
    duplicate_id_or_name: Annotated[
        str, typer.Argument(metavar="DUPLICATE", parser=parse_person_name, help="The record to delete.")
    ],
    gallery_location: GalleryOption = None,
) -> None:
    """Move a duplicate's samples and check-ins to a person. This cannot be undone."""
    with Gallery(gallery_location) as gallery:
        person, duplicate = gallery.find(id_or_name), gallery.find(duplicate_id_or_name)
        with gallery.change() as transaction:
            merge_people(transaction, person.id, duplicate.id)
    print_line(f'Merged "{duplicate.name}" into "{person.name}", id {person.id}')


def _format_person(person: Person) -> tuple[object, ...]:
    enrolled_at = f"{_to_local_time(person.enrolled_at):%Y-%m-%d %H:%M}"
    return person.name, person.samples, enrolled_at, person.id, person.member_id or "", person.group or ""


def _to_local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp).astimezone()
