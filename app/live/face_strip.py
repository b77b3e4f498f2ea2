"""A row of tiles below the frame, each with a face's thumbnail, name and decision reason."""

import time

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from eigenblock.app.rendering import theme
from eigenblock.app.rendering.thumbnails import render_thumbnail
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import STRETCH, create_row
lazy from eigenblock.core.faces.crop import crop_face
lazy from eigenblock.core.results import Face, FrameResult

TILE_COUNT = 4
THUMBNAIL_SIZE = 52
TILE_HEIGHT = THUMBNAIL_SIZE + 2 * theme.GAP
LINE_HEIGHT = 20
THUMBNAIL_REFRESH_SECONDS = 1.0  # a changed decision is displayed immediately


class FaceTile(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Say who this is")
        self.setMaximumWidth(250)
        self.hide()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.result: FrameResult | None = None
        self.face: Face | None = None
        self._thumbnail = QImage()
        self._last_refresh_time = 0.0

    def show_face(self, result: FrameResult, face: Face) -> None:
        """Repaint only for another track or decision, or if the thumbnail is out of date."""
        previous, now = self.face, time.monotonic()
        self.result, self.face = result, face
        is_unchanged = previous is not None and _get_decision_key(previous) == _get_decision_key(face)
        if is_unchanged and now - self._last_refresh_time < THUMBNAIL_REFRESH_SECONDS:
            return
        self._last_refresh_time = now
        self._thumbnail = render_thumbnail(crop_face(result.frame.picture, face.landmarks), THUMBNAIL_SIZE)
        self.setAccessibleName(face.label)
        self.show()
        self.update()

    def clear_face(self) -> None:
        self.result = self.face = None
        self.hide()

    def sizeHint(self) -> QSize:
        return QSize(self.maximumWidth(), TILE_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.face:
            return
        person = self.face.decision.person
        name, name_color = (person.name, theme.ACCENT) if person else ("Unknown", theme.WARNING)
        lines = (
            (name, theme.create_font(14, bold=True), name_color),
            (self.face.reason_label, theme.create_font(), theme.MUTED),
        )
        left = THUMBNAIL_SIZE + 18
        line_rect = QRect(left, self.height() // 2 - LINE_HEIGHT, self.width() - left - 6, LINE_HEIGHT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(theme.GAP, theme.GAP, self._thumbnail)
            for text, font, color in lines:
                painter.setFont(font)
                painter.setPen(theme.create_color(color))
                elided_text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line_rect.width())
                painter.drawText(line_rect, Qt.AlignmentFlag.AlignVCenter, elided_text)
                line_rect.translate(0, LINE_HEIGHT)


class FaceStrip(QWidget):
    """Displays the TILE_COUNT widest faces, ordered by track number."""

    face_clicked = Signal(object, object)  # the tile's FrameResult and Face

    def __init__(self) -> None:
        super().__init__()
        self.tiles = [FaceTile() for _ in range(TILE_COUNT)]
        self._empty_label = create_label("Nobody in view", "muted")
        self._empty_label.hide()
        layout = create_row(self._empty_label, *self.tiles, STRETCH)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for tile in self.tiles:
            layout.setStretchFactor(tile, 100)
            tile.pressed.connect(lambda tile=tile: self.face_clicked.emit(tile.result, tile.face))

    def show_result(self, result: FrameResult | None) -> None:
        faces = sorted(result.faces[:TILE_COUNT], key=lambda face: face.track) if result else []
        self._empty_label.setVisible(bool(result) and not faces)
        for index, tile in enumerate(self.tiles):
            if result and index < len(faces):
                tile.show_face(result, faces[index])
            else:
                tile.clear_face()


def _get_decision_key(face: Face) -> tuple[object, ...]:
    return face.track, face.label, face.decision.reason
