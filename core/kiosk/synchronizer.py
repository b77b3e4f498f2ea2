"""A station's periodic database work: polling the gallery, delivering the queue, replicating and purging."""

import logging
import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from eigenblock.core.errors import EigenblockError
from eigenblock.core.events import Event, EventKind
from eigenblock.core.gallery.errors import GalleryError, GalleryUnavailableError
from eigenblock.core.gallery.replica import read_replicated_rows
from eigenblock.core.gallery.timeouts import limit_database_wait
from eigenblock.core.gallery.watcher import SnapshotWatcher
from eigenblock.core.kiosk.attendance.roll_call import OVERDUE_LOOKBACK_SECONDS
from eigenblock.core.kiosk.clock import SECONDS_PER_HOUR, SECONDS_PER_MINUTE
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.logo import LOGO_DIGEST_KEY, load_logo, read_logo
from eigenblock.core.kiosk.operator_pin import has_pin, read_pin_hash, require_pin
from eigenblock.core.kiosk.retention import purge_expired
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, load_settings, read_settings
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot
from eigenblock.core.methods import Method

POLL_INTERVAL_SECONDS = 1.0
POLL_TIMEOUT_SECONDS = 2.0
REPLICATION_INTERVAL_SECONDS = 30.0  # for passcodes and other stations' check-ins, which do not renew the revision
PURGE_INTERVAL_SECONDS = SECONDS_PER_HOUR

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StationStatus:
    settings: KioskSettings = field(default_factory=KioskSettings)
    snapshot: GallerySnapshot = EMPTY_SNAPSHOT
    has_pin: bool = False  # whether the gallery has, or has had, an operator PIN
    error_message: str = ""  # why the station is out of service
    logo: bytes | None = None  # a PNG file
    # 0 to 1 while descriptors are rebuilt. `snapshot` is then empty: in a partial one, a member who is still missing
    # could be identified as a look-alike, or be registered twice.
    rebuild_progress: float | None = None


class StationSynchronizer:
    """Call `synchronize` every `POLL_INTERVAL_SECONDS`, on a thread that may block. Any thread may read `status`."""

    def __init__(
        self, services: KioskServices, method: Method, on_rebuild_progress: Callable[[], object] | None = None
    ) -> None:
        """During a descriptor rebuild, `synchronize` updates `status` and calls `on_rebuild_progress` per batch."""
        self.services, self.method = services, method
        self.failover = GalleryFailover(services)
        self.status = StationStatus()
        self._replica = self.failover.replica
        self._watcher = SnapshotWatcher(services.gallery, method, progress=self._handle_rebuild_progress)
        self._on_rebuild_progress = on_rebuild_progress
        self._last_purge_time = self._last_replication_time = -math.inf
        self._replicated_state: object = None
        self._logo_digest: str | None = None
        self._replicated_snapshot: GallerySnapshot | None = None
        self._erased_ids: deque[str] = deque()  # erased at this station, and still in the replica
        self._replica_lock = threading.RLock()  # `close` runs on another thread than `synchronize`
        self._is_closed = False
        self._unsubscribe = services.gallery.events.subscribe(self._handle_event)

    def synchronize(self) -> None:
        """Update `status` and `failover.is_offline`. Database errors are reported there, and not raised."""
        try:
            self._apply_erasures()
            self.status = replace(self.status, has_pin=self.status.has_pin or has_pin(self.failover.local_services))
            try:
                self._poll_gallery()
                self.failover.is_offline = False
            except GalleryUnavailableError:
                self.failover.is_offline = True
                if not self._resume_offline():
                    raise
        except EigenblockError as error:
            self.failover.is_offline = True  # the replica verifies the operator's PIN
            self.status = replace(self.status, error_message=str(error))

    def close(self) -> None:
        """Stop replicating. A gallery file can be changed while no station runs, so its replica retains no names."""
        self._unsubscribe()
        self._is_closed = True
        self._watcher.stop()
        with self._replica_lock:
            try:
                self._apply_erasures()
                if not self.services.gallery.is_remote and self._replica.exists():
                    self._replica.remove_unqueued_people()
            except GalleryError as error:
                logger.warning("Cannot clear the replica: %s", error)

    def _poll_gallery(self) -> None:
        pin_hash, settings = self._poll_settings_and_deliver_queue()
        now = self.services.clock.monotonic()
        if pin_hash and now - self._last_purge_time >= PURGE_INTERVAL_SECONDS:  # a write would create a missing gallery
            purge_expired(self.services)
            self._last_purge_time = now
        self._watcher.poll()
        if self.status.rebuild_progress is not None and not self._is_closed:
            self._watcher.poll()  # for the faces that were added or erased during the rebuild
            pin_hash, settings = self._poll_settings_and_deliver_queue()
        if not self._is_closed:  # otherwise the load may have been cancelled
            self._publish_status(pin_hash, settings, rebuild_progress=None)

    def _handle_rebuild_progress(self, rebuilt_count: int, total_count: int) -> None:
        """Keep the station in service between two batches. A single batch, as after a registration, is not reported."""
        if rebuilt_count < total_count:
            self._apply_erasures()
            self._publish_status(*self._poll_settings_and_deliver_queue(), rebuilt_count / total_count)
            self.failover.is_offline = False
            if self._on_rebuild_progress:
                self._on_rebuild_progress()

    def _poll_settings_and_deliver_queue(self) -> tuple[str | None, KioskSettings]:
        """Return the hash of the operator's PIN, and the settings."""
        with limit_database_wait(POLL_TIMEOUT_SECONDS):
            with self.services.gallery.read() as repositories:
                if self.status.has_pin:  # a prompt for a first PIN would give the next visitor operator access
                    require_pin(repositories)
                pin_hash = read_pin_hash(repositories)
                self.status = replace(self.status, has_pin=pin_hash is not None)
                settings = read_settings(repositories)
                if (logo_digest := repositories.settings.get_value(LOGO_DIGEST_KEY)) != self._logo_digest:
                    self.status, self._logo_digest = replace(self.status, logo=read_logo(repositories)), logo_digest
            self.failover.deliver_queue()  # before the purge, which must count these visits
        return pin_hash, settings

    def _publish_status(self, pin_hash: str | None, settings: KioskSettings, rebuild_progress: float | None) -> None:
        """Update the replica, if that is due, and `status`."""
        snapshot = self._watcher.value if rebuild_progress is None else None
        now, state = self.services.clock.monotonic(), (snapshot, pin_hash, settings, self._logo_digest)
        is_replication_due = now - self._last_replication_time >= REPLICATION_INTERVAL_SECONDS
        if pin_hash and (is_replication_due or state != self._replicated_state):
            self._last_replication_time, self._replicated_state = now, state
            self._replicate_gallery(settings, snapshot)
        self.status = StationStatus(
            settings,
            EMPTY_SNAPSHOT if snapshot is None else snapshot,
            has_pin=pin_hash is not None,
            logo=self.status.logo,
            rebuild_progress=rebuild_progress,
        )

    def _replicate_gallery(self, settings: KioskSettings, snapshot: GallerySnapshot | None) -> None:
        """Without a `snapshot`, the replica retains its descriptors."""
        visit_seconds = settings.max_visit_hours * SECONDS_PER_HOUR  # for the direction and the roll call
        history_seconds = max(settings.cooldown_minutes * SECONDS_PER_MINUTE, visit_seconds)
        now = self.services.clock.now().timestamp()
        with self.services.gallery.read() as repositories:
            require_pin(repositories)
            rows = read_replicated_rows(repositories, now - history_seconds, now - OVERDUE_LOOKBACK_SECONDS)
        with self._replica_lock:
            if self._is_closed:
                return
            try:
                self._replica.store_rows(rows)
                if (
                    self.services.gallery.is_remote
                    and snapshot is not None
                    and snapshot is not self._replicated_snapshot
                ):
                    self._replica.store_snapshot(self.method, snapshot)
                    self._replicated_snapshot = snapshot
            except GalleryError as error:  # a full local disk must not stop check-ins that the gallery can record
                logger.warning("Cannot update the replica: %s", error)

    def _resume_offline(self) -> bool:
        """Continue with the last status, or else load it from the replica. Return False if neither exists."""
        if not self.status.has_pin:
            return False
        is_rebuilding = self.status.rebuild_progress is not None
        if self._watcher.is_ready or is_rebuilding or self.status.snapshot is not EMPTY_SNAPSHOT:
            self.status = replace(self.status, error_message="")
        elif self.services.gallery.is_remote:
            snapshot = self._replica.roster(self.method, update_cache=False)
            services = self.failover.local_services
            self.status = StationStatus(load_settings(services), snapshot, has_pin=True, logo=load_logo(services))
        else:
            return False
        return True

    def _handle_event(self, event: Event) -> None:
        self._last_replication_time = -math.inf
        if event.kind is EventKind.FORGOTTEN:
            self._erased_ids.append(event.person_id)

    def _apply_erasures(self) -> None:
        """Needs no connection, so an erasure at this station holds even if an outage follows it at once."""
        with self._replica_lock:
            while self._erased_ids:
                with self._replica.change() as transaction:
                    transaction.people.remove(self._erased_ids[0])
                self._erased_ids.popleft()
