"""Database transactions, each of which first checks the stored format."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, StaticPool, create_engine, inspect, select
from sqlalchemy.exc import DBAPIError

from eigenblock.core.gallery.backends import create_backend
from eigenblock.core.gallery.errors import CorruptGalleryError, GalleryError, UnrecognizedDatabaseError
from eigenblock.core.gallery.migrations import VersionedSchema
from eigenblock.core.gallery.schema import CorruptValueError, header

# The URL parameters that select a server, a database or a schema. The label omits them.
LOCATION_PARAMETERS = ("host", "hostaddr", "port", "dbname", "service", "options")


class Database:
    def __init__(self, location: str | Path | None, schema: VersionedSchema) -> None:
        self.backend = create_backend(location)
        self.schema = schema

    @property
    def location_key(self) -> str:
        query = self.backend.engine.url.query
        return " ".join([self.backend.label, *(f"{key}={query[key]}" for key in LOCATION_PARAMETERS if key in query)])

    @property
    def is_remote(self) -> bool:
        return self.backend.engine.name != "sqlite"

    @contextmanager
    def begin_read(self) -> Iterator[Connection]:
        """Open a consistent view in the latest format. Writes nothing: a missing gallery reads as an empty one."""
        with self._translate_errors():
            if not self.backend.is_missing():
                with self.backend.engine.connect() as connection:
                    self.backend.begin_transaction(connection, is_write=False)
                    if (stored_format := self._read_format(connection)) is not None:
                        if stored_format < self.schema.latest_format:
                            self.schema.emulate_latest_format(connection, stored_format)
                        yield connection
                        return
            with _create_empty_database(self.schema).connect() as connection:
                yield connection

    @contextmanager
    def begin_write(self, upgrade: bool = True) -> Iterator[Connection]:
        """Hold the write lock of all processes, and create or upgrade the tables. An exception rolls back all of it.

        Without `upgrade`, an older format is retained, and the caller may use only the tables and columns of format 1.
        """
        with self._translate_errors():
            self.backend.prepare_storage()
            with self.backend.engine.begin() as connection:
                self.backend.begin_transaction(connection, is_write=True)
                stored_format = self._read_format(connection)
                if stored_format is None:
                    self.schema.create_tables(connection)
                elif upgrade and stored_format < self.schema.latest_format:
                    self.schema.upgrade_database(connection, stored_format)
                yield connection

    def is_initialized(self) -> bool:
        with self.begin_read() as connection:
            return connection.engine is self.backend.engine

    def _read_format(self, connection: Connection) -> int | None:
        """Return the stored format, or None for an empty database. Raise unless it is a supported, complete gallery."""
        label = self.backend.label
        table_names = set(inspect(connection).get_table_names())
        if not table_names and self.backend.is_empty():
            return None
        if header.name not in table_names:
            raise UnrecognizedDatabaseError(label)
        stored_format = connection.scalar(select(header.c.format))
        if not isinstance(stored_format, int) or stored_format < 1:
            raise CorruptGalleryError(label)
        if stored_format > self.schema.latest_format:
            raise GalleryError(
                f"The gallery {label} has format {stored_format}, from a newer Eigenblock. Upgrade to open it."
            )
        if any(table.name not in table_names for table in self.schema.list_tables(stored_format)):
            raise CorruptGalleryError(label)
        return stored_format

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self.backend.translate_error(error) from error
        except CorruptValueError:
            raise CorruptGalleryError(self.backend.label) from None
        except OSError as error:
            raise GalleryError(f"Cannot use the gallery {self.backend.label}: {error.strerror}.") from error


@cache
def _create_empty_database(schema: VersionedSchema) -> Engine:
    """Give each reader its own in-memory copy, because threads that share a connection corrupt each other's rows."""
    with closing(sqlite3.connect(":memory:")) as template:
        with create_engine("sqlite://", creator=lambda: template, poolclass=StaticPool).begin() as connection:
            schema.create_tables(connection)
        image = template.serialize()

    def connect_to_copy() -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:")
        copy.deserialize(image)
        return copy

    return create_engine("sqlite://", creator=connect_to_copy, poolclass=NullPool)
