"""A single-value slot between threads."""

import threading


class LatestValue[T]:
    """Holds the most recent value only, so that a slow consumer drops values and never accumulates latency."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._value: T | None = None

    def put(self, value: T) -> T | None:
        """Store `value`, and return the unconsumed value that it replaces, or None if the slot was empty."""
        with self._condition:
            replaced, self._value = self._value, value
            self._condition.notify()
            return replaced

    def take(self, timeout_seconds: float = 0.0) -> T | None:
        """Remove and return the value, or return None if the slot stays empty for `timeout_seconds`."""
        with self._condition:
            if timeout_seconds > 0:
                self._condition.wait_for(lambda: self._value is not None, timeout_seconds)
            value, self._value = self._value, None
            return value

    def clear(self) -> None:
        self.take()
