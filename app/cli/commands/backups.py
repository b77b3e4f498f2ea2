"""`eigenblock backups`: create, list, configure and restore the managed backups."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.commands.gallery import print_import_result
from eigenblock.app.cli.output import format_table, print_line, print_lines
from eigenblock.app.cli.parameters import GalleryOption, parse_existing_directory
lazy from eigenblock.core.gallery.backups.manager import BackupManager
lazy from eigenblock.core.gallery.backups.scheduler import maintain_backups
lazy from eigenblock.core.gallery.store import Gallery

app = typer.Typer(help="Create, list, configure and restore backups.", no_args_is_help=True)


@app.command("create")
def create_backup(
    only_if_due: Annotated[
        bool, typer.Option("--if-due", help="Follow the schedule and print nothing, as for cron.")
    ] = False,
    gallery_location: GalleryOption = None,
) -> None:
    """Back up the gallery, delete the oldest backups, and erase forgotten people from the others."""
    with Gallery(gallery_location) as gallery:
        if only_if_due:
            maintain_backups(gallery, datetime.now(UTC))
        else:
            manager = BackupManager(gallery)
            print_line(f"Created {manager.create_backup(datetime.now(UTC)).path}.")
            manager.purge_backups()


@app.command("list")
def print_backups(gallery_location: GalleryOption = None) -> None:
    """Show the schedule and the backups, oldest first."""
    manager = BackupManager(Gallery(gallery_location))
    _print_settings(manager)
    rows = [
        (backup.number, f"{backup.created_at.astimezone():%Y-%m-%d %H:%M}", f"{backup.path.stat().st_size / 1e6:.1f}")
        for backup in manager.list_backups()
    ]
    print_lines(format_table(("Number", "Created", "MB"), rows, ("Number", "MB")) if rows else ["No backups."])


@app.command("configure")
def configure_backups(
    interval_hours: Annotated[
        int | None, typer.Option("--every", metavar="HOURS", min=0, help="The interval. 0 disables the schedule.")
    ] = None,
    keep_count: Annotated[
        int | None, typer.Option("--keep", metavar="COUNT", min=1, help="The number of backups to retain.")
    ] = None,
    parent_directory: Annotated[
        Path | None,
        typer.Option("--directory", metavar="DIR", parser=parse_existing_directory, help="Move the backups here."),
    ] = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Change this machine's backup schedule or directory."""
    manager = BackupManager(Gallery(gallery_location))
    settings = manager.load_settings()
    manager.set_schedule(
        settings.interval_hours if interval_hours is None else interval_hours, keep_count or settings.keep_count
    )
    if parent_directory:
        manager.set_directory(parent_directory)
    _print_settings(manager)


@app.command("restore")
def restore_backup(
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="By default, the newest backup.")] = None,
    gallery_location: GalleryOption = None,
) -> None:
    """Add the backup's rows that the gallery lacks. Forgotten people are not restored."""
    with Gallery(gallery_location) as gallery:
        print_import_result(BackupManager(gallery).restore_backup(number), suggest_restore=False)


def _print_settings(manager: BackupManager) -> None:
    settings = manager.load_settings()
    schedule = f"every {settings.interval_hours} h while the kiosk runs" if settings.interval_hours else "off"
    print_line(f"Schedule: {schedule}. Retained: {settings.keep_count}. Directory: {manager.directory}")
