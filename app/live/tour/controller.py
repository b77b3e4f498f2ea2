"""Runs the tour in the live window."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QPainter, QShortcut
from PySide6.QtWidgets import QWidget

from eigenblock.app.live.tour.panel import TourPanel
from eigenblock.app.live.tour.state import TourState
from eigenblock.app.live.tour.steps import STEPS
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.layouts import STRETCH, create_row
from eigenblock.app.widgets.segmented_control import SegmentedControl
from eigenblock.core.matching.explanation import Explanation
from eigenblock.core.methods import MethodName
from eigenblock.core.results import Face, FrameResult

# Presentation remotes send Page Up and Page Down.
STEP_OFFSET_BY_KEY = {"Left": -1, "PgUp": -1, "Right": 1, "PgDown": 1}


class TourController(QObject):
    """Follows one face: the clicked one, or else the widest when the previous one has left."""

    def __init__(self, window: LiveWindow, service: RecognitionService) -> None:
        super().__init__()
        self._window, self._service = window, service
        self.panel = TourPanel()
        self.step_selector = SegmentedControl({step.title: step.title for step in STEPS}, STEPS[0].title)
        self.next_button = create_button("Next", lambda: self.move_step(1), "primary")
        self.step = STEPS[0]
        self._track: int | None = None
        self._explanation: Explanation | None = None
        self._is_explaining = False
        self._worker = Worker()  # the first explanation may compile kernels, which must not stop the video
        self.step_selector.setFixedHeight(self.step_selector.sizeHint().height())
        step_bar = QWidget()
        step_bar.setLayout(create_row(self.step_selector, STRETCH, self.next_button, spacing=0))
        for key, offset in STEP_OFFSET_BY_KEY.items():
            QShortcut(key, step_bar, lambda offset=offset: self.move_step(offset))
        window.add_tour_widgets(self.panel, step_bar)
        window.view.paint_tour_overlay = self._paint_overlay
        window.view.face_clicked.connect(self._follow_face)
        window.tour_button.toggled.connect(self._apply_step)
        window.method_selector.value_changed.connect(self._apply_step)
        self.step_selector.value_changed.connect(self._apply_step)
        self._apply_step()

    def move_step(self, offset: int) -> None:
        if 0 <= (index := STEPS.index(self.step) + offset) < len(STEPS):
            self.step_selector.buttons[STEPS[index].title].click()

    def update_state(self) -> None:
        """Display the view's current result."""
        view, state = self._window.view, None
        result = view.result if self._window.tour_button.isChecked() else None
        faces = result.faces if result else ()
        face = next((face for face in faces if face.track == self._track), faces[0] if faces else None)
        if (track := face.track if face else None) != self._track:
            self._track, self._explanation = track, None
        if result and (detection := result.detection) and len(detection.blocks.pyramid):
            state = TourState(result, detection, face, self._explanation, view.mirrored)
            if face and self.step.needs_explanation:
                self._request_explanation(result, face)
        self.panel.show_state(state if state and state.block_level.classes.size else None)

    def shut_down(self) -> None:
        self._worker.shut_down()

    def _apply_step(self) -> None:
        self.step = next(step for step in STEPS if step.title == self.step_selector.value)
        self._explanation = None
        self.panel.show_step(self.step, self._window.method_spec.name is MethodName.PAPER)
        self.next_button.setEnabled(self.step is not STEPS[-1])
        self.update_state()
        self._window.view.update()

    def _follow_face(self, _: FrameResult, face: Face) -> None:
        self._track = face.track
        self._apply_step()

    def _paint_overlay(self, painter: QPainter, viewport: Viewport) -> None:
        if state := self.panel.figure.state:
            painter.save()
            self.step.paint_overlay(painter, state, viewport)
            painter.restore()

    def _request_explanation(self, result: FrameResult, face: Face) -> None:
        if self._is_explaining or not (method := self._service.method):
            return

        def store_explanation(explanation: Explanation | None) -> None:
            self._is_explaining = False
            if face.track == self._track:
                self._explanation = explanation

        def handle_error(message: str) -> None:
            store_explanation(None)
            self._window.status_label.show_error(message)

        self._is_explaining = True
        self._worker.submit_job(
            lambda: method.embedder.explain_similarity(result.frame.picture, face.landmarks, None),
            store_explanation,
            handle_error,
        )
