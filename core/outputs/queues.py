"""The queues from which a `Dispatcher` takes events: the gallery's outbox, or memory."""

from collections import deque
from collections.abc import Callable
from threading import Lock
from typing import Protocol

from eigenblock.core.events import MAX_QUEUED_EVENTS, EventRecord, EventRoute
from eigenblock.core.gallery.store import Gallery

MAX_UNSAVED_ACKNOWLEDGMENTS = 50


class EventQueue(Protocol):
    def get_first(self) -> EventRecord | None:
        """Return the oldest unacknowledged event."""

    def acknowledge(self, record: EventRecord) -> None:
        """Remove `record`, unless it has been discarded meanwhile."""

    def flush(self) -> None:
        """Make the acknowledgments durable."""


class OutboxQueue:
    """One queue of the gallery's outbox. Each attempt reads its event anew, so an erased event is never retried.

    Acknowledgments are saved in batches, so that a backlog does not compete with check-ins for the write lock.
    """

    def __init__(self, gallery: Gallery, route: EventRoute, output_name: str) -> None:
        self._gallery = gallery
        self._route = route
        self._output_name = output_name
        self._is_registered = False
        self._acknowledged_ids: list[str] = []

    def get_first(self) -> EventRecord | None:
        if not self._is_registered:  # from now on, other processes queue their events for this station
            with self._gallery.change() as transaction:
                transaction.outbox.register_route(self._route)
            self._is_registered = True
        if len(self._acknowledged_ids) >= MAX_UNSAVED_ACKNOWLEDGMENTS:
            self.flush()
        with self._gallery.read() as repositories:
            return repositories.outbox.get_first(self._route.station, self._output_name, self._acknowledged_ids)

    def acknowledge(self, record: EventRecord) -> None:
        self._acknowledged_ids.append(record["id"])

    def flush(self) -> None:
        if self._acknowledged_ids:
            with self._gallery.change() as transaction:
                transaction.outbox.remove(self._route.station, self._output_name, self._acknowledged_ids)
            self._acknowledged_ids.clear()


class MemoryQueue:
    """Discards its oldest event when it is full, and skips the events of erased people. Thread-safe."""

    def __init__(self, is_enrolled: Callable[[str], bool]) -> None:
        self.undelivered_count = 0  # includes the events that were discarded when it was full
        self._is_enrolled = is_enrolled
        self._records: deque[EventRecord] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._lock = Lock()

    def append(self, record: EventRecord) -> None:
        with self._lock:
            self._records.append(record)
            self.undelivered_count += 1

    def get_first(self) -> EventRecord | None:
        with self._lock:
            while self._records:
                person_id = self._records[0]["person_id"]
                if person_id is None or self._is_enrolled(person_id):
                    return self._records[0]
                self._records.popleft()
                self.undelivered_count -= 1
            return None

    def acknowledge(self, record: EventRecord) -> None:
        with self._lock:
            self.undelivered_count -= 1
            if self._records[0] is record:
                self._records.popleft()

    def flush(self) -> None:
        pass
