"""Composes a method, a pipeline and a gallery watcher, and runs them on a source's frames."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal

from eigenblock.app.runtime.frame_processor import FrameProcessor
from eigenblock.app.runtime.worker import Worker
from eigenblock.core.errors import EigenblockError
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import DEFAULT_METHOD_SPEC, MethodSpec

# These load on the worker, after the status message is shown.
lazy from eigenblock.app.runtime.compilation import load_compiled_method
lazy from eigenblock.core.frames import Frame
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.gallery.watcher import SnapshotWatcher
lazy from eigenblock.core.methods import Method
lazy from eigenblock.core.pipeline import Pipeline
lazy from eigenblock.core.results import FrameResult

type _Subscriber = tuple[Callable[[FrameResult], Any], Callable[[Any], object] | None]


def format_rebuild_progress(rebuilt_count: int, total_count: int) -> str:
    return f"Computing the gallery's descriptors: {rebuilt_count:,} of {total_count:,}"


class RecognitionService(FrameProcessor):
    """Emits a FrameResult per frame. `strictness` and `include_detection` may be assigned at any time."""

    loading_status_changed = Signal(str)  # the current loading step; "" when loading has ended
    gallery_error_changed = Signal(str)  # why nobody can be identified: an unreadable gallery or no thresholds

    def __init__(
        self,
        gallery: Gallery | None = None,
        method_spec: MethodSpec = DEFAULT_METHOD_SPEC,
        strictness: Strictness = Strictness.NORMAL,
    ) -> None:
        super().__init__(self._recognize_faces)
        self.strictness = strictness
        self.include_detection = False
        self.method: Method | None = None  # the most recently loaded; usable from any thread
        self.subscribers: tuple[_Subscriber, ...] = ()  # replaced, never mutated, since the worker iterates over it
        self._pipeline: Pipeline | None = None
        self._watcher: SnapshotWatcher | None = None
        self._refresh_worker = Worker()
        self._methods_by_spec: dict[MethodSpec, Method] = {}
        self._unavailable_message = "The recognition pipeline is not loaded."
        self.load_pipeline(gallery, method_spec)

    @property
    def pipeline(self) -> Pipeline:
        """Not thread-safe: use it only in result callbacks and jobs."""
        if self._pipeline is None:
            raise EigenblockError(self._unavailable_message)
        return self._pipeline

    def load_pipeline(self, gallery: Gallery | None, method_spec: MethodSpec) -> None:
        """Replace the pipeline asynchronously. Jobs submitted afterwards see the new one."""
        self._cancel_gallery_loading()
        self.submit_job(
            lambda: self._create_pipeline(gallery, method_spec),
            lambda _: self.loading_status_changed.emit(""),
            self._handle_loading_error,
        )

    def refresh_gallery(self) -> None:
        """Reload the gallery snapshot without waiting for the next poll, and without delaying a frame."""
        self._refresh_worker.submit_job(lambda: watcher.refresh() if (watcher := self._watcher) else None)

    def add_result_callback[T](
        self, result_callback: Callable[[FrameResult], T | None], on_output: Callable[[T], object] | None = None
    ) -> None:
        """Run `result_callback` on the worker for every processed frame, including those that are never displayed.

        Each return value other than None is passed to `on_output` on the GUI thread, in order.
        """
        self.subscribers = (*self.subscribers, (result_callback, on_output))

    def remove_result_callback(self, result_callback: Callable[[FrameResult], object]) -> None:
        """Unsubscribe `result_callback`. Its output for a frame in progress may still be delivered."""
        self.subscribers = tuple(subscriber for subscriber in self.subscribers if subscriber[0] != result_callback)

    def reset_tracking(self) -> None:
        if self._pipeline:
            self._pipeline.reset()

    def shut_down(self) -> None:
        self.set_source(None)
        self._cancel_gallery_loading()
        self._refresh_worker.shut_down()
        self.submit_job(self._release_pipeline)
        super().shut_down()

    def _cancel_gallery_loading(self) -> None:
        """End a descriptor rebuild that occupies the worker. Its finished batches stay in the cache."""
        if (watcher := self._watcher) and not watcher.is_ready:
            watcher.stop()

    def _release_pipeline(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._pipeline = self._watcher = None

    def _create_pipeline(self, gallery: Gallery | None, method_spec: MethodSpec) -> None:
        self._release_pipeline()
        if method_spec not in self._methods_by_spec:
            self.report_loading_status(f"Loading the {method_spec.name} method…\nThe first start also compiles it.")
            self._methods_by_spec[method_spec] = load_compiled_method(method_spec)
        self.method = self._methods_by_spec[method_spec]
        self.call_in_gui_thread(self.gallery_error_changed.emit, self.method.calibration_hint)
        if gallery:
            self.report_loading_status("Reading the gallery…")
            self._watcher = SnapshotWatcher(gallery, self.method, self._report_gallery_state, self._report_progress)
            self._watcher.refresh()
            self._watcher.start()
        self._pipeline = Pipeline(self.method)

    def report_loading_status(self, message: str) -> None:
        """Emit `loading_status_changed` on the GUI thread. Thread-safe."""
        self.call_in_gui_thread(self.loading_status_changed.emit, message)

    def _handle_loading_error(self, message: str) -> None:
        self._unavailable_message = message
        self.loading_status_changed.emit("")
        self.error_occurred.emit(message)

    def _report_progress(self, completed_count: int, total_count: int) -> None:
        if completed_count < total_count:
            self.report_loading_status(format_rebuild_progress(completed_count, total_count))

    def _report_gallery_state(self) -> None:
        if self._pipeline:
            self.report_loading_status("")  # ends the progress of a rebuild on the watcher's thread
        if watcher := self._watcher:
            message = watcher.error_message or watcher.method.calibration_hint
            self.call_in_gui_thread(self.gallery_error_changed.emit, message)

    def _recognize_faces(self, frame: Frame) -> FrameResult:
        pipeline = self.pipeline
        if self._watcher and pipeline.roster is not self._watcher.value:
            pipeline.roster = self._watcher.value
        pipeline.strictness = self.strictness
        result = pipeline.process(frame, self.include_detection)
        for result_callback, on_output in self.subscribers:
            if (output := result_callback(result)) is not None and on_output:
                self.call_in_gui_thread(on_output, output)
        return result
