"""`Gallery`, the entry point to the database of enrolled people."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Self

from eigenblock.core.common.text import normalize_name
from eigenblock.core.events import EventPublisher, EventRoute
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.database import Database
from eigenblock.core.gallery.descriptor_cache import ProgressCallback, load_snapshot
from eigenblock.core.gallery.errors import AmbiguousNameError, NotFoundError
from eigenblock.core.gallery.migrations import CURRENT_SCHEMA, VersionedSchema
from eigenblock.core.gallery.records import Person, Sample
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method
lazy from eigenblock.core.gallery.backups.manager import BackupManager


class Gallery:
    """A gallery at `location`: a SQLite file or a postgresql:// URL; by default, a file in the user's data directory.

    It connects on first use and creates the database on the first write. Thread-safe. `events` publishes the changes
    committed through this object.
    """

    def __init__(self, location: str | Path | None = None, *, schema: VersionedSchema = CURRENT_SCHEMA) -> None:
        self.schema = schema
        self.events = EventPublisher()
        self.event_route: EventRoute | None = None  # selects the outbox queues; None outside a station
        self._database = Database(location, schema)
        self._has_unpurged_erasure = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Apply this object's erasures to the backups, and close the pooled connections. A later call reconnects."""
        try:
            if self._has_unpurged_erasure:
                self._has_unpurged_erasure = False
                BackupManager(self).purge_backups()
        finally:
            self._database.backend.engine.dispose()

    @property
    def label(self) -> str:
        """The location, without any password."""
        return self._database.backend.label

    @property
    def location_key(self) -> str:
        """Identifies the location. Unlike `label`, it distinguishes two schemas of one database."""
        return self._database.location_key

    @property
    def is_remote(self) -> bool:
        """Whether the gallery is on a server."""
        return self._database.is_remote

    def exists(self) -> bool:
        return self._database.is_initialized()

    @contextmanager
    def read(self) -> Iterator[Repositories]:
        """Open a read transaction. Keep it short and start no write inside it: on SQLite, it blocks writers."""
        with self._database.begin_read() as connection:
            yield Repositories(connection)

    @contextmanager
    def change(self, time: datetime | None = None) -> Iterator[Transaction]:
        """Open a write transaction stamped with `time`, an aware datetime; by default, the current local time.

        Writers are serialized, so a condition checked inside the block remains true. When the block ends, the changes
        are durable and the queued events have been published.
        """
        with self._database.begin_write() as connection:
            transaction = Transaction(connection, time or datetime.now().astimezone())
            yield transaction
            if transaction.invalidates_snapshots:
                transaction.header.renew_revision()
            if transaction.queued_events:
                transaction.outbox.add_events(transaction.queued_events, self.event_route)
        if transaction.erases_faces:
            self._has_unpurged_erasure = True
        for event in transaction.queued_events:
            self.events.publish_event(event)

    def get_revision(self) -> int:
        """Return a number that differs after any process has changed people or samples."""
        with self.read() as repositories:
            return repositories.header.get_revision()

    def people(self) -> list[Person]:
        """Return all people, sorted by name."""
        with self.read() as repositories:
            return repositories.people.list_all()

    def get_person(self, person_id: str) -> Person:
        """Return the person, or raise NotFoundError."""
        with self.read() as repositories:
            return repositories.people.get(person_id)

    def find_by_name(self, name: str) -> list[Person]:
        with self.read() as repositories:
            return repositories.people.find_by_name(normalize_name(name))

    def find(self, id_or_name: str) -> Person:
        """Return the person with this id, or else the only person with this name."""
        text = normalize_name(id_or_name)
        with self.read() as repositories:
            matches = repositories.people.find_by_id_or_name([text])[text]
        if not matches:
            raise NotFoundError(f'Nobody in the gallery has the name or id "{text}".')
        if len(matches) > 1:
            raise AmbiguousNameError(text, [person.id for person in matches])
        return matches[0]

    def list_samples(self, person_id: str) -> list[Sample]:
        """Return the person's samples in insertion order."""
        with self.read() as repositories:
            return repositories.samples.list_for_person(person_id)

    def get_first_crop(self, person_id: str) -> FaceCrop | None:
        """Return the crop of the person's first sample, or None if they have no samples."""
        with self.read() as repositories:
            samples = repositories.samples.list_for_person(person_id, limit=1)
        return samples[0].crop if samples else None

    def roster(
        self, method: Method, progress: ProgressCallback | None = None, update_cache: bool = True
    ) -> GallerySnapshot:
        """Return a snapshot of all people who have a sample, with their descriptors for `method`.

        Descriptors that are missing or from another model version are rebuilt, with a call of
        `progress(rebuilt_count, total_count)` after each batch, and are stored if `update_cache` is true.
        """
        return load_snapshot(self._database, method, progress, update_cache)
