"""Events that report committed gallery changes, and their publisher."""

import logging
import socket
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

logger = logging.getLogger(__name__)

MAX_QUEUED_EVENTS = 100_000  # per output; the oldest are discarded beyond it

type EventRecord = dict[str, Any]  # the JSON object that a network output sends, with the event's `id`


class EventKind(StrEnum):
    """The values are the documented `event` strings."""

    ENROLLED = "enrolled"
    CHECKED_IN = "checked_in"
    CHECKED_OUT = "checked_out"
    AMENDED = "amended"
    UNDONE = "undone"
    FORGOTTEN = "forgotten"
    MERGED = "merged"


@dataclass(frozen=True)
class Event:
    kind: EventKind
    time: datetime  # of the transaction, with its UTC offset
    person_id: str
    details: Mapping[str, str] = field(default_factory=dict)  # further fields, by their documented JSON keys

    @cached_property
    def id(self) -> str:
        """A UUID for deduplication. A station that retries a check-in produces the same one."""
        if check_in_id := self.details.get("check_in_id"):
            return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.kind} {check_in_id}"))
        return str(uuid.uuid4())

    def to_record(self, station: str) -> dict[str, str]:
        """Return the documented JSON object for this event, as reported by `station`."""
        return {
            "event": self.kind.value,
            "time": self.time.isoformat(timespec="seconds"),
            "station": station,
            "person_id": self.person_id,
            **self.details,
        }


@dataclass(frozen=True)
class EventRoute:
    """The station whose events a process produces, and the names of that station's network outputs."""

    station: str
    output_names: frozenset[str]


def get_default_station() -> str:
    return socket.gethostname()


type EventCallback = Callable[[Event], object]


class EventPublisher:
    """Delivers events synchronously to the subscribers in this process. Thread-safe."""

    def __init__(self) -> None:
        self._callbacks: dict[object, EventCallback] = {}

    def subscribe(self, callback: EventCallback) -> Callable[[], object]:
        """Register `callback`, which must not block, and return a function that unsubscribes it."""
        token = object()
        self._callbacks[token] = callback
        return lambda: self._callbacks.pop(token, None)

    def publish_event(self, event: Event) -> None:
        """Call each subscriber in subscription order.

        A subscriber's exception is logged and not propagated: the change is committed and must not appear to fail.
        """
        for callback in self._callbacks.copy().values():
            try:
                callback(event)
            except Exception:
                logger.exception("A subscriber raised on the event %s", event.kind)
