"""The inspector window: the image pane, one or all panels, the parameter editor and the timeline."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QScrollArea, QWidget

from eigenblock.app.inspector.busy_overlay import BusyOverlay
from eigenblock.app.inspector.canvas import Tool
from eigenblock.app.inspector.file_dialogs import request_output_file
from eigenblock.app.inspector.image_pane import ImagePane
from eigenblock.app.inspector.panels.registry import create_panels
from eigenblock.app.inspector.parameter_editor import ParameterEditor
from eigenblock.app.inspector.session import InspectorSession
from eigenblock.app.inspector.timeline import Timeline
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.images import save_qimage
from eigenblock.app.runtime.recognition_service import format_rebuild_progress
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row, resize_within_screen
from eigenblock.app.widgets.segmented_control import SegmentedControl
from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.inspection.array_export import save_arrays
from eigenblock.core.inspection.scene import Selection
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import DEFAULT_METHOD_SPEC, MethodName, MethodSpec
from eigenblock.core.sources import Source
from eigenblock.core.sources.forwarded_frames import ForwardedFrameSource

DEFAULT_SIZE = QSize(1400, 790)
SPACING = theme.GAP + 4
ALL_PANELS = "all"
PANEL_LABELS = frozendict(
    {
        "block": "Block",
        "votes": "A(m,n)",
        "template": "Template",
        "eigenblocks": "Eigen-blocks",
        "identity": "Identity",
        ALL_PANELS: "All",
    }
)
GRID_ROW_COUNT, GRID_COLUMN_COUNT = 2, 3
REPAINT_INTERVAL_FRAMES = 3  # during playback with all panels visible, each is repainted once per this many frames
IDLE_REPAINT_DELAY_MS = 100


class InspectorWindow(QWidget):
    """Inspects a source given to `open_source`, or another window's frames given to `submit_frame`."""

    def __init__(
        self,
        method_spec: MethodSpec = DEFAULT_METHOD_SPEC,
        gallery: Gallery | None = None,
        strictness: Strictness = Strictness.NORMAL,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.session = session = InspectorSession(method_spec, gallery, strictness)
        self._forwarder: ForwardedFrameSource | None = None
        self._session_error = ""
        self._repaint_phases = itertools.cycle(range(REPAINT_INTERVAL_FRAMES))
        self._idle_timer = QTimer(self, interval=IDLE_REPAINT_DELAY_MS, singleShot=True)
        self.image_pane, self.timeline = ImagePane(session), Timeline(session)
        self.parameter_editor = ParameterEditor(session)
        self.panels = create_panels()
        method_labels: dict[str, str] = {name: name.label for name in method_spec.available_names}
        self.method_selector = SegmentedControl(method_labels, method_spec.name)
        self.panel_selector = SegmentedControl(PANEL_LABELS, "block")
        self.banner = Banner()
        self.clear_button = create_button("Clear cover and light", session.clear_perturbation)
        self.experiment_button = create_button("Experiment")
        self._panel_container = QWidget()
        self.busy_overlay = BusyOverlay(self._panel_container)
        self._build_layout()

        self.method_selector.value_changed.connect(lambda name: session.set_method(MethodName(name)))
        self.panel_selector.value_changed.connect(self._show_panel)
        self.image_pane.canvas.template_dragged.connect(self._reveal_template_panel)
        for name, panel in self.panels.items():
            panel.selection_changed.connect(session.set_selection)
            panel.expansion_requested.connect(self.panel_selector.buttons[name].click)
        session.scene_changed.connect(self._update_due_panels)
        self._idle_timer.timeout.connect(self._update_all_panels)
        session.inputs_changed.connect(self._update_toolbar)
        session.error_changed.connect(self._show_session_error)
        for signal in session.inputs_changed, session.scene_changed, session.rebuild_progress_changed:
            signal.connect(self._update_busy_overlay)
        self.parameter_editor.message_changed.connect(self.banner.show_message)
        self.experiment_button.toggled.connect(self._show_experiment)
        self.experiment_button.setChecked(
            method_spec.paper_parameters is not None and method_spec.name == MethodName.PAPER
        )
        self._show_panel(self.panel_selector.value)

    def open_source(self, source: Source) -> None:
        self.setWindowTitle(f"{source.name} - Eigenblock inspector")
        self.session.open_source(source)

    def submit_frame(self, frame: Frame) -> None:
        """Inspect a frame that another window has read. Ignored while this window is hidden or minimized."""
        if forwarder := self._open_forwarder():
            forwarder.publish_frame(frame)

    def submit_error(self, message: str) -> None:
        """Display why the other window has no frame."""
        if forwarder := self._open_forwarder():
            forwarder.publish_failure(message)

    def export_view(self, path: Path) -> None:
        self._update_all_panels()
        save_qimage(self._panel_container.grab().toImage(), path)

    def export_arrays(self, path: Path) -> None:
        if self.session.scene is None:
            raise EigenblockError("There is no frame to export yet.")
        save_arrays(self.session.scene.inspection, path)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selection = event.key(), self.session.selection
        if key == Qt.Key.Key_Space:
            self.timeline.toggle_playback()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.timeline.step_frames(1 if key == Qt.Key.Key_Right else -1)
        elif key == Qt.Key.Key_Escape:
            cleared = Selection(combine_levels=selection.combine_levels, eigenblock=selection.eigenblock)
            self.session.set_selection(cleared)
        elif 0 <= (index := key - Qt.Key.Key_1) < len(PANEL_LABELS):
            self.panel_selector.buttons[list(PANEL_LABELS)[index]].click()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.session.shut_down()

    def _open_forwarder(self) -> ForwardedFrameSource | None:
        """Return the forwarder, which is opened on first use, or None while the window is not on screen."""
        if not self.isVisible() or self.isMinimized():
            return None
        if self._forwarder is None:
            self._forwarder = ForwardedFrameSource()
            self.open_source(self._forwarder)
        return self._forwarder

    def _build_layout(self) -> None:
        self.experiment_button.setCheckable(True)
        export_button, menu = create_button("Export"), QMenu(self)
        menu.addAction("This view as PNG…", lambda: self._open_export_dialog("png", self.export_view))
        menu.addAction("The arrays as .npz…", lambda: self._open_export_dialog("npz", self.export_arrays))
        export_button.setMenu(menu)
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(SPACING)
        self._panel_container.setLayout(self._grid)
        toolbar = create_row(
            self.method_selector, self.experiment_button, self.clear_button, STRETCH, self.panel_selector, export_button
        )
        scroll_area = QScrollArea(widgetResizable=True)  # a small window scrolls, since text never shrinks
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the arrow keys step through frames
        scroll_area.setWidget(self._panel_container)
        body = create_row(self.parameter_editor, scroll_area, spacing=SPACING)
        layout = create_column(toolbar, self.banner, body, self.timeline, spacing=SPACING, margin=theme.MARGIN)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self.parameter_editor.hide()
        self.setWindowTitle("Eigenblock inspector")
        resize_within_screen(self, DEFAULT_SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()

    def _show_experiment(self, is_visible: bool) -> None:
        self.parameter_editor.setVisible(is_visible)
        if is_visible:
            self.session.set_method(MethodName.PAPER)

    def _update_busy_overlay(self) -> None:
        if rebuild_progress := self.session.rebuild_progress:
            self.busy_overlay.show_progress(format_rebuild_progress(*rebuild_progress), *rebuild_progress)
        elif self.session.is_scene_stale:
            self.busy_overlay.show_progress("Applying the change…")
        else:
            self.busy_overlay.hide_progress()

    def _show_panel(self, selected_name: str) -> None:
        """Show one panel or ALL_PANELS, and request only the results that the visible panels need."""
        visible_names = [name for name in self.panels if selected_name in (name, ALL_PANELS)]
        self._arrange_grid([self.image_pane, *(self.panels[name] for name in visible_names)])
        for name, panel in self.panels.items():
            panel.set_compact(selected_name == ALL_PANELS)
            panel.setVisible(name in visible_names)
        self.image_pane.set_compact(selected_name == ALL_PANELS)
        canvas, session = self.image_pane.canvas, self.session
        canvas.shows_selected_block, canvas.selects_peaks = "block" in visible_names, selected_name == "votes"
        if "votes" not in visible_names:
            session.set_selection(replace(session.selection, peak=None))
        session.set_request(
            replace(
                session.request,
                include_identity="identity" in visible_names,
                include_template_match="template" in visible_names,
            )
        )
        if canvas.tool in (Tool.POINT, Tool.TEMPLATE):
            tool = Tool.TEMPLATE if selected_name == "template" else Tool.POINT
            self.image_pane.tool_selector.buttons[tool].setChecked(True)

    def _arrange_grid(self, widgets: list[QWidget]) -> None:
        """Fill the grid with `widgets` in row-major order. Unused rows and columns collapse."""
        for widget in (self.image_pane, *self.panels.values()):
            self._grid.removeWidget(widget)
        for index, widget in enumerate(widgets):
            self._grid.addWidget(widget, *divmod(index, GRID_COLUMN_COUNT))
        for column in range(GRID_COLUMN_COUNT):
            self._grid.setColumnStretch(column, int(column < len(widgets)))
        for row in range(GRID_ROW_COUNT):
            self._grid.setRowStretch(row, int(row * GRID_COLUMN_COUNT < len(widgets)))

    def _reveal_template_panel(self) -> None:
        if not self.session.request.include_template_match:
            self.panel_selector.buttons["template"].setChecked(True)

    def _update_due_panels(self) -> None:
        player = self.session.player
        if self.panel_selector.value == ALL_PANELS and player and player.is_playing:
            for panel in list(self.panels.values())[next(self._repaint_phases) :: REPAINT_INTERVAL_FRAMES]:
                panel.set_scene(self.session.scene)
            self._idle_timer.start()  # restarted by every frame, so it fires only after the last one
        else:
            self._update_all_panels()

    def _update_all_panels(self) -> None:
        for panel in self.panels.values():
            panel.set_scene(self.session.scene)

    def _update_toolbar(self) -> None:
        self.banner.show_message(self._session_error, "error")  # clears the outcome of an earlier action
        self.clear_button.setVisible(not self.session.request.perturbation.is_empty)
        with QSignalBlocker(self.method_selector):
            self.method_selector.buttons[self.session.method_spec.name].setChecked(True)

    def _show_session_error(self, message: str) -> None:
        if message != self._session_error:
            self._session_error = message
            self.banner.show_message(message, "error")

    def _open_export_dialog(self, suffix: str, write_file: Callable[[Path], None]) -> None:
        if player := self.session.player:
            player.set_playing(False)
        request_output_file(self, "Export", f"inspection.{suffix}", partial(self._run_export, write_file))

    def _run_export(self, write_file: Callable[[Path], None], path: Path) -> None:
        try:
            write_file(path)
        except EigenblockError as error:
            self.banner.show_message(str(error), "error")
        else:
            self.banner.show_message(self._session_error, "error")
