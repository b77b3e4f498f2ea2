"""The limit on each wait for a database lock or a server's response."""

from contextlib import AbstractContextManager
from contextvars import ContextVar

DEFAULT_TIMEOUT_SECONDS = 30.0

_timeout_seconds = ContextVar("timeout_seconds", default=DEFAULT_TIMEOUT_SECONDS)


def get_timeout_seconds() -> float:
    return _timeout_seconds.get()


def limit_database_wait(seconds: float) -> AbstractContextManager[object]:
    """In this block and thread, a database call that waits for `seconds` raises `GalleryUnavailableError`."""
    return _timeout_seconds.set(seconds)
