"""Constructs the recognition objects that the options select."""

from eigenblock.app.cli.output import print_error, show_progress
lazy from eigenblock.app.runtime.compilation import load_compiled_method
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.gallery.watcher import SnapshotWatcher
lazy from eigenblock.core.matching.snapshot import GallerySnapshot
lazy from eigenblock.core.methods import Method, MethodSpec

REBUILD_DESCRIPTION = "Computing descriptors"


def create_method(method_spec: MethodSpec) -> Method:
    """Return the method that the options select, with its kernels loaded."""
    method = load_compiled_method(method_spec)
    if method.calibration_hint:
        print_error(f"eigenblock: {method.calibration_hint}")
    return method


def load_snapshot(gallery_location: str | None, method: Method) -> GallerySnapshot:
    """Read the gallery's descriptors for `method` once."""
    with Gallery(gallery_location) as gallery, show_progress(REBUILD_DESCRIPTION) as report_progress:
        return gallery.roster(method, report_progress)


def create_snapshot_watcher(gallery_location: str | None, method: Method) -> SnapshotWatcher:
    """Return a loaded watcher that prints its later errors. It has no thread or connection yet, so it can be forked."""

    def report_error() -> None:
        if watcher.error_message:
            print_error(f"eigenblock: {watcher.error_message} Continuing with the people who were last loaded.")

    with Gallery(gallery_location) as gallery, show_progress(REBUILD_DESCRIPTION) as report_progress:
        watcher = SnapshotWatcher(gallery, method, report_error, report_progress)
        watcher.poll()
    return watcher
