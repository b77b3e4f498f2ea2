"""The live window's widgets and layout. It imports no heavy library, so it appears before the pipeline loads."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QLabel, QLayout, QProgressBar, QSizePolicy, QStackedWidget, QWidget

from eigenblock.app.live.face_strip import TILE_HEIGHT, FaceStrip
from eigenblock.app.live.live_view import LiveView
from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.source_picker import SourcePicker
from eigenblock.app.live.stage_panels import BlocksPanel, HeatmapPanel
from eigenblock.app.live.toolbar import Toolbar
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.overlays import Layer
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row, resize_within_screen
from eigenblock.app.widgets.segmented_control import SegmentedControl
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import DEFAULT_METHOD_SPEC, MethodName, MethodSpec

DEFAULT_SIZE = QSize(1320, 736)
SIDEBAR_WIDTH_PERCENT = 38
MIN_SIDEBAR_WIDTH = 440
SPACING = 10
TOOLTIPS = {
    MethodName.LEARNED: "Learned votes and a learned metric, built on the papers' stages",
    MethodName.PAPER: "QCEB and RD-APIDQ as published",
    MethodName.ONNX: "Learned votes, and the face network given with --model",
    Strictness.STRICT: "Says “Unknown” more often",
    Strictness.NORMAL: "Names a face only when a stranger is very unlikely",
    Strictness.LENIENT: "Names more faces, and sometimes a stranger",
}


class CaptureBar(QWidget):
    """The prompt and progress of a guided capture."""

    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.prompt_label, self.progress_bar = create_label(role="title"), QProgressBar()
        self.cancel_button = create_button("Cancel", self.cancelled.emit)
        self.cancel_button.setShortcut("Esc")
        column = create_column(STRETCH, self.prompt_label, self.progress_bar, STRETCH)
        self.setLayout(create_row(column, self.cancel_button, spacing=24))

    def show_progress(self, prompt: str, fraction: float) -> None:
        self.prompt_label.setText(prompt)
        self.progress_bar.setValue(round(100 * fraction))


class LiveWindow(QWidget):
    """`method_spec` and `strictness` override `settings` without being saved. Changes in the window are saved."""

    first_painted = Signal()
    closed = Signal()

    def __init__(
        self, settings: WindowSettings, method_spec: MethodSpec | None = None, strictness: Strictness | None = None
    ) -> None:
        super().__init__(windowTitle="Eigenblock")
        self.settings = settings
        self.source_picker = SourcePicker()
        self._initial_method_spec = method_spec or DEFAULT_METHOD_SPEC
        method_labels = {name: name.label for name in self._initial_method_spec.available_names}
        self.method_selector = self._create_selector(
            "method", method_labels, MethodName.LEARNED, method_spec.name if method_spec else None
        )
        self.strictness_selector = self._create_selector(
            "strictness", {value: value.capitalize() for value in Strictness}, Strictness.NORMAL, strictness
        )
        self.tour_button, self.inspector_button = create_button("Tour"), create_button("Inspector")
        self.tour_button.setCheckable(True)
        self.tour_button.setEnabled(False)  # until a controller is connected
        self.people_button = create_button("People")
        self.enroll_button, self.demo_button = create_button("Enroll", role="primary"), create_button("Demo")
        self.source_banner, self.gallery_banner = Banner(self.demo_button), Banner()
        self.toolbar = Toolbar(settings)
        self.status_label = self.toolbar.status_label
        self.view, self.face_strip, self.capture_bar = LiveView(), FaceStrip(), CaptureBar()
        self.blocks_panel, self.heatmap_panel, self.timings_area = BlocksPanel(), HeatmapPanel(), QWidget()
        self._sidebar, self._footer = QStackedWidget(), QStackedWidget()
        self._step_bar: QWidget | None = None
        self._has_painted = False
        self._build_layout()
        for toggle in (*self.toolbar.layer_toggles.values(), self.toolbar.panels_toggle, self.tour_button):
            toggle.toggled.connect(self._apply_mode)
        self.toolbar.full_screen_button.clicked.connect(self._toggle_full_screen)
        self.set_enrollment_state(is_enabled=False, is_capturing=False)
        self.tour_button.setShortcut("Ctrl+T")
        for key, button in (("E", self.enroll_button), ("P", self.people_button), ("I", self.inspector_button)):
            button.setShortcut(f"Ctrl+{key}")
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)
        self.view.setFocus()
        if not self.restoreGeometry(settings.get_bytes("geometry")):
            resize_within_screen(self, DEFAULT_SIZE)

    @property
    def method_spec(self) -> MethodSpec:
        """The selected method, with the files that the window was opened with."""
        return replace(self._initial_method_spec, name=MethodName(self.method_selector.value))

    def set_enrollment_state(self, is_enabled: bool, is_capturing: bool) -> None:
        self.enroll_button.setEnabled(is_enabled and not is_capturing)
        self._is_capturing = is_capturing
        self._apply_mode()

    def add_tour_widgets(self, panel: QWidget, step_bar: QWidget) -> None:
        """Add the widgets that replace the stage panels and the face strip during the tour."""
        self._sidebar.addWidget(panel)
        self._footer.addWidget(step_bar)
        self._step_bar = step_bar
        self._apply_mode()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toolbar.pause_button.click()
        elif event.key() == Qt.Key.Key_Escape and self.tour_button.isChecked():
            self.tour_button.click()
        elif event.key() == Qt.Key.Key_Escape and self.isFullScreen():
            self._toggle_full_screen()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._has_painted:
            self._has_painted = True
            QTimer.singleShot(0, self.first_painted.emit)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.set_value("geometry", self.saveGeometry())
        self.closed.emit()

    def _build_layout(self) -> None:
        for page in (self.face_strip, self.capture_bar):
            self._footer.addWidget(page)
        self._footer.setFixedHeight(TILE_HEIGHT)
        panels = QWidget()
        panels.setLayout(create_column(self.blocks_panel, self.heatmap_panel, spacing=SPACING))
        self._sidebar.addWidget(panels)
        self._sidebar.setMinimumWidth(MIN_SIDEBAR_WIDTH)
        for stack in self._sidebar, self._footer:  # the stretch factors alone divide the width
            stack.setSizePolicy(QSizePolicy.Policy.Ignored, stack.sizePolicy().verticalPolicy())
        main_column = create_column(self.view, self._footer, self.timings_area, spacing=SPACING)
        main_column.setStretchFactor(self.view, 1)
        body = create_row(main_column, self._sidebar, spacing=SPACING)
        body.setStretch(0, 100 - SIDEBAR_WIDTH_PERCENT)
        body.setStretch(1, SIDEBAR_WIDTH_PERCENT)
        banners = self.source_banner, self.gallery_banner
        layout = create_column(
            self._create_header(), *banners, self.toolbar, body, spacing=SPACING, margin=theme.MARGIN
        )
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)

    def _create_header(self) -> QLayout:
        logo = create_row(QLabel(pixmap=theme.load_icon().pixmap(34)), create_label("Eigenblock", "title"))
        selectors = self.method_selector, self.strictness_selector
        buttons = create_row(self.tour_button, self.inspector_button, self.people_button, self.enroll_button)
        return create_row(logo, self.source_picker, STRETCH, *selectors, STRETCH, buttons, spacing=theme.MARGIN)

    def _create_selector[T: (MethodName, Strictness)](
        self, key: str, labels: Mapping[T, str], default: T, override: T | None
    ) -> SegmentedControl:
        initial = override or self.settings.get_enum(key, default)
        selector = SegmentedControl(
            {str(member): label for member, label in labels.items()}, initial if initial in labels else default
        )
        for member in labels:
            selector.buttons[member].setToolTip(TOOLTIPS[member])
        selector.value_changed.connect(lambda value: self.settings.set_value(key, value))
        return selector

    def _apply_mode(self) -> None:
        """Arrange the window for the tour, a capture or plain playback."""
        is_touring, has_panels = self.tour_button.isChecked(), self.toolbar.panels_toggle.isChecked()
        self.view.set_layers(Layer(0) if is_touring else self.toolbar.layers)
        for toggle in (*self.toolbar.layer_toggles.values(), self.toolbar.panels_toggle):
            toggle.setEnabled(not is_touring)
        self._sidebar.setVisible(has_panels or is_touring)
        self._sidebar.setCurrentIndex(int(is_touring))
        self.timings_area.setVisible(has_panels and not is_touring)
        idle_page = self._step_bar if is_touring and self._step_bar else self.face_strip
        self._footer.setCurrentWidget(self.capture_bar if self._is_capturing else idle_page)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
