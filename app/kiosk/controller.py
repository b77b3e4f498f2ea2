"""Runs the kiosk's state machine and its synchronizer on a worker each, so no database call delays a frame."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.common.latest_value import LatestValue
from eigenblock.core.kiosk.screens import Choice, Screen
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.state_machine import KioskStateMachine
from eigenblock.core.kiosk.synchronizer import POLL_INTERVAL_SECONDS, StationSynchronizer
from eigenblock.core.methods import Method
from eigenblock.core.results import FrameResult

TICK_INTERVAL_MS = 250

type Action = Callable[[KioskStateMachine], object]


class KioskController(QObject):
    """Its signals are emitted on the GUI thread."""

    screen_changed = Signal(object)  # each new Screen
    offline_changed = Signal(bool)
    logo_changed = Signal(object)  # a PNG file, or None
    error_occurred = Signal(str)

    def __init__(self, services: KioskServices, recognition: RecognitionService) -> None:
        """`recognition` has no gallery: it receives the synchronizer's snapshot."""
        super().__init__()
        # Owned by `state_worker`: other threads may read its attributes, but not call its methods.
        self.state_machine: KioskStateMachine | None = None
        self.state_worker, self._sync_worker = Worker(), Worker()
        self._services = services
        self._recognition = recognition
        self._synchronizer: StationSynchronizer | None = None
        self._latest_result: LatestValue[FrameResult] = LatestValue()
        self._last_screen: Screen | None = None
        self._last_logo: bytes | None = None
        self._was_offline = self._is_camera_lost = self._is_service_started = False
        for worker in (recognition, self.state_worker, self._sync_worker):
            worker.error_occurred.connect(self.error_occurred)
        recognition.add_result_callback(self._forward_result)
        recognition.source_interrupted.connect(self._handle_camera_loss)
        recognition.submit_job(lambda: recognition.pipeline.method, self._start_station)
        self._tick_timer = _JobTimer(self.state_worker, TICK_INTERVAL_MS, self._process_tick)
        self._sync_timer = _JobTimer(self._sync_worker, round(1000 * POLL_INTERVAL_SECONDS), self._synchronize)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.shut_down)

    def submit_answer(self, screen: Screen, choice: Choice, text: str = "") -> None:
        self._submit_action(lambda state_machine: state_machine.submit_answer(screen.sequence_number, choice, text))

    def reset_idle_timer(self) -> None:
        self._submit_action(KioskStateMachine.reset_idle_timer)

    def shut_down(self) -> None:
        self._tick_timer.stop()
        self._sync_timer.stop()
        self._recognition.shut_down()
        self.state_worker.shut_down()
        synchronizer, self._synchronizer = self._synchronizer, None
        if synchronizer:
            synchronizer.close()
        self._sync_worker.shut_down()

    def _start_station(self, method: Method) -> None:
        start_service = partial(self._sync_worker.call_in_gui_thread, self._start_service)
        self._synchronizer = StationSynchronizer(self._services, method, on_rebuild_progress=start_service)
        self._sync_worker.submit_job(self._synchronizer.synchronize, lambda _: self._start_service())

    def _start_service(self) -> None:
        """Create the state machine at the first status, so that passcodes work during a descriptor rebuild."""
        if self._is_service_started or (synchronizer := self._synchronizer) is None:
            return
        self._is_service_started = True

        def create_state_machine() -> None:
            self.state_machine = KioskStateMachine(synchronizer)

        self.state_worker.submit_job(create_state_machine)
        if self._is_camera_lost:
            self._handle_camera_loss()
        self.reset_idle_timer()

    def _submit_action(self, action: Action) -> None:
        self.state_worker.submit_job(lambda: self._run_action(action))

    def _handle_camera_loss(self) -> None:
        self._is_camera_lost = True
        self._submit_action(KioskStateMachine.handle_camera_loss)

    def _forward_result(self, result: FrameResult) -> None:
        """Runs on the frame worker. A result that the state machine has not taken yet is replaced."""
        self._is_camera_lost = False
        if (synchronizer := self._synchronizer) and self.state_machine:
            status, pipeline = synchronizer.status, self._recognition.pipeline
            self._recognition.strictness = status.settings.strictness
            if pipeline.roster is not status.snapshot:
                pipeline.roster = status.snapshot
            if self._latest_result.put(result) is None:
                self._submit_action(self._process_latest_result)

    # The method below runs on the synchronizer's worker.

    def _synchronize(self) -> None:
        if synchronizer := self._synchronizer:
            synchronizer.synchronize()

    # The methods below run on the state machine's worker.

    def _process_latest_result(self, state_machine: KioskStateMachine) -> None:
        if result := self._latest_result.take():
            state_machine.process_result(result)

    def _process_tick(self) -> None:
        self._run_action(KioskStateMachine.process_tick)

    def _run_action(self, action: Action) -> None:
        """Apply `action` to the state machine, and emit what it changed."""
        if (state_machine := self.state_machine) is None:
            return
        action(state_machine)
        if (is_offline := state_machine.is_offline) != self._was_offline:
            self._was_offline = is_offline
            self.state_worker.call_in_gui_thread(self.offline_changed.emit, is_offline)
        if state_machine.logo is not self._last_logo:
            self._last_logo = state_machine.logo
            self.state_worker.call_in_gui_thread(self.logo_changed.emit, state_machine.logo)
        if state_machine.screen is not self._last_screen:
            self._last_screen = state_machine.screen
            self.state_worker.call_in_gui_thread(self.screen_changed.emit, state_machine.screen)


class _JobTimer(QTimer):
    """Submits `job` periodically, except while its previous run is pending."""

    def __init__(self, worker: Worker, interval_ms: int, job: Callable[[], object]) -> None:
        super().__init__(interval=interval_ms)
        self._worker, self._job, self._is_pending = worker, job, False
        self.timeout.connect(self._submit_job)
        self.start()

    def _submit_job(self) -> None:
        if not self._is_pending:
            self._is_pending = True
            self._worker.submit_job(self._run_job)

    def _run_job(self) -> None:
        try:
            self._job()
        finally:
            self._is_pending = False
