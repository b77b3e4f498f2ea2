"""Debouncing of text that is derived from each frame, and would otherwise flicker."""

from eigenblock.core.kiosk.clock import Clock

DEBOUNCE_SECONDS = 0.25


class DebouncedValue[T]:
    """`value` changes only after the same value has been requested for `DEBOUNCE_SECONDS`."""

    def __init__(self, clock: Clock, initial_value: T) -> None:
        self._clock = clock
        self.value = self._requested_value = initial_value
        self._request_time = clock.monotonic()

    def request_value(self, value: T) -> None:
        now = self._clock.monotonic()
        if value != self._requested_value:
            self._requested_value, self._request_time = value, now
        if now - self._request_time >= DEBOUNCE_SECONDS:
            self.value = value
