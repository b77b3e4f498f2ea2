"""Maintains the backups while a station runs. The work runs in a child process, so it never holds the station's GIL."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from eigenblock.core.gallery.backups.manager import BackupManager
from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.store import Gallery

POLL_INTERVAL_SECONDS = 30.0
RETRY_INTERVAL_SECONDS = 600.0
STOP_POLL_SECONDS = 0.2
STOP_TIMEOUT_SECONDS = 2.0


class BackupScheduler:
    """Inside its `with` block, creates each due backup, and purges the backups after a deletion at any station."""

    def __init__(self, location: str | Path | None, on_error: Callable[[str], object]) -> None:
        self.error_message: str | None = None  # why the last maintenance failed; any thread may read it
        self._location = location or ""
        self._manager = BackupManager(Gallery(location))
        self._on_error = on_error
        self._purged_tombstone_count: int | None = None
        self._stop_requested = threading.Event()
        self._thread = threading.Thread(target=self._run_loop, name="backup scheduler", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_requested.set()
        self._thread.join(STOP_TIMEOUT_SECONDS)
        self._manager.gallery.close()

    def _run_loop(self) -> None:
        interval_seconds = POLL_INTERVAL_SECONDS
        while not self._stop_requested.wait(interval_seconds):
            try:
                self._maintain_if_needed()
                self.error_message, interval_seconds = None, POLL_INTERVAL_SECONDS
            except (GalleryError, OSError) as error:
                if self.error_message != str(error):
                    self._on_error(str(error))
                self.error_message, interval_seconds = str(error), RETRY_INTERVAL_SECONDS

    def _maintain_if_needed(self) -> None:
        with self._manager.gallery.read() as repositories:
            tombstone_count = repositories.tombstones.count_rows()
        if tombstone_count != self._purged_tombstone_count or self._manager.is_backup_due(datetime.now(UTC)):
            self._run_child()
            self._purged_tombstone_count = tombstone_count

    def _run_child(self) -> None:
        # The location may contain a password, and other users can read a command line.
        environment = os.environ | {"EIGENBLOCK_GALLERY": str(self._location)}
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, errors="replace") as process:
            while not self._stop_requested.is_set():
                with suppress(subprocess.TimeoutExpired):
                    _, message = process.communicate(timeout=STOP_POLL_SECONDS)
                    if process.returncode:
                        raise GalleryError(message.strip() or f"The backup process has status {process.returncode}.")
                    return
            process.kill()  # an unfinished archive is anonymous, so nothing is left


def maintain_backups(gallery: Gallery, now: datetime) -> None:
    """Create a backup if one is due, and purge all backups even if that fails."""
    manager = BackupManager(gallery)
    try:
        if manager.is_backup_due(now):
            manager.create_backup(now)
    finally:
        manager.purge_backups()


if __name__ == "__main__":
    try:
        maintain_backups(Gallery(os.environ["EIGENBLOCK_GALLERY"]), datetime.now(UTC))
    except (GalleryError, OSError) as failure:
        sys.exit(str(failure))
