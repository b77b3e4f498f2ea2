"""The dependencies that all kiosk operations share."""

import socket
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.clock import Clock


@dataclass(frozen=True)
class KioskServices:
    gallery: Gallery
    clock: Clock = field(default_factory=Clock)
    station: str = field(default_factory=socket.gethostname)  # the name stored with each check-in

    def begin_transaction(self) -> AbstractContextManager[Transaction]:
        """Open a transaction whose rows and events have the time of `clock`."""
        return self.gallery.change(self.clock.now())
