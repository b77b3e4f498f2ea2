"""The canvas with its tool selector, level slider and legend."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from eigenblock.app.inspector.canvas import Canvas, Tool
from eigenblock.app.inspector.legend import Legend
from eigenblock.app.inspector.session import InspectorSession
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.app.widgets.segmented_control import SegmentedControl
from eigenblock.app.widgets.slider import Slider

MIN_HEIGHT = 260
TOOLTIPS = frozendict(
    {
        Tool.POINT: "Click a block or a face. Scroll to zoom, and drag to pan.",
        Tool.TEMPLATE: "Drag a box around anything, to match it as a template.",
        Tool.OCCLUSION: "Paint an occlusion onto the frame.",
        Tool.LIGHT: "Drag a light beside the face, for side lighting.",
    }
)


class ImagePane(QWidget):
    def __init__(self, session: InspectorSession) -> None:
        super().__init__()
        self._session = session
        self.canvas, self.legend = Canvas(), Legend()
        self.tool_selector = SegmentedControl({tool.value: tool.value for tool in Tool}, Tool.POINT)
        for tool, tooltip in TOOLTIPS.items():
            self.tool_selector.buttons[tool].setToolTip(tooltip)
        self.classes_button = create_button("Classes", self._update_layers, "chip")
        self.faces_button = create_button("Faces", self._update_layers, "chip")
        for button in self.classes_button, self.faces_button:
            button.setCheckable(True)
            button.setChecked(True)
        self.level_slider = Slider("Pyramid level")
        self._level_label = create_label(role="muted")
        self._level_label.setFixedWidth(170)
        toolbar = create_row(self.tool_selector, STRETCH, self.classes_button, self.faces_button)
        level_row = create_row(
            self._level_label, self.level_slider, create_button("Fit", self.canvas.reset_zoom, "chip")
        )
        self.footer = QWidget()
        self.footer.setLayout(create_column(level_row, self.legend))
        self.setLayout(create_column(toolbar, self.canvas, self.footer))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._toolbar = toolbar
        self.set_compact(False)

        self.tool_selector.value_changed.connect(self._set_tool)
        self.level_slider.valueChanged.connect(self._select_level)
        self.canvas.request_changed.connect(session.set_request)
        self.canvas.selection_changed.connect(session.set_selection)
        self.legend.selection_changed.connect(session.set_selection)
        session.scene_changed.connect(self._update_scene)
        session.inputs_changed.connect(self._update_request)
        self._update_scene()
        self._update_request()

    def set_compact(self, is_compact: bool) -> None:
        """The compact form has only the tools and the canvas."""
        for widget in self.footer, self.classes_button, self.faces_button:
            widget.setVisible(not is_compact)
        self._toolbar.invalidate()
        self.setMinimumSize(self._toolbar.sizeHint().width(), MIN_HEIGHT)

    def _update_scene(self) -> None:
        scene = self._session.scene
        self.canvas.set_scene(scene, self._session.message)
        self.legend.set_scene(scene)
        if scene:
            height, width = scene.block_level.image.shape
            self._level_label.setText(f"Level {scene.level}: {width} x {height} px")
            with QSignalBlocker(self.level_slider):
                self.level_slider.setMaximum(len(scene.blocks.pyramid) - 1)
                self.level_slider.setValue(scene.level)

    def _update_request(self) -> None:
        self.canvas.request = self._session.request

    def _select_level(self, level: int) -> None:
        self._session.set_selection(self._session.selection.with_level(level))

    def _set_tool(self, name: str) -> None:
        self.canvas.tool = Tool(name)
        self.canvas.setCursor(Qt.CursorShape.ArrowCursor if name == Tool.POINT else Qt.CursorShape.CrossCursor)

    def _update_layers(self) -> None:
        self.canvas.shows_classes = self.classes_button.isChecked()
        self.canvas.shows_faces = self.faces_button.isChecked()
        self._session.set_selection(replace(self._session.selection, peak=None))
