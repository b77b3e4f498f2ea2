"""The state that the state machine shares with its flows."""

from collections.abc import Callable
from dataclasses import dataclass, field

from eigenblock.core.errors import EigenblockError
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.presence import PresenceTracker
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings
from eigenblock.core.kiosk.synchronizer import StationStatus
from eigenblock.core.kiosk.text import Text
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method


@dataclass
class FlowContext:
    services: KioskServices
    failover: GalleryFailover  # for the operations that also work offline
    method: Method
    get_status: Callable[[], StationStatus]
    presence: PresenceTracker
    settings: KioskSettings = field(default_factory=KioskSettings)

    @property
    def is_rebuilding_descriptors(self) -> bool:
        return self.get_status().rebuild_progress is not None

    def get_snapshot(self) -> GallerySnapshot:
        """Raise during a rebuild, since a check for duplicate faces would pass against its empty snapshot."""
        status = self.get_status()
        if status.rebuild_progress is not None:
            raise EigenblockError(Text("Face recognition is being updated. Please try again in a few minutes."))
        return status.snapshot
