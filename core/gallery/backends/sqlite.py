"""The backend for a gallery in a SQLite file."""

import os
import sqlite3
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.dialects.sqlite.base import SQLiteDDLCompiler
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import Column

from eigenblock.core.gallery.errors import (
    CorruptGalleryError,
    GalleryError,
    GalleryUnavailableError,
    UnrecognizedDatabaseError,
)
from eigenblock.core.gallery.timeouts import get_timeout_seconds

PAGE_SIZE_BYTES = 1024
PRAGMAS = (
    f"page_size = {PAGE_SIZE_BYTES}",
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = EXTRA",
    "temp_store = MEMORY",
)


class PaddingDDLCompiler(SQLiteDDLCompiler):
    """Inserts a page of zeros before a table's private columns, so that deleting a row erases their bytes.

    B-tree rebalancing moves the first bytes of a row between pages, and leaves stale copies that `secure_delete`
    misses. The rest of the row is on overflow pages, which never move and are zeroed when freed. The alternative,
    VACUUM, rewrites the whole file and blocks every station.
    """

    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        specification: str = super().get_column_specification(column, **options)
        padding = f"padding BLOB NOT NULL DEFAULT (zeroblob({PAGE_SIZE_BYTES})), "
        return padding + specification if column.info.get("private") else specification


def build_sqlite_uri(path: PurePath) -> str:
    """Return a URI that opens `path` without creating it.

    The separators are percent-encoded too, so SQLite decodes the native path. `Path.as_uri` would turn the server
    of a UNC path into a URI authority, which SQLite rejects.
    """
    return f"file:{quote(os.fsencode(path), safe='')}?mode=rw"


class SQLiteBackend:
    """Uses the rollback journal, which exists only during a write and inherits the file's permissions."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.label = str(self.path)
        # No pool: a retained connection would keep using a file that has been replaced or deleted.
        self.engine = create_engine(
            "sqlite://", creator=self._open_connection, poolclass=NullPool, hide_parameters=True
        )
        self.engine.dialect.ddl_compiler = PaddingDDLCompiler

    def _open_connection(self) -> sqlite3.Connection:
        if self.path.is_dir():
            raise GalleryError(f"{self.label} is a directory; a gallery is a file, such as {self.path / 'gallery.db'}.")
        uri = build_sqlite_uri(self.path)
        connection = sqlite3.connect(uri, timeout=get_timeout_seconds(), isolation_level=None, uri=True)
        try:
            for pragma in PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except BaseException as error:
            connection.close()
            if isinstance(error, UnicodeDecodeError):  # SQLite's error message quotes the corrupt bytes
                raise CorruptGalleryError(self.label) from None
            raise
        return connection

    def is_missing(self) -> bool:
        try:
            self.path.stat()  # `Path.exists` would report an inaccessible file as missing
        except FileNotFoundError, NotADirectoryError:
            return True
        return False

    def prepare_storage(self) -> None:
        if self.is_missing():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
        elif self.path.is_file() and self.is_empty():
            self.path.chmod(0o600)

    def is_empty(self) -> bool:
        return self.path.stat().st_size == 0

    def begin_transaction(self, connection: Connection, is_write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_write else "BEGIN")

    def translate_error(self, error: DBAPIError) -> GalleryError:
        match getattr(error.orig, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                return GalleryUnavailableError(f"The gallery {self.label} is locked by another process. Try again.")
            case sqlite3.SQLITE_NOTADB:
                return UnrecognizedDatabaseError(self.label)
            case sqlite3.SQLITE_CORRUPT:
                return CorruptGalleryError(self.label)
            case sqlite3.SQLITE_FULL:
                return GalleryError(f"The disk that holds {self.label} is full. Nothing was changed.")
            case sqlite3.SQLITE_READONLY:
                return GalleryError(f"The gallery {self.label} or its directory is read-only. Nothing was changed.")
            case sqlite3.SQLITE_CANTOPEN if not os.access(self.path, os.R_OK):
                return GalleryError(f"You have no permission to read the gallery {self.label}.")
        return GalleryError(f"Cannot use the gallery {self.label}: {error.orig}. Nothing was changed.")
