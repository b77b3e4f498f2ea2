"""`eigenblock enroll`: add people from images and videos."""

import os
from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.factories import REBUILD_DESCRIPTION, create_method
from eigenblock.app.cli.output import escape_control_characters, print_error, print_line, show_progress, track_progress
from eigenblock.app.cli.parameters import (
    GalleryOption,
    MethodOption,
    ModelOption,
    RotationOption,
    parse_existing_directory,
    parse_local_path,
    parse_person_name,
)
from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.methods import MethodSpec
lazy from eigenblock.core.enrollment.batch import Enroller, EnrollmentResult
lazy from eigenblock.core.enrollment.consistency import find_duplicate_identities
lazy from eigenblock.core.gallery.records import Person, is_uuid
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.methods import Method
lazy from eigenblock.core.sources import list_files, list_files_by_person

type FilesByName = dict[str, list[Path]]
type Rejections = list[tuple[Path, str]]  # (path, reason)


def _parse_name_argument(text: str) -> str:
    """Reject a file name, or `enroll *.jpg` would use the first file's name as the person's."""
    if "." in text and os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises for a long name
        raise typer.BadParameter(f"{text} is a file. The person's name comes first.")
    return parse_person_name(text)


def enroll_people(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", parser=_parse_name_argument, help="The person's name or id.")
    ] = None,
    source_paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE", parser=parse_local_path, help="Images, videos or directories."),
    ] = None,
    people_directory: Annotated[
        Path | None,
        typer.Option(
            "--folder",
            metavar="DIR",
            parser=parse_existing_directory,
            help="A directory with a subdirectory per person.",
        ),
    ] = None,
    always_create: Annotated[bool, typer.Option("--new", help="Add another person even if the name exists.")] = False,
    trust_labels: Annotated[
        bool, typer.Option("--trust", help="Do not check that a name's files show one person.")
    ] = False,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
) -> None:
    """Enroll a person from images or videos, or everyone in a directory.

    A name that is already enrolled gains the new samples, if they show the same person.
    """
    if name is not None and source_paths and people_directory is None:
        files_by_name, rejections = _list_person_files(name, source_paths)
    elif name is None and people_directory is not None:
        files_by_name, rejections = _list_directory_files(people_directory)
    else:
        context.fail("Give either NAME SOURCE... or --folder DIR.")

    method = create_method(MethodSpec.from_options(method_name, model_path))
    rejection_count = _print_rejections(rejections)
    file_count, sample_count = sum(map(len, files_by_name.values())), 0
    created_ids: set[str] = set()
    with Gallery(gallery_location) as gallery:
        # Raise for an unusable gallery, an ambiguous name or an unknown id before any file is read.
        gallery.get_revision()
        if name is not None and not always_create and (gallery.find_by_name(name) or is_uuid(name)):
            gallery.find(name)
        enroller = Enroller(gallery, always_create, trust_labels, rotation_degrees, method)
        for result in enroller.enroll(files_by_name, lambda files: track_progress(files, "Enrolling", file_count)):
            rejection_count += _print_rejections(result.refused)
            sample_count += len(result.added)
            if result.person is None:
                print_error(f'Nothing was enrolled for "{result.name}".')
                continue
            if result.created:
                created_ids.add(result.person.id)
            if people_directory is None:
                _print_result(result, result.person)
        if created_ids:
            _print_duplicates(gallery, enroller.method, created_ids)
    if people_directory is not None:
        print_line(f"New people: {len(created_ids)}. New samples: {sample_count}. Refused: {rejection_count}.")
    exit_command(rejection_count)


def _list_person_files(name: str, source_paths: list[Path]) -> tuple[FilesByName, Rejections]:
    files_by_source = {path: list_files(path) for path in source_paths}
    rejections = [(path, "contains no images or videos") for path, files in files_by_source.items() if not files]
    return {name: [file for files in files_by_source.values() for file in files]}, rejections


def _list_directory_files(people_directory: Path) -> tuple[FilesByName, Rejections]:
    files_by_name, errors = list_files_by_person(people_directory)
    if not files_by_name and not errors:
        return files_by_name, [(people_directory, "contains no subdirectories")]
    return files_by_name, [(Path(error.source), error.cause) for error in errors]


def _print_rejections(rejections: Rejections) -> int:
    """Print one line per rejected path, and return their number."""
    for path, reason in rejections:
        print_error(f"{escape_control_characters(redact_credentials(str(path)))}: {reason}")
    return len(rejections)


def _print_result(result: EnrollmentResult, person: Person) -> None:
    samples = "1 sample" if len(result.added) == 1 else f"{len(result.added)} samples"
    if result.created:
        print_line(f'Enrolled "{person.name}" with {samples}, id {person.id}')
    else:
        print_line(f'Added {samples} to "{person.name}".' if result.added else f'Nothing new for "{person.name}".')


def _print_duplicates(gallery: Gallery, method: Method, created_ids: set[str]) -> None:
    """Warn of one face enrolled under two names, since its matches are ambiguous and it is never identified."""
    with show_progress(REBUILD_DESCRIPTION) as report_progress:
        snapshot = gallery.roster(method, report_progress)
    for person_id, other in find_duplicate_identities(method, snapshot, created_ids):
        name = gallery.get_person(person_id).name
        print_error(f'"{name}" looks much like "{other.name}", id {other.id}. For one person, use `people merge`.')
