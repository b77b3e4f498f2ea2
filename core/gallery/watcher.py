"""Reloads data derived from a gallery whenever any process changes its revision."""

import threading
from collections.abc import Callable

from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot
lazy from eigenblock.core.gallery.descriptor_cache import ProgressCallback
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.methods import Method

POLL_INTERVAL_SECONDS = 0.5
STOP_TIMEOUT_SECONDS = 2.0  # a thread that is blocked for longer, on a lock or a server, exits by itself later


class _LoadCancelledError(Exception):
    """Aborts a load after `stop`."""


class GalleryWatcher[T]:
    """Holds the result of `load` for the gallery's latest revision; `value` is `initial` until the first load.

    Call `poll` or `refresh`, or `start` a thread that refreshes periodically. Any thread may read the attributes.
    `load` and `on_change` run on the polling thread.
    """

    def __init__(
        self, gallery: Gallery, load: Callable[[], T], initial: T, on_change: Callable[[], object] | None = None
    ) -> None:
        self.gallery = gallery
        self.value = initial  # the result of the last successful load
        self.revision: int | None = None  # at which `value` was loaded
        self.error_message: str | None = None  # why the last refresh failed
        self._load = load
        self._on_change = on_change
        self._lock = threading.RLock()
        self._stop_requested = threading.Event()
        self._thread = threading.Thread(target=self._run_refresh_loop, name="gallery watcher", daemon=True)

    @property
    def is_ready(self) -> bool:
        """Whether a load has succeeded."""
        return self.revision is not None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop_requested.set()
        if self._thread.is_alive():
            self._thread.join(STOP_TIMEOUT_SECONDS)

    def poll(self, force: bool = False) -> bool:
        """Reload `value` if the revision changed or `force` is true, and return whether it did. Raises GalleryError."""
        with self._lock:
            # The revision is read first, so the next poll detects a change that is made during the load.
            revision = self.gallery.get_revision()
            if revision == self.revision and not force:
                return False
            try:
                self.value = self._load()
            except _LoadCancelledError:
                return False
            self.revision = revision
            return True

    def refresh(self) -> None:
        """Poll, store any error in `error_message`, and call `on_change` if `value` or `error_message` changed."""
        with self._lock:
            previous_state = self.revision, self.error_message
            try:
                self.poll()
                self.error_message = None
            except GalleryError as error:
                self.error_message = str(error)
            has_changed = previous_state != (self.revision, self.error_message)
        if has_changed and self._on_change:
            self._on_change()

    def _run_refresh_loop(self) -> None:
        while not self._stop_requested.is_set():
            self.refresh()
            self._stop_requested.wait(POLL_INTERVAL_SECONDS)


class SnapshotWatcher(GalleryWatcher[GallerySnapshot]):
    """Holds `gallery.roster(method, progress, update_cache)`. `stop` cancels a descriptor rebuild between batches."""

    def __init__(
        self,
        gallery: Gallery,
        method: Method,
        on_change: Callable[[], object] | None = None,
        progress: ProgressCallback | None = None,
        update_cache: bool = True,
    ) -> None:
        super().__init__(gallery, self._load_snapshot, EMPTY_SNAPSHOT, on_change)
        self.method = method
        self._progress = progress
        self._update_cache = update_cache

    def _load_snapshot(self) -> GallerySnapshot:
        return self.gallery.roster(self.method, self._report_progress, self._update_cache)

    def _report_progress(self, rebuilt_count: int, total_count: int) -> None:
        if self._stop_requested.is_set():
            raise _LoadCancelledError
        if self._progress:
            self._progress(rebuilt_count, total_count)
