"""Everything that differs between a SQLite file and a PostgreSQL server."""

from pathlib import Path
from typing import Protocol

import platformdirs
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.gallery.backends.postgres import MALFORMED_URL_MESSAGE, PostgresBackend
from eigenblock.core.gallery.backends.sqlite import SQLiteBackend
from eigenblock.core.gallery.errors import GalleryError


class Backend(Protocol):
    label: str  # the location for messages, without a password
    engine: Engine

    def is_missing(self) -> bool:
        """Return whether there is nothing to connect to until `prepare_storage` is called."""

    def prepare_storage(self) -> None:
        """Create the storage for the first write."""

    def is_empty(self) -> bool:
        """Return whether a database without tables holds no other data, and so may be initialized."""

    def begin_transaction(self, connection: Connection, is_write: bool) -> None:
        """Begin a transaction. A reader sees one snapshot, and writers are serialized."""

    def translate_error(self, error: DBAPIError) -> GalleryError:
        """Convert the driver's exception to one with a message for the user."""


def get_default_path() -> Path:
    return platformdirs.user_data_path("eigenblock", appauthor=False) / "gallery.db"


def create_backend(location: str | Path | None) -> Backend:
    """Return the backend for a PostgreSQL URL, a file path, or the default file if `location` is empty."""
    if "://" in str(location) or str(location).startswith(("postgresql:", "postgres:")):
        return PostgresBackend(str(location))
    if redact_credentials(str(location)) != str(location):  # a connection string or a mistyped URL
        raise GalleryError(MALFORMED_URL_MESSAGE)
    return SQLiteBackend(Path(location or get_default_path()))
