"""Creates, rotates, purges and restores the backups of one gallery on this machine."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pydantic
lazy from filelock import FileLock

from eigenblock.core.common.atomic_file import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, write_private_file
from eigenblock.core.gallery.archive import ImportResult, export_archive, import_archive
from eigenblock.core.gallery.archive.purging import purge_archive, read_ids
from eigenblock.core.gallery.archive.reading import iterate_rows, open_archive
from eigenblock.core.gallery.backends import get_default_path
from eigenblock.core.gallery.errors import (
    CorruptGalleryError,
    GalleryError,
    InvalidArchiveError,
    UnrecognizedDatabaseError,
)
from eigenblock.core.gallery.schema import people, tombstones
from eigenblock.core.gallery.store import Gallery

# The number orders the backups, so that a wrong clock cannot make the rotation delete the newest.
FILE_NAME_PATTERN = re.compile(r"backup-(\d{6,})-(\d{8}T\d{6}Z)\.zip")


class BackupSettings(pydantic.BaseModel, frozen=True, extra="forbid"):
    """Stored outside the gallery, so that they survive its loss and a restored copy does not share its backups."""

    interval_hours: pydantic.NonNegativeInt = pydantic.Field(default=24, le=24 * 366)  # 0 disables the schedule
    keep_count: pydantic.PositiveInt = 7
    directory: Path | None = None  # None selects the directory of the settings file


@dataclass(frozen=True, order=True)
class Backup:
    number: int
    created_at: datetime
    path: Path


class BackupManager:
    """The methods that read or write an archive take seconds on a large gallery, and raise GalleryError or OSError."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._location_hash = hashlib.sha256(gallery.location_key.encode(errors="replace")).hexdigest()[:12]
        stem = get_default_path().with_name(self._location_hash) if gallery.is_remote else gallery.label
        self._default_directory = Path(f"{stem}.backups")
        self._settings_path = self._default_directory / "settings.json"

    @property
    def directory(self) -> Path:
        return self.load_settings().directory or self._default_directory

    def load_settings(self) -> BackupSettings:
        try:
            return BackupSettings.model_validate_json(self._settings_path.read_bytes())
        except FileNotFoundError:
            return BackupSettings()
        except pydantic.ValidationError:
            raise GalleryError(
                f"{self._settings_path} is corrupt. Delete it and configure the backups again."
            ) from None

    def set_schedule(self, interval_hours: int, keep_count: int) -> None:
        with self._acquire_lock():
            self._save_settings(interval_hours=interval_hours, keep_count=keep_count)

    def set_directory(self, parent_directory: Path) -> None:
        """Move the backups to a subdirectory of `parent_directory` that only this gallery uses."""
        directory = parent_directory.resolve(strict=True) / f"eigenblock-{self._location_hash}"
        directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
        with self._acquire_lock():
            if directory != self.directory:
                previous_backups = _list_directory(self.directory)
                for backup in previous_backups:
                    with backup.path.open("rb") as source, write_private_file(directory / backup.path.name) as copy:
                        shutil.copyfileobj(source, copy)
                self._save_settings(directory=directory)
                for backup in previous_backups:
                    backup.path.unlink()

    def list_backups(self) -> list[Backup]:
        """Return the backups, oldest first."""
        if (directory := self.load_settings().directory) and not directory.is_dir():
            raise GalleryError(f"The backup directory {directory} is missing. Attach its drive, or choose another.")
        return _list_directory(self.directory)

    def is_backup_due(self, now: datetime) -> bool:
        interval = timedelta(hours=self.load_settings().interval_hours)
        if not interval or not self.gallery.exists():
            return False
        backups = self.list_backups()
        return not backups or abs(now - backups[-1].created_at) >= interval

    def create_backup(self, now: datetime) -> Backup:
        """Export the gallery, validate the archive as an import would, and delete the oldest backups."""
        if not self.gallery.exists():
            raise GalleryError(f"There is no gallery at {self.gallery.label}.")
        with self._acquire_lock():
            backups = self.list_backups()
            number = backups[-1].number + 1 if backups else 1
            path = self.directory / f"backup-{number:06}-{now.astimezone(UTC):%Y%m%dT%H%M%SZ}.zip"
            export_archive(self.gallery, path)
            try:
                with open_archive(path) as archive:
                    for _ in iterate_rows(archive, self.gallery.schema):
                        pass
            except InvalidArchiveError:
                path.unlink()
                raise
            self._remove_old_backups()
            return self.list_backups()[-1]

    def purge_backups(self) -> None:
        """Erase from every backup the people and faces that the gallery has deleted."""
        if not self._default_directory.exists():
            return
        with self._acquire_lock():
            with self.gallery.read() as repositories:
                erased_ids = repositories.tombstones.list_erased_ids()
            messages = []
            for backup in self.list_backups():
                try:
                    purge_archive(backup.path, self.gallery.schema, erased_ids)
                except GalleryError as error:  # the other backups must still be purged
                    messages.append(str(error))
        if messages:
            raise GalleryError(f"Erased people may remain in a backup. {' '.join(messages)}")

    def restore_backup(self, number: int | None = None) -> ImportResult:
        """Import the backup with `number`, by default the newest. Deleted rows are not restored."""
        matches = [backup for backup in self.list_backups() if number in (None, backup.number)]
        if not matches:
            raise GalleryError(f"{self.directory} has no backup{'' if number is None else f' with number {number}'}.")
        try:
            return import_archive(self.gallery, matches[-1].path)
        except CorruptGalleryError, UnrecognizedDatabaseError:
            raise GalleryError(f"{self.gallery.label} is not usable. Move or delete it, then restore again.") from None

    def _remove_old_backups(self) -> None:
        """Retain a backup that has people of whom the gallery has no record: the gallery was lost and recreated."""
        *older_backups, newest_backup = self.list_backups()
        known_ids = read_ids(newest_backup.path, people, tombstones)
        excess_count = max(0, len(older_backups) + 1 - self.load_settings().keep_count)
        for backup in older_backups[:excess_count]:
            with suppress(InvalidArchiveError):  # a corrupt backup cannot be restored
                if not read_ids(backup.path, people) <= known_ids:
                    continue
            backup.path.unlink()

    def _save_settings(self, **changes: Any) -> None:
        try:
            settings = BackupSettings.model_validate(dict(self.load_settings()) | changes)
        except pydantic.ValidationError as error:
            details = error.errors()[0]
            raise GalleryError(f"Invalid {details['loc'][0]} {details['input']!r}: {details['msg']}.") from None
        with write_private_file(self._settings_path) as file:
            file.write(settings.model_dump_json().encode())

    @contextmanager
    def _acquire_lock(self) -> Iterator[None]:
        """Serialize the processes that change the backups. The gallery itself is not locked."""
        self._default_directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
        with FileLock(self._default_directory / "lock", mode=PRIVATE_FILE_MODE):
            yield


def _list_directory(directory: Path) -> list[Backup]:
    matches = (FILE_NAME_PATTERN.fullmatch(path.name) for path in directory.glob("backup-*.zip"))
    return sorted(
        Backup(int(match[1]), datetime.fromisoformat(match[2]), directory / match[0]) for match in matches if match
    )
