"""Connects the live window's widgets to the source, the recognition service and the gallery."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QCoreApplication, QObject, Qt
from PySide6.QtWidgets import QDialog, QTabWidget

from eigenblock.app.live.enrollment_controller import EnrollmentController
from eigenblock.app.live.recorder import Recorder
from eigenblock.app.live.result_presenter import ResultPresenter
from eigenblock.app.live.source_controller import SourceController
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.people.panel import PeoplePanel
from eigenblock.app.rendering import theme
from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.demo.people import create_demo_face_crops
from eigenblock.core.demo.source import DemoSource
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.sources import Source, SourceState
lazy from eigenblock.app.inspector.window import InspectorWindow
lazy from eigenblock.app.live.tour.controller import TourController

NO_CAMERA_MESSAGE = (
    "No camera was found, so this is the demo and enrollment is off. Plug one in, or choose a video above."
)
DEMO_HINT = "Each subject is enrolled from other pictures. One face is a stranger."
DEFAULT_HINT = "Click a face to say who it is"


class LiveController(QObject):
    """The demo uses a temporary gallery. All other sources use `gallery`, which is closed with the window."""

    def __init__(self, window: LiveWindow, gallery: Gallery, source: Source | None, rotation_degrees: int = 0) -> None:
        super().__init__(window)
        self._window = window
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(window.close)  # runs before the workers stop, to finish a recording
        self._user_gallery = self.active_gallery = gallery
        self._demo_gallery: Gallery | None = None
        self._demo_directory: TemporaryDirectory[str] | None = None
        self.service = RecognitionService(None, window.method_spec, Strictness(window.strictness_selector.value))
        self.presenter = ResultPresenter(window, self.service)
        self.recorder = Recorder(window.view)
        self.tour: TourController | None = None
        self._enrollment_controller = EnrollmentController(window, self.service)
        self._source_controller = SourceController(window.source_picker, window.settings, rotation_degrees)
        self.people_dialog: QDialog | None = None
        self.inspector: InspectorWindow | None = None
        self._connect_signals()
        self._connect_playback_controls()
        self._source_controller.select_initial_source(source)

    def shut_down(self) -> None:
        self._close_inspector()
        self._close_people_dialog()
        self.recorder.shut_down()
        if self.tour:
            self.tour.shut_down()
        self._source_controller.shut_down()
        self.service.shut_down()
        self._user_gallery.close()
        if self._demo_gallery and self._demo_directory:
            self._demo_gallery.close()
            self._demo_directory.cleanup()

    def _connect_signals(self) -> None:
        window, service = self._window, self.service
        window.closed.connect(self.shut_down)
        window.method_selector.value_changed.connect(self._apply_method)
        window.strictness_selector.value_changed.connect(self._apply_strictness)
        window.tour_button.toggled.connect(self._create_tour)
        window.tour_button.setEnabled(True)
        window.people_button.clicked.connect(self._open_people_dialog)
        window.inspector_button.clicked.connect(self._open_inspector)
        window.demo_button.clicked.connect(self._source_controller.select_demo)
        service.loading_status_changed.connect(window.view.show_loading_status)
        service.result_ready.connect(lambda result: self._handle_frame(result.frame))
        service.preview_ready.connect(self._handle_frame)
        service.source_interrupted.connect(self._handle_interruption)
        service.gallery_error_changed.connect(self._show_gallery_error)
        self._source_controller.source_selected.connect(self._switch_source)
        self._enrollment_controller.samples_saved.connect(service.refresh_gallery)
        self._enrollment_controller.samples_saved.connect(window.status_label.show_success)
        for sender in (service, self._source_controller, self._enrollment_controller, self.recorder):
            sender.error_occurred.connect(window.status_label.show_error)

    def _connect_playback_controls(self) -> None:
        toolbar, recorder = self._window.toolbar, self.recorder
        toolbar.pause_button.toggled.connect(self.service.set_paused)
        toolbar.step_button.clicked.connect(self._step_frame)
        toolbar.snapshot_button.clicked.connect(recorder.save_snapshot)
        toolbar.record_button.clicked.connect(recorder.set_recording)
        recorder.recording_changed.connect(toolbar.record_button.setChecked)
        recorder.file_saved.connect(toolbar.status_label.show_success)
        self.presenter.view_changed.connect(self._handle_view_change)

    def _step_frame(self) -> None:
        self._window.toolbar.pause_button.setChecked(True)
        self.service.step_frame()

    def _handle_view_change(self) -> None:
        if self.tour:
            self.tour.update_state()
        self.recorder.record_frame()

    def _create_tour(self) -> None:
        """Deferred until the first use, because the tour imports numba."""
        self.tour = self.tour or TourController(self._window, self.service)

    def _switch_source(self, source: Source) -> None:
        window, is_demo = self._window, isinstance(source, DemoSource)
        self.service.set_source(None)
        window.toolbar.pause_button.setChecked(False)
        self.presenter.show_message(f"Opening {source.name}…")
        window.view.mirrored = source.mirrored
        window.demo_button.hide()
        window.source_banner.show_message(NO_CAMERA_MESSAGE if self._source_controller.is_waiting_for_camera else "")
        window.status_label.show_hint(DEMO_HINT if is_demo else DEFAULT_HINT)
        self._activate_gallery(self._get_demo_gallery() if is_demo else self._user_gallery)
        self.service.set_source(source)

    def _get_demo_gallery(self) -> Gallery:
        if not self._demo_gallery:
            self._demo_directory = TemporaryDirectory(prefix="eigenblock-demo-", ignore_cleanup_errors=True)
            self._demo_gallery = Gallery(Path(self._demo_directory.name) / "gallery.db")
            self.service.submit_job(self._enroll_demo_people)
        return self._demo_gallery

    def _enroll_demo_people(self) -> None:
        """Runs on the worker."""
        self.service.report_loading_status("Enrolling the demo's people…")
        crops_by_name = create_demo_face_crops(self.service.pipeline.method)
        with self._get_demo_gallery().change() as transaction:
            for name, crops in crops_by_name.items():
                transaction.add_person(name, crops)

    def _activate_gallery(self, gallery: Gallery) -> None:
        if gallery is not self.active_gallery:
            self._close_people_dialog()
            self._close_inspector()
        self.active_gallery = gallery
        self.service.load_pipeline(gallery, self._window.method_spec)
        self.service.preview_until_idle()
        self._enrollment_controller.set_gallery(None if self._source_controller.is_waiting_for_camera else gallery)

    def _apply_method(self) -> None:
        self._activate_gallery(self.active_gallery)

    def _apply_strictness(self, value: str) -> None:
        self.service.strictness = Strictness(value)
        if self.inspector:
            self.inspector.session.set_strictness(self.service.strictness)

    def _handle_frame(self, frame: Frame) -> None:
        if not self._window.demo_button.isHidden():  # the source has recovered
            self._window.demo_button.hide()
            self._window.source_banner.show_message("")
        if self.inspector:
            self.inspector.submit_frame(frame)

    def _handle_interruption(self, message: str) -> None:
        if self.inspector:
            self.inspector.submit_error(message)
        source = self.service.source
        if source and source.live and source.status.state is SourceState.FAILED:
            self._window.demo_button.show()
            self._window.source_banner.show_message(f"{message.rstrip('.')}\u2002·\u2002Trying again…", "warning")

    def _show_gallery_error(self, message: str) -> None:
        self._window.gallery_banner.show_message(message, "error")

    def _open_people_dialog(self) -> None:
        if not self.people_dialog:
            tabs = QTabWidget(tabBarAutoHide=True)
            # Outside the demo both keys are the same gallery, which leaves one tab.
            for gallery, title in {self.active_gallery: "Demo", self._user_gallery: "Your gallery"}.items():
                panel = PeoplePanel(gallery)
                panel.setContentsMargins(0, theme.GAP, 0, 0)
                panel.gallery_changed.connect(self.service.refresh_gallery)
                tabs.addTab(panel, title)
            self.people_dialog = QDialog(self._window, Qt.WindowType.Window)
            self.people_dialog.setWindowTitle("People")
            self.people_dialog.setLayout(create_column(tabs, margin=theme.MARGIN))
            self.people_dialog.resize(900, 560)
        self.people_dialog.show()
        self.people_dialog.activateWindow()

    def _close_people_dialog(self) -> None:
        if self.people_dialog:
            self.people_dialog.close()
            self.people_dialog.deleteLater()
            self.people_dialog = None

    def _open_inspector(self) -> None:
        window = self._window
        if not (self.inspector and self.inspector.isVisible()):
            self._close_inspector()
            self.inspector = InspectorWindow(window.method_spec, self.active_gallery, self.service.strictness, window)
        self.inspector.show()
        if result := window.view.result:
            self.inspector.submit_frame(result.frame)
        else:
            self.inspector.submit_error(window.view.message)
        self.inspector.activateWindow()

    def _close_inspector(self) -> None:
        if self.inspector:
            self.inspector.close()
            self.inspector.deleteLater()
            self.inspector = None
