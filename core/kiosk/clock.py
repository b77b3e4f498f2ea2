"""The kiosk's time source, which tests and simulations replace."""

import time
import uuid
from datetime import datetime
from functools import cached_property

SECONDS_PER_MINUTE = 60
SECONDS_PER_HOUR = 3600
SECONDS_PER_DAY = 86400


class Clock:
    @cached_property
    def id(self) -> str:
        """A random id. Two values of `monotonic` are comparable only if their clocks have the same id."""
        return str(uuid.uuid4())

    def now(self) -> datetime:
        """Return the local wall-clock time with its UTC offset. It may be wrong, and may jump."""
        return datetime.now().astimezone()

    def monotonic(self) -> float:
        """Return monotonic seconds, for timeouts."""
        return time.monotonic()
