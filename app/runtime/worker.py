"""A job queue that runs on a background thread and delivers results to the GUI thread."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from eigenblock.core.errors import EigenblockError

IDLE_TIMEOUT_SECONDS = 0.25  # an idle thread exits, and the next job starts a new one
SHUTDOWN_TIMEOUT_SECONDS = 2.0  # the thread may be compiling, or blocked on a server

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    function: Callable[[], Any]
    on_success: Callable[[Any], object] | None
    on_error: Callable[[str], object] | None


class Worker(QObject):
    """Runs jobs sequentially in submission order. A job's exception does not affect later jobs."""

    error_occurred = Signal(str)  # for jobs without `on_error`
    _call_requested = Signal(object)

    def __init__(self, shutdown_timeout_seconds: float = SHUTDOWN_TIMEOUT_SECONDS) -> None:
        super().__init__()
        self._shutdown_timeout_seconds = shutdown_timeout_seconds
        self._condition = threading.Condition()
        self._jobs: deque[_Job] = deque()
        self._thread: threading.Thread | None = None
        self._is_shut_down = False
        self._last_logged_message = ""
        self._call_requested.connect(self._run_queued_call, Qt.ConnectionType.QueuedConnection)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.shut_down)

    def submit_job[T](
        self,
        job: Callable[[], T],
        on_success: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Run `job` on the worker, then `on_success(value)` or `on_error(message)` on the GUI thread. Thread-safe."""
        with self._condition:
            if self._is_shut_down:
                return
            self._jobs.append(_Job(job, on_success, on_error))
            self._condition.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run_jobs, name="worker", daemon=True)
                self._thread.start()

    def call_in_gui_thread(self, function: Callable[..., object], *arguments: object) -> None:
        """Queue `function(*arguments)`. Calls run in order, and only `shut_down` discards them. Thread-safe."""
        if not self._is_shut_down:
            self._call_requested.emit(lambda: function(*arguments))

    def shut_down(self) -> None:
        """Finish the queued jobs without running their callbacks, and ignore later submissions."""
        with self._condition:
            thread = None if self._is_shut_down else self._thread
            self._is_shut_down = True
            self._condition.notify()
        if thread:
            thread.join(self._shutdown_timeout_seconds)

    def format_error(self, error: Exception) -> str:
        """Return a message for the user. Logs the traceback of an unexpected error, unless it repeats the last one."""
        if isinstance(error, EigenblockError):
            return str(error)
        message = f"Unexpected error ({type(error).__name__}: {error})"
        if message != self._last_logged_message:
            self._last_logged_message = message
            logger.error("Unhandled exception on the worker thread", exc_info=error)
        return message

    def _run_jobs(self) -> None:
        while job := self._wait_for_job():
            try:
                value = job.function()
                if job.on_success:
                    self.call_in_gui_thread(job.on_success, value)
            except Exception as error:
                self.call_in_gui_thread(job.on_error or self.error_occurred.emit, self.format_error(error))

    def _wait_for_job(self) -> _Job | None:
        with self._condition:
            self._condition.wait_for(lambda: self._jobs or self._is_shut_down, IDLE_TIMEOUT_SECONDS)
            if self._jobs:
                return self._jobs.popleft()
            self._thread = None
            return None

    def _run_queued_call(self, call: Callable[[], object]) -> None:
        if not self._is_shut_down:
            call()
