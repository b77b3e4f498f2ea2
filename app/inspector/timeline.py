"""The playback controls: pause, step and seek."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from eigenblock.app.inspector.session import InspectorSession
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import create_row
from eigenblock.app.widgets.slider import Slider
from eigenblock.core.sources import DirectorySource
from eigenblock.core.sources.player import Player

LABEL_WIDTH, DIRECTORY_LABEL_WIDTH = 170, 320


class Timeline(QWidget):
    def __init__(self, session: InspectorSession) -> None:
        super().__init__()
        self._session = session
        self.play_button = create_button("Pause", self.toggle_playback)
        self.play_button.setFixedWidth(76)
        back_button = create_button("Back", lambda: self.step_frames(-1))
        next_button = create_button("Next", lambda: self.step_frames(1))
        for button, key in (self.play_button, "Space"), (back_button, "Left"), (next_button, "Right"):
            button.setToolTip(f"Key: {key}")
        self.slider = Slider("Time")
        self.position_label = create_label(role="muted")
        self.position_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(create_row(self.play_button, back_button, next_button, self.slider, self.position_label))
        self.slider.valueChanged.connect(self._pause_at)
        self.slider.sliderPressed.connect(lambda: self._pause_at(self.slider.value()))
        session.scene_changed.connect(self._update_controls)
        session.inputs_changed.connect(self._update_controls)  # hides the timeline as soon as an image is opened

    def toggle_playback(self) -> None:
        if (player := self._session.player) and self.isVisible():
            player.set_playing(not player.is_playing)
            self._update_controls()

    def step_frames(self, offset: int) -> None:
        if player := self._session.player:
            player.step_frames(offset)

    def _pause_at(self, position: int) -> None:
        if player := self._session.player:
            player.pause_at(position)

    def _update_controls(self) -> None:
        if player := self._session.player:
            self.setVisible(player.source.length != 1 or isinstance(player.source, DirectorySource))
            self.play_button.setText("Pause" if player.is_playing else "Play")
            width = DIRECTORY_LABEL_WIDTH if isinstance(player.source, DirectorySource) else LABEL_WIDTH
            self.position_label.setFixedWidth(width)
            metrics = self.position_label.fontMetrics()
            self.position_label.setText(
                metrics.elidedText(_format_position(player), Qt.TextElideMode.ElideMiddle, width)
            )
            if not self.slider.isSliderDown():
                with QSignalBlocker(self.slider):
                    self.slider.setMaximum(max(0, player.position_count - 1))
                    self.slider.setValue(player.position)


def _format_position(player: Player) -> str:
    if isinstance(player.source, DirectorySource):
        name = player.source.files[player.position].relative_to(player.source.name)
        return f"File {player.position + 1:,} of {player.position_count:,}: {name}"
    if player.is_seekable:
        return f"Frame {player.position:,} of {player.position_count:,}"
    if player.is_playing:
        return "Live"
    return f"{player.seconds_behind_live:.2f} s before the pause" if player.seconds_behind_live else "Paused"
