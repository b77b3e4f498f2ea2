"""Writes of files that contain personal data."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PRIVATE_FILE_MODE = 0o600
PRIVATE_DIRECTORY_MODE = 0o700
STALE_PART_SECONDS = 60  # without a write


@contextmanager
def open_private_file(path: Path) -> Iterator[BinaryIO]:
    """Open `path` for writing in place, and make it readable only by its owner, also if it exists."""
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE_MODE)) as file:
        with suppress(PermissionError):  # FAT has no permissions
            os.fchmod(file.fileno(), PRIVATE_FILE_MODE)
        yield file


@contextmanager
def write_private_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that only its owner can read. It replaces `path` atomically if the block succeeds.

    The file is anonymous during the block, so the operating system deletes it however the process ends.
    """
    _remove_stale_parts(path.parent)
    part_path = path.parent / f"eigenblock-{secrets.token_hex(4)}.part"
    try:
        with tempfile.TemporaryFile(dir=path.parent) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            _link_or_copy(file, part_path)
        part_path.replace(path)
    finally:
        part_path.unlink(missing_ok=True)


def _link_or_copy(anonymous_file: BinaryIO, path: Path) -> None:
    try:
        os.link(f"/proc/self/fd/{anonymous_file.fileno()}", path, follow_symlinks=True)
    except OSError:  # only Linux can link an anonymous file, and not on every file system
        anonymous_file.seek(0)
        with open_private_file(path) as copy:
            shutil.copyfileobj(anonymous_file, copy)
            copy.flush()
            os.fsync(copy.fileno())


def _remove_stale_parts(directory: Path) -> None:
    """Delete the files that a process left when it was killed between `_link_or_copy` and the rename."""
    for part_path in directory.glob("eigenblock-????????.part"):
        with suppress(OSError):  # it belongs to another user, or has just been renamed
            if time.time() - part_path.stat().st_mtime > STALE_PART_SECONDS:
                part_path.unlink()
