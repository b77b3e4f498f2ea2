"""The `eigenblock people` commands for an existing membership: import, claim codes and registration approval."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.output import format_table, print_error, print_line, print_lines, track_progress
from eigenblock.app.cli.parameters import GalleryOption, parse_local_path
lazy from eigenblock.core.gallery.errors import NotFoundError
lazy from eigenblock.core.gallery.records import PendingRegistration
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.errors import ValidationError
lazy from eigenblock.core.kiosk.membership.claims import issue_claim_codes, save_claim_codes
lazy from eigenblock.core.kiosk.membership.importing import ImportAction, ImportPlan, apply_import, preview_import
lazy from eigenblock.core.kiosk.membership.registrations import (
    approve_registration,
    list_pending_registrations,
    reject_registration,
)
lazy from eigenblock.core.kiosk.membership.spreadsheet import read_member_list
lazy from eigenblock.core.kiosk.services import KioskServices
lazy from eigenblock.core.kiosk.settings import KioskSettings, RegistrationMode, load_settings, save_settings

app = typer.Typer()

RegistrationArgument = Annotated[str, typer.Argument(metavar="ID", help="An id that `people pending` lists.")]


@app.command("import")
def import_members(
    path: Annotated[Path, typer.Argument(metavar="FILE", parser=parse_local_path, help="A CSV file with a header.")],
    is_preview: Annotated[bool, typer.Option("--preview", help="List what would change, and store nothing.")] = False,
    encoding: Annotated[
        str, typer.Option("--encoding", metavar="NAME", help="The encoding of a file without a byte order mark.")
    ] = "utf-8",
    gallery_location: GalleryOption = None,
) -> None:
    """Add or update members from a spreadsheet.

    It has the column Name, and optionally Member ID, Group and Photo.
    """
    member_list = read_member_list(path, encoding)
    with Gallery(gallery_location) as gallery:
        plan = preview_import(gallery, member_list, None, lambda photos, count: track_progress(photos, "Photos", count))
        if plan.rows and is_preview:
            _print_preview(plan)
        elif plan.rows:
            with gallery.change() as transaction:
                plan = apply_import(transaction, plan)
    if member_list.ignored_headings:
        print_error(f"Ignored columns: {', '.join(member_list.ignored_headings)}.")
    for errors, consequence in ((plan.errors, "skipped"), (plan.photo_errors, "no photo")):
        for error in errors:
            print_error(f"{path}, line {error.line_number} ({consequence}): {error.message}")
    if namesake_count := sum(planned.has_namesake for planned in plan.rows):
        print_error(f"New members with the name of an existing person: {namesake_count}. See `people duplicates`.")
    counts = plan.count_actions()
    summary = " ".join(f"{action.capitalize()}: {counts[action]}." for action in ImportAction)
    print_line(f"{summary} Skipped: {len(plan.errors)}.{' Nothing was stored.' if is_preview else ''}")
    exit_command(len(plan.errors) + len(plan.photo_errors))


@app.command("claim-codes")
def export_claim_codes(
    output_path: Annotated[
        Path, typer.Argument(metavar="FILE", parser=parse_local_path, help="The CSV file to write.")
    ],
    id_or_name: Annotated[
        str | None, typer.Option("--person", metavar="ID|NAME", help="Only this person, even with a photo.")
    ] = None,
    renew: Annotated[bool, typer.Option("--renew", help="Replace the codes that were exported before.")] = False,
    semicolons: Annotated[bool, typer.Option("--semicolons", help="Separate with semicolons.")] = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Export one-time codes for members without a photo."""
    with Gallery(gallery_location) as gallery:
        if id_or_name is None:
            people = [person for person in gallery.people() if not person.samples]
        else:
            people = [gallery.find(id_or_name)]
        with gallery.change() as transaction:
            codes = issue_claim_codes(transaction, people, renew)
            if id_or_name is not None and not codes:
                raise ValidationError(f'"{people[0].name}" already has a passcode.')
            save_claim_codes(output_path, codes, semicolons)  # a failure rolls back, so the old codes remain valid
    print_line(f"Wrote {len(codes):,} code{'' if len(codes) == 1 else 's'} to {output_path}.")


@app.command("registration")
def configure_registration(
    mode: Annotated[
        Literal["open", "approval", "closed"] | None, typer.Argument(metavar="[open|approval|closed]")
    ] = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Show or set whether visitors can register."""
    with Gallery(gallery_location) as gallery:
        services = KioskServices(gallery)
        if mode:
            save_settings(services, KioskSettings(registration=RegistrationMode(mode)))
        print_line(f"Registration: {load_settings(services).registration}.")


@app.command("pending")
def print_pending_registrations(gallery_location: GalleryOption = None) -> None:
    """List the registrations that await approval."""
    with Gallery(gallery_location) as gallery:
        registrations = list_pending_registrations(KioskServices(gallery))
    rows = [
        (each.name, f"{datetime.fromtimestamp(each.timestamp):%Y-%m-%d %H:%M}", each.station, each.id)
        for each in registrations
    ]
    print_lines(format_table(["Name", "Requested", "Station", "Id"], rows) if rows else ["No registration is pending."])


@app.command("approve")
def approve_pending_registration(registration_id: RegistrationArgument, gallery_location: GalleryOption = None) -> None:
    """Approve a pending registration."""
    with Gallery(gallery_location) as gallery:
        services = KioskServices(gallery)
        person = approve_registration(services, _find_registration(services, registration_id))
    print_line(f'Approved "{person.name}", id {person.id}')


@app.command("reject")
def reject_pending_registration(registration_id: RegistrationArgument, gallery_location: GalleryOption = None) -> None:
    """Erase a pending registration."""
    with Gallery(gallery_location) as gallery:
        services = KioskServices(gallery)
        registration = _find_registration(services, registration_id)
        reject_registration(services, registration)
    print_line(f'Rejected "{registration.name}".')


def _find_registration(services: KioskServices, registration_id: str) -> PendingRegistration:
    for registration in list_pending_registrations(services):
        if registration.id == registration_id.lower():
            return registration
    raise NotFoundError(f"No pending registration has the id {registration_id}.")


def _print_preview(plan: ImportPlan) -> None:
    rows = []
    for planned in plan.rows:
        row, person = planned.row, planned.person
        name = f"{row.name} (was {person.name})" if person and person.name != row.name else row.name
        rows.append((row.line_number, planned.action, name, row.member_id or "", row.group or "", len(planned.crops)))
    print_lines(format_table(["Line", "Action", "Name", "Member ID", "Group", "Photos"], rows, ["Line", "Photos"]))
