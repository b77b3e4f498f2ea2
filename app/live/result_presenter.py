"""Displays each result in the live window, and skips repaints that would change nothing visible."""

import time

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal

from eigenblock.app.live.timings_card import TimingsCard
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.rendering.overlays import DETECTION_LAYERS
from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.app.widgets.layouts import create_row
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.frames import Frame, halve_image
from eigenblock.core.results import FrameResult

PANEL_INTERVAL_SECONDS = 0.22
MAX_DETECTION_AGE_SECONDS = 0.25  # after this, a detection is requested for the panels
IDLE_REPAINT_INTERVAL_SECONDS = 0.5  # for a static scene without faces
NOISE_THRESHOLD = 6  # gray levels, in `Frame.gray` at half resolution


class ResultPresenter(QObject):
    view_changed = Signal()  # emitted before the view's new content is painted

    def __init__(self, window: LiveWindow, service: RecognitionService) -> None:
        super().__init__()
        self._window, self._service = window, service
        self.timings_card = TimingsCard()  # not created by the window, because its stage names import OpenCV
        window.timings_area.setLayout(create_row(self.timings_card))
        self._reference_image: UInt8Array = np.zeros((0, 0), np.uint8)  # the last painted frame without faces
        self._pending_panel_result: FrameResult | None = None
        self._last_paint_time = self._last_panel_time = self._last_detection_time = 0.0
        service.result_ready.connect(self._show_result)
        service.preview_ready.connect(self._show_preview)
        service.source_interrupted.connect(self.show_message)

    def show_message(self, message: str) -> None:
        self._window.view.show_message(message)
        self._clear_results()

    def _show_preview(self, frame: Frame) -> None:
        self._window.view.show_result(FrameResult(frame, (), None, {}))
        self._clear_results()

    def _clear_results(self) -> None:
        self._window.face_strip.show_result(None)
        self.timings_card.clear_values()
        self._show_in_panels(None)
        self._last_paint_time = 0.0
        self.view_changed.emit()

    def _show_result(self, result: FrameResult) -> None:
        window, now = self._window, time.monotonic()
        has_panels = window.blocks_panel.isVisible() and not window.isMinimized()
        is_paused = window.toolbar.pause_button.isChecked()
        if result.detection:
            self._pending_panel_result, self._last_detection_time = result, now
        # The pipeline usually detects often enough for the panels. An overlay needs a detection on every frame.
        are_panels_stale = has_panels and now - self._last_detection_time > MAX_DETECTION_AGE_SECONDS
        has_overlay = bool(window.view.layers & DETECTION_LAYERS) or window.tour_button.isChecked()
        self._service.include_detection = are_panels_stale or has_overlay or is_paused
        if has_panels and not is_paused:
            self.timings_card.record_frame(result.ms, self._service.dropped_frame_count)
        if not is_paused and self._can_skip_repaint(result, now):
            return
        self._last_paint_time = now
        window.view.show_result(result)
        self.view_changed.emit()
        window.view.repaint()  # synchronous: Qt would coalesce two updates, dropping a frame without counting it
        window.face_strip.show_result(result)
        if has_panels and self._pending_panel_result and now - self._last_panel_time >= PANEL_INTERVAL_SECONDS:
            self._show_in_panels(self._pending_panel_result)
            self._last_panel_time = now

    def _show_in_panels(self, result: FrameResult | None) -> None:
        self._pending_panel_result = None
        for panel in self._window.blocks_panel, self._window.heatmap_panel:
            panel.show_result(result, self._window.view.mirrored)

    def _can_skip_repaint(self, result: FrameResult, now: float) -> bool:
        """Return whether neither `result` nor the displayed frame has a face, and they differ only by noise."""
        if result.faces:
            return False
        displayed, gray = self._window.view.result, result.frame.gray
        image = halve_image(gray) if min(gray.shape) > 1 else gray
        if (
            displayed
            and not displayed.faces
            and image.shape == self._reference_image.shape
            and now - self._last_paint_time < IDLE_REPAINT_INTERVAL_SECONDS
            and cv2.norm(image, self._reference_image, cv2.NORM_INF) <= NOISE_THRESHOLD
        ):
            return True
        self._reference_image = image
        return False
