"""Delivers one queue to one sender on a background thread: in order, and with retries until acknowledged."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Self

from eigenblock.core.errors import EigenblockError
from eigenblock.core.events import EventRoute
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.outputs.queues import EventQueue, OutboxQueue
from eigenblock.core.outputs.sender import Sender

POLL_INTERVAL_SECONDS = 2.0  # for the events of other processes
MIN_RETRY_DELAY_SECONDS, MAX_RETRY_DELAY_SECONDS = 0.5, 30.0
OUTBOX_DRAIN_SECONDS = 2.0

type StatusCallback = Callable[[str], object]


class Dispatcher:
    """Calls `report_status` when delivery fails for a new cause, and when it resumes.

    Leaving the context continues delivery until the queue is empty, an attempt fails, or `drain_seconds` have passed.
    After an exception, only the attempt in progress completes.
    """

    def __init__(
        self, queue: EventQueue, sender: Sender, report_status: StatusCallback, drain_seconds: float = math.inf
    ) -> None:
        self._queue = queue
        self._sender = sender
        self._report_status = report_status
        self._drain_seconds = drain_seconds
        self._failure_cause: str | None = None
        self._deadline = math.inf
        self._has_events = threading.Event()
        self._is_closing = threading.Event()
        self._thread = threading.Thread(target=self._run_delivery_loop, name=sender.name)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self._deadline = time.monotonic() + (0 if exception_type else self._drain_seconds)
        self._is_closing.set()
        self.notify()
        try:
            self._thread.join()
        finally:
            self._deadline = -math.inf  # a KeyboardInterrupt during the join ends the drain

    def notify(self, *_: object) -> None:
        """Signal that the queue has a new event. Never blocks."""
        self._has_events.set()

    def _run_delivery_loop(self) -> None:
        retry_delay_seconds = MIN_RETRY_DELAY_SECONDS
        with closing(self._sender):
            while time.monotonic() < self._deadline:
                self._has_events.clear()
                is_last_attempt = self._is_closing.is_set()
                has_succeeded = self._attempt_delivery()
                if is_last_attempt:
                    break
                if has_succeeded:
                    retry_delay_seconds = MIN_RETRY_DELAY_SECONDS
                    self._has_events.wait(POLL_INTERVAL_SECONDS)
                else:
                    self._is_closing.wait(retry_delay_seconds)
                    retry_delay_seconds = min(2 * retry_delay_seconds, MAX_RETRY_DELAY_SECONDS)

    def _attempt_delivery(self) -> bool:
        try:
            try:
                self._send_queued_events()
            finally:
                self._queue.flush()
        except EigenblockError as error:
            self._set_failure_cause(str(error))
        except Exception as error:  # the thread must survive; the exception's text may contain a secret
            self._set_failure_cause(f"unexpected {type(error).__name__}")
        else:
            self._set_failure_cause(None)
        return self._failure_cause is None

    def _send_queued_events(self) -> None:
        while time.monotonic() < self._deadline and (record := self._queue.get_first()):
            self._sender.send_record(record)
            self._queue.acknowledge(record)
        if not self._is_closing.is_set():
            self._sender.maintain_connection()

    def _set_failure_cause(self, cause: str | None) -> None:
        if cause and cause != self._failure_cause:
            self._report_status(f"cannot deliver events to {self._sender.label}: {cause.rstrip('.')}. Retrying.")
        elif self._failure_cause and not cause and not self._is_closing.is_set():
            self._report_status(f"delivery to {self._sender.label} has resumed.")
        self._failure_cause = cause


@contextmanager
def deliver_gallery_events(
    gallery: Gallery, station: str, senders: Sequence[Sender], report_status: StatusCallback
) -> Iterator[None]:
    """Attribute the events of `gallery` to `station`, and deliver that station's outbox to `senders`, if any."""
    gallery.event_route = route = EventRoute(station, frozenset(sender.name for sender in senders))
    with ExitStack() as stack:
        for sender in senders:
            queue = OutboxQueue(gallery, route, sender.name)
            dispatcher = stack.enter_context(Dispatcher(queue, sender, report_status, OUTBOX_DRAIN_SECONDS))
            stack.callback(gallery.events.subscribe(dispatcher.notify))
        yield
