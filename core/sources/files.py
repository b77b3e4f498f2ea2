"""File system access: listing directories and opening files."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from eigenblock.core.common.text import InvalidNameError, get_natural_sort_key, normalize_name
from eigenblock.core.sources.source import SourceError

# Created by file managers, archivers and file servers, as is every name that starts with a dot.
IGNORED_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir", "$recycle.bin"}
SIDECAR_SUFFIXES = (".aae", ".xmp")
NO_MEDIA_CAUSE = "contains no images or videos"


def open_regular_file(path: Path | str) -> BinaryIO:
    """Open a non-empty regular file for binary reading, or raise `SourceError`."""
    try:
        file_status = Path(path).stat()
        if stat.S_ISDIR(file_status.st_mode):
            os.scandir(path).close()  # `list_files` returns unreadable directories; this raises their error
            raise SourceError(path, "is a directory")
        if not stat.S_ISREG(file_status.st_mode):
            raise SourceError(path, "is not a regular file")
        if not file_status.st_size:
            raise SourceError(path, "is empty")
        return Path(path).open("rb")
    except OSError as error:
        raise _convert_os_error(path, error) from error


def list_entries(directory: Path | str) -> list[Path]:
    """Return the direct children of `directory` in natural order, without system files and links to ancestors."""
    try:
        with os.scandir(directory) as entries:
            paths = [Path(entry) for entry in entries if not (_is_ignored(entry.name) or _is_link_to_ancestor(entry))]
    except OSError as error:
        raise _convert_os_error(directory, error) from error
    return sorted(paths, key=lambda path: (get_natural_sort_key(path.name), path.name))


def list_files(path: Path | str) -> list[Path]:
    """Return the files under a directory, recursively. Any other path, readable or not, is returned as it is."""
    files, visited_directories, pending = [], set(), [Path(path)]
    while pending:
        entry = pending.pop()
        if not entry.is_dir():
            files.append(entry)
        elif (real_path := entry.resolve()) not in visited_directories:  # symbolic links may form a cycle
            visited_directories.add(real_path)
            try:
                pending += reversed(list_entries(entry))
            except SourceError:
                files.append(entry)  # opening it reports the cause, and the batch continues
    return files


def list_files_by_person(directory: Path) -> tuple[dict[str, list[Path]], list[SourceError]]:
    """Return the files of each person's subdirectory by normalized name, and an error for every other entry."""
    files_by_person: dict[str, list[Path]] = {}
    errors = []
    for entry in list_entries(directory):
        if not entry.is_dir():
            errors.append(SourceError(entry, "is not in a person's subdirectory"))
        elif not (files := list_files(entry)):
            errors.append(SourceError(entry, NO_MEDIA_CAUSE))
        else:
            try:
                files_by_person.setdefault(normalize_name(entry.name), []).extend(files)
            except InvalidNameError as error:
                errors.append(SourceError(entry, str(error)))
    return files_by_person, errors


def _convert_os_error(path: Path | str, error: OSError) -> SourceError:
    is_missing = isinstance(error, FileNotFoundError)
    return SourceError(path, "does not exist" if is_missing else f"cannot be read ({error.strerror})")


def _is_ignored(name: str) -> bool:
    name = name.lower()
    return name.startswith(".") or name in IGNORED_NAMES or name.endswith(SIDECAR_SUFFIXES)


def _is_link_to_ancestor(entry: os.DirEntry[str]) -> bool:
    """Following such a link would list sibling directories, and so other people's images, under this person."""
    return entry.is_symlink() and Path(entry).parent.resolve().is_relative_to(Path(entry).resolve())
