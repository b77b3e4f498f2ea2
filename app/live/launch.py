"""Shows the live window first, then loads the heavy libraries in the background."""

import importlib

from eigenblock.app.live.window import LiveWindow
from eigenblock.app.runtime.process_settings import disable_scipy_import, freeze_garbage_collector
from eigenblock.app.runtime.startup import run_event_loop
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.errors import EigenblockError
lazy from eigenblock.app.live.controller import LiveController
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.sources import Source


def run_live_window(
    window: LiveWindow, gallery_location: str | None, source: Source | None, rotation_degrees: int = 0
) -> None:
    """Return when `window` is closed. `rotation_degrees` applies to the sources that the window opens itself."""
    disable_scipy_import()
    worker = Worker()
    error_messages: list[str] = []

    def open_gallery() -> Gallery:
        # The slow imports run off the GUI thread. They exclude numba, so that video plays before it has loaded.
        importlib.import_module("eigenblock.app.live.controller")
        return Gallery(gallery_location)

    def start_controller(gallery: Gallery) -> None:
        controller = LiveController(window, gallery, source, rotation_degrees)
        controller.service.submit_job(freeze_garbage_collector)  # runs after the method is loaded

    def handle_error(message: str) -> None:
        error_messages.append(message)
        window.close()

    window.view.show_message("Loading the libraries…")
    window.first_painted.connect(lambda: worker.submit_job(open_gallery, start_controller, handle_error))
    window.closed.connect(worker.shut_down)
    run_event_loop(window)
    if error_messages:
        raise EigenblockError(error_messages[0])
