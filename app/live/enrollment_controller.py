"""Enrollment and sample confirmation in the live window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from eigenblock.app.live.naming_dialog import NamingDialog
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.core.enrollment.primary_face import find_primary_face, is_isolated
from eigenblock.core.faces.crop import FaceCrop, crop_face
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.results import Face, FrameResult
lazy from eigenblock.core.enrollment.guided_capture import GuidedCapture, Prompt  # imports numba


class EnrollmentSession:
    """One guided capture, updated on the worker. While `selected_track` is set, other faces are ignored."""

    def __init__(self, service: RecognitionService) -> None:
        self.selected_track: int | None = None
        self._service = service
        self._capture: GuidedCapture | None = None

    def process_result(self, result: FrameResult) -> EnrollmentProgress:
        capture = self._capture = self._capture or GuidedCapture(self._service.pipeline.method)
        selected_faces = tuple(face for face in result.faces if face.track == self.selected_track)
        if self.selected_track is not None and all(is_isolated(face, result.faces) for face in selected_faces):
            result = replace(result, faces=selected_faces)
        prompt = capture.process_result(result)
        if self.selected_track is not None and not selected_faces:
            self.selected_track = None  # a lost track never returns, so prompt for a new selection
        crops = capture.crops if capture.is_complete else []
        return EnrollmentProgress(self, prompt, capture.progress, crops, find_primary_face(result.faces))


@dataclass(frozen=True)
class EnrollmentProgress:
    session: EnrollmentSession
    prompt: str  # a `Prompt`
    fraction: float
    crops: Sequence[FaceCrop]  # empty until the capture is complete
    primary_face: Face | None


class EnrollmentController(QObject):
    """Captures the samples before prompting for the name, so the user sees whom they are naming."""

    samples_saved = Signal(str)  # a message for the user
    error_occurred = Signal(str)

    def __init__(self, window: LiveWindow, service: RecognitionService) -> None:
        super().__init__()
        self._window, self._service = window, service
        self._gallery: Gallery | None = None
        self._session: EnrollmentSession | None = None
        window.enroll_button.clicked.connect(self._start_capture)
        window.capture_bar.cancelled.connect(self._stop_capture)
        window.view.face_clicked.connect(self._handle_face_click)
        window.face_strip.face_clicked.connect(self._handle_face_click)

    def set_gallery(self, gallery: Gallery | None) -> None:
        """Cancel any capture and enroll into `gallery` from now on. None disables enrollment."""
        self._gallery = gallery
        self._stop_capture()

    def _start_capture(self) -> None:
        self._window.toolbar.pause_button.setChecked(False)
        self._window.tour_button.setChecked(False)
        self._session = EnrollmentSession(self._service)
        self._service.add_result_callback(self._session.process_result, self._show_progress)
        self._window.capture_bar.show_progress(Prompt.NO_FACE, 0)
        self._window.set_enrollment_state(is_enabled=True, is_capturing=True)

    def _stop_capture(self) -> None:
        if self._session:
            self._service.remove_result_callback(self._session.process_result)
        self._session = None
        self._window.view.highlight_track(None)
        self._window.set_enrollment_state(is_enabled=self._gallery is not None, is_capturing=False)

    def _show_progress(self, progress: EnrollmentProgress) -> None:
        if progress.session is not self._session:
            return
        if progress.crops and progress.primary_face:
            self._stop_capture()
            self._open_naming_dialog(progress.crops, progress.primary_face)
        else:
            needs_selection = progress.prompt is Prompt.ONE_PERSON and progress.session.selected_track is None
            prompt = "Click the face to enroll" if needs_selection else progress.prompt
            self._window.capture_bar.show_progress(prompt, progress.fraction)
            face = progress.primary_face
            self._window.view.highlight_track(
                face.track if face else progress.session.selected_track, progress.fraction
            )

    def _handle_face_click(self, result: FrameResult, face: Face) -> None:
        if self._session:
            self._session.selected_track = face.track
        elif self._gallery is None or self._window.tour_button.isChecked():
            return
        elif face.quality.issue:
            self.error_occurred.emit(f"The face's image quality is too low for a sample ({face.quality.issue}).")
        elif not is_isolated(face, result.faces):
            self.error_occurred.emit("The sample would contain a second face.")
        else:
            self._open_naming_dialog([crop_face(result.frame.picture, face.landmarks)], face)

    def _open_naming_dialog(self, crops: Sequence[FaceCrop], face: Face) -> None:
        if self._gallery and (method := self._service.method):
            dialog = NamingDialog(self._window, self._gallery, method, crops, face.decision)
            dialog.samples_saved.connect(self.samples_saved)
            dialog.finished.connect(lambda: self._window.view.highlight_track(None))
            self._window.view.highlight_track(face.track)
            dialog.open()
