"""A psycopg connection with a response timeout. Importing this module requires the `postgres` extra."""

from typing import Any, override

import psycopg
from psycopg.abc import PQGen

from eigenblock.core.gallery.timeouts import get_timeout_seconds

POLL_INTERVAL_SECONDS = 0.1
RESPONSE_MARGIN_SECONDS = 0.5  # lets a responsive server report its own lock timeout first


class ResponseTimeoutError(psycopg.OperationalError):
    """The server accepted a request and did not respond in time."""


class TimeoutConnection(psycopg.Connection[Any]):
    """Enforces the timeout in the client.

    A suspended server still acknowledges TCP segments and runs no timers, so neither keepalives nor
    `statement_timeout` detect it.
    """

    @override
    def wait[T](self, gen: PQGen[T], interval: float = POLL_INTERVAL_SECONDS, timeout: float | None = None) -> T:
        seconds = get_timeout_seconds() + RESPONSE_MARGIN_SECONDS
        try:
            return super().wait(gen, interval, seconds if timeout is None else timeout)
        except psycopg.errors._WaitTimeout:
            self.close()  # the response may still arrive, so the connection cannot be reused
            raise ResponseTimeoutError(f"no response within {seconds:g} s") from None
