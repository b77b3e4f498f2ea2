"""The state that the inspector's widgets share, and the workers that update it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from eigenblock.app.runtime.compilation import load_compiled_method
from eigenblock.app.runtime.frame_processor import FrameProcessor
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.watcher import POLL_INTERVAL_SECONDS
from eigenblock.core.inspection.inspector import Inspection, InspectionRequest, Inspector, get_current_file_name
from eigenblock.core.inspection.perturbation import Perturbation
from eigenblock.core.inspection.scene import Scene, Selection
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, MethodSpec
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS, PaperParameters
from eigenblock.core.sources import Source
from eigenblock.core.sources.player import Player

LOADING_MESSAGE = "Loading the methods…\nThe first start also compiles them."


class InspectorSession(QObject):
    scene_changed = Signal()  # `scene` or `message`
    inputs_changed = Signal()  # `player`, `request` or `method_spec`
    error_changed = Signal(str)  # empty when the error has cleared
    rebuild_progress_changed = Signal()

    def __init__(self, method_spec: MethodSpec, gallery: Gallery | None, strictness: Strictness) -> None:
        super().__init__()
        self.method_spec = method_spec
        self.request = InspectionRequest(include_identity=False, include_template_match=False)
        self.selection = Selection()
        self.scene: Scene | None = None
        self.message = LOADING_MESSAGE  # why `scene` is None
        self.player: Player | None = None
        self.rebuild_progress: tuple[int, int] | None = None  # the rebuilt and total counts of people's descriptors
        self._inspector = Inspector(gallery, strictness, self._report_rebuild_progress)
        self._is_ready = self._is_autoplay_pending = self._has_preparation_failed = self._is_shut_down = False
        self._pending_preparation_count = 0
        self._frame_processor = FrameProcessor(self._inspect_frame)
        self._frame_processor.result_ready.connect(self._handle_inspection)
        self._frame_processor.source_interrupted.connect(self._handle_interruption)
        self._background_worker = Worker()  # refits on its own thread, so that playback continues
        # The Template panel needs the paper method's kernels with every method.
        for name in method_spec.available_names:
            self._background_worker.submit_job(partial(load_compiled_method, replace(method_spec, name=name)))
        self._gallery_timer = QTimer(self, interval=round(1000 * POLL_INTERVAL_SECONDS))
        self._gallery_timer.timeout.connect(self._schedule_preparation)
        self._gallery_timer.start()
        self._schedule_preparation()

    @property
    def parameters(self) -> PaperParameters:
        return self.method_spec.paper_parameters or DEFAULT_PARAMETERS

    @property
    def strictness(self) -> Strictness:
        return self._inspector.strictness

    @property
    def is_scene_stale(self) -> bool:
        """Whether `scene` is from another method or other parameters, and its replacement is being computed."""
        if self.scene is None or self._has_preparation_failed:
            return False
        return self.scene.inspection.method_spec != self.method_spec

    def open_source(self, source: Source) -> None:
        self.player, self.selection = Player(source), Selection()
        self._is_autoplay_pending = self.player.is_seekable
        self._frame_processor.set_source(self.player)
        self.set_request(replace(self.request, template_box=None, face_position=None))

    def set_request(self, request: InspectionRequest) -> None:
        """Inspect the current and all later frames with `request`."""
        self.request = request
        self._repeat_frame()
        self.inputs_changed.emit()

    def clear_perturbation(self) -> None:
        self.set_request(replace(self.request, perturbation=Perturbation()))

    def set_method(self, method_name: MethodName) -> None:
        self._set_method_spec(replace(self.method_spec, name=method_name))

    def set_parameters(self, parameters: PaperParameters) -> None:
        """Switch to the paper method with `parameters`."""
        self._set_method_spec(replace(self.method_spec, name=MethodName.PAPER, paper_parameters=parameters))

    def set_strictness(self, strictness: Strictness) -> None:
        self._inspector.strictness = strictness
        self._repeat_frame()

    def set_selection(self, selection: Selection) -> None:
        """Create a new scene from the current inspection, without processing the frame again."""
        self.selection = selection
        if self.scene:
            self.scene = Scene(self.scene.inspection, selection)
            self.scene_changed.emit()

    def shut_down(self) -> None:
        self._is_shut_down = True
        self._gallery_timer.stop()
        self._frame_processor.shut_down()
        self._background_worker.shut_down()

    def _set_method_spec(self, method_spec: MethodSpec) -> None:
        self.method_spec, self._has_preparation_failed = method_spec, False
        self._schedule_preparation(max_pending_count=2)  # a running job has already read the previous values
        self.inputs_changed.emit()

    def _inspect_frame(self, frame: Frame) -> Inspection | None:
        if not (self._is_ready and self.player):
            return None
        return self._inspector.inspect_frame(frame, self.request, get_current_file_name(self.player.source))

    def _schedule_preparation(self, max_pending_count: int = 1) -> None:
        # A job reads the method and parameters when it starts, so one queued job covers every change until then.
        if self._pending_preparation_count < max_pending_count:
            self._pending_preparation_count += 1
            self._background_worker.submit_job(
                lambda: self._inspector.prepare_pipeline(self.method_spec),
                on_success=self._finish_preparation,
                on_error=partial(self._finish_preparation, True),
            )

    def _report_rebuild_progress(self, rebuilt_count: int, total_count: int) -> None:
        """Runs on the background worker."""
        if self._is_shut_down:
            raise EigenblockError("The rebuild was cancelled.")
        if rebuilt_count < total_count:
            self._background_worker.call_in_gui_thread(self._set_rebuild_progress, (rebuilt_count, total_count))

    def _set_rebuild_progress(self, rebuild_progress: tuple[int, int] | None) -> None:
        if rebuild_progress and self.message == LOADING_MESSAGE:
            self._handle_interruption("")
        self.rebuild_progress = rebuild_progress
        self.rebuild_progress_changed.emit()

    def _finish_preparation(self, has_changed: bool, error_message: str = "") -> None:
        self._pending_preparation_count -= 1
        self._is_ready, self._has_preparation_failed = True, bool(error_message)
        self._set_rebuild_progress(None)
        self.error_changed.emit(error_message)
        if has_changed:
            self._repeat_frame()

    def _repeat_frame(self) -> None:
        if self.player:
            self.player.repeat_frame()

    def _handle_inspection(self, inspection: Inspection) -> None:
        frame = inspection.result.frame
        if self.scene and _get_grid_key(self.scene.inspection) != _get_grid_key(inspection):
            self.selection = Selection(combine_levels=self.selection.combine_levels)
        if self.selection.level is None and inspection.result.faces and not frame.is_still:
            # Pin the defaults: recomputing them from the face on every frame would make them flicker.
            scene = Scene(inspection, self.selection)
            self.selection = replace(self.selection, level=scene.level, block=scene.block)
        if self._is_autoplay_pending and self.player:
            self._is_autoplay_pending = False
            self.player.set_playing(not frame.is_still)
        self.scene, self.message = Scene(inspection, self.selection), ""
        self.scene_changed.emit()

    def _handle_interruption(self, message: str) -> None:
        self.scene, self.message = None, message
        self.scene_changed.emit()


def _get_grid_key(inspection: Inspection) -> tuple[object, ...]:
    """Return the values that must stay equal for a selected level, block or class to remain valid."""
    blocks = inspection.detection.blocks
    return (
        inspection.method_spec.name,
        blocks.pyramid.shape,
        blocks.settings.size,
        blocks.settings.rules.direction_count,
    )
