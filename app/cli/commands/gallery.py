"""`eigenblock gallery`: export and import archives."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.output import print_line
from eigenblock.app.cli.parameters import GalleryOption, parse_local_path, parse_person_name
lazy from eigenblock.core.gallery.archive import ImportResult, export_archive, import_archive
lazy from eigenblock.core.gallery.errors import GalleryError
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.row_validation import validate_kiosk_row

app = typer.Typer(help="Export the gallery to an archive, or import one.", no_args_is_help=True)

ArchiveArgument = Annotated[Path, typer.Argument(metavar="ARCHIVE", parser=parse_local_path, help="A ZIP file.")]


@app.command("export")
def export_gallery(
    archive_path: ArchiveArgument,
    id_or_name: Annotated[
        str | None,
        typer.Option(
            "--person", metavar="PERSON", parser=parse_person_name, help="Export only this person, by id or name."
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--replace", help="Overwrite an existing archive.")] = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Write all people, images, consents, check-ins and kiosk settings to an archive that only you can read."""
    with Gallery(gallery_location) as gallery:
        if not gallery.exists():
            raise GalleryError(f"There is no gallery at {gallery.label}.")
        person_ids = None if id_or_name is None else [gallery.find(id_or_name).id]
        row_counts = export_archive(gallery, archive_path, person_ids, overwrite)
    print_line(f"Exported to {archive_path}: {_format_row_counts(row_counts)}.")


@app.command("import")
def import_gallery(
    archive_path: ArchiveArgument,
    restore_deleted: Annotated[
        bool, typer.Option("--restore-deleted", help="Also restore forgotten people and other deleted rows.")
    ] = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Add the archive's rows that the gallery lacks and has not deleted. No existing row is replaced."""
    with Gallery(gallery_location) as gallery:
        result = import_archive(gallery, archive_path, restore_deleted, validate_kiosk_row)
    print_import_result(result)


def print_import_result(result: ImportResult, suggest_restore: bool = True) -> None:
    if result.inserted.total() or result.skipped.total():
        print_line(f"Imported: {_format_row_counts(result.inserted)}.")
    else:
        print_line("The gallery already has all that the archive holds.")
    if skipped_count := result.skipped.total():
        rows = "1 deleted row" if skipped_count == 1 else f"{skipped_count} deleted rows"
        hint = " --restore-deleted imports them." if suggest_restore else ""
        print_line(f"Skipped {rows}: {_format_row_counts(result.skipped)}.{hint}")
    if result.retained.total():
        print_line(f"Still in this gallery, but deleted in the archive's: {_format_row_counts(result.retained)}.")


def _format_row_counts(row_counts: Counter[str]) -> str:
    return ", ".join(f"{table.replace('_', ' ')} {count}" for table, count in row_counts.items() if count) or "nothing"
