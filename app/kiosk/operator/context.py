"""What the console's pages share."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from eigenblock.app.kiosk.operator.prompt_bar import PromptBar
from eigenblock.app.people.model import PeopleListing
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.gallery.watcher import GalleryWatcher
from eigenblock.core.kiosk.context import FlowContext


class FileWorker(Worker):
    """Treats an OSError, such as that of a full or read-only drive, as an expected error."""

    def format_error(self, error: Exception) -> str:
        if isinstance(error, OSError):
            return f"The file operation failed: {error.strerror or error}."
        return super().format_error(error)


class ConsoleContext(QObject):
    """Both workers show their errors in `prompt_bar`."""

    subpage_requested = Signal(str, QWidget)  # the title and the page, which covers the current one until it closes
    back_requested = Signal()  # closes the topmost subpage
    activity_reported = Signal()  # postpones the idle lock

    def __init__(self, flow_context: FlowContext) -> None:
        super().__init__()
        self.flow_context = flow_context
        self.services, self.method = flow_context.services, flow_context.method
        self.worker = Worker()
        self.background_worker = FileWorker()  # for jobs that can take minutes, so that pages still load meanwhile
        self.prompt_bar = PromptBar()
        for worker in (self.worker, self.background_worker):
            worker.error_occurred.connect(self.prompt_bar.show_error)
        gallery = self.services.gallery
        self._people_watcher = GalleryWatcher(gallery, lambda: PeopleListing.from_gallery(gallery), PeopleListing())

    def load_people(self) -> PeopleListing:
        """Return the current listing, which is cached until the gallery's revision changes. Call it on a worker."""
        self._people_watcher.poll()
        return self._people_watcher.value

    def submit_edit[T](self, edit: Callable[[Transaction], T], on_success: Callable[[T], object]) -> None:
        """Run `edit` in a transaction on the worker."""

        def commit_edit() -> T:
            with self.services.begin_transaction() as transaction:
                return edit(transaction)

        self.worker.submit_job(commit_edit, on_success)

    def shut_down(self) -> None:
        self.worker.shut_down()
        self.background_worker.shut_down()
