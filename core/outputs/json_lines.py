"""Events as JSON Lines on a text stream."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TextIO

from eigenblock.core.events import Event


class JsonLinesWriter:
    """Writes one flushed line per event on a background thread, so a stalled consumer cannot block the publisher.

    After the first OSError, it calls `on_error` once and discards later events. Leaving the context drains the queue.
    """

    def __init__(self, stream: TextIO, station: str, on_error: Callable[[OSError], object]) -> None:
        self._stream = stream
        self._station = station
        self._on_error = on_error
        self._has_failed = False
        self._executor = ThreadPoolExecutor(1, "events")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()

    def write_event(self, event: Event) -> None:
        """Queue `event` and return immediately."""
        self._executor.submit(self._write_line, event)

    def _write_line(self, event: Event) -> None:
        if self._has_failed:
            return
        try:
            self._stream.write(json.dumps(event.to_record(self._station)) + "\n")
            self._stream.flush()
        except OSError as error:
            self._has_failed = True
            self._on_error(error)
