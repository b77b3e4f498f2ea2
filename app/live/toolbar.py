"""The live window's second row: the layer toggles, the status and the playback controls."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.status_label import StatusLabel
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.overlays import FACE_LAYERS, Layer
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.layouts import create_row

ICON_SIZE = QSize(18, 18)
LAYER_TOGGLES = {  # button text, window.ini key
    Layer.BOXES: ("Boxes", "show/boxes"),
    Layer.NAMES: ("Names", "show/names"),
    Layer.EYES: ("Eyes", "show/eyes"),
    Layer.BLOCKS: ("Blocks", "show/blocks"),
    Layer.HEATMAP: ("A(m,n)", "show/heatmap"),
}


class Toolbar(QWidget):
    def __init__(self, settings: WindowSettings) -> None:
        super().__init__()
        self._settings = settings
        self.layer_toggles = {
            layer: self._create_toggle(text, key, layer in FACE_LAYERS) for layer, (text, key) in LAYER_TOGGLES.items()
        }
        self.panels_toggle = self._create_toggle("Panels", "show/map_and_speed", True)
        self.status_label = StatusLabel()
        self.pause_button = _create_icon_button("Pause", "Space", "pause", checked_icon_name="play")
        self.step_button = _create_icon_button("Next frame", ".", "step")
        self.snapshot_button = _create_icon_button("Save a snapshot", "Ctrl+S", "snapshot")
        self.record_button = _create_icon_button("Record a video", "Ctrl+R", "record", checked_icon_name="stop")
        self.record_button.setProperty("role", "record")
        self.full_screen_button = _create_icon_button("Full screen", "F11", "full-screen")
        layout = create_row(
            create_row(*self.layer_toggles.values(), self.panels_toggle, spacing=6),
            self.status_label,
            create_row(
                self.pause_button,
                self.step_button,
                self.snapshot_button,
                self.record_button,
                self.full_screen_button,
                spacing=6,
            ),
            spacing=theme.MARGIN,
        )
        layout.setStretchFactor(self.status_label, 1)
        self.setLayout(layout)

    @property
    def layers(self) -> Layer:
        return Layer(sum(layer.value for layer, toggle in self.layer_toggles.items() if toggle.isChecked()))

    def _create_toggle(self, text: str, key: str, default: bool) -> QPushButton:
        toggle = create_button(text, role="chip")
        toggle.setCheckable(True)
        toggle.setChecked(self._settings.get_bool(key, default))
        toggle.toggled.connect(lambda is_checked: self._settings.set_value(key, is_checked))
        return toggle


def _create_icon_button(name: str, key: str, icon_name: str, checked_icon_name: str = "") -> QPushButton:
    """The button is checkable if it has a `checked_icon_name`."""
    button, icon = create_button("", role="icon"), theme.load_icon(icon_name)
    if checked_icon_name:
        button.setCheckable(True)
        icon.addFile(str(theme.ICON_DIRECTORY / f"{checked_icon_name}.svg"), state=QIcon.State.On)
    button.setIcon(icon)
    button.setIconSize(ICON_SIZE)
    button.setAccessibleName(name)
    button.setToolTip(f"{name} ({QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)})")
    if key != "Space":  # LiveWindow handles Space, so that it still presses a focused button
        button.setShortcut(key)
    return button
