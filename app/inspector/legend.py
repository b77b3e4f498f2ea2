"""The legend of the block classes, with their counts. A click isolates a class."""

import math
from dataclasses import replace
from itertools import batched

from PySide6.QtCore import QMarginsF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from eigenblock.app.inspector.figure_painter import ALIGN_CENTER, FigurePainter
from eigenblock.app.inspector.layout import Stretch, fit_square, split_columns, split_equal_rows, split_rows
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.block_tiles import create_class_tiles
from eigenblock.core.inspection.scene import Scene

ROW_HEIGHT = 62
MARGINS = QMarginsF(4, 3, 4, 3)
SWATCH_SIZE = 22
NONDIRECTIONAL_WIDTHS = frozendict(mixed=42, unreliable=64)  # the minimum for each name
MIN_ENTRY_WIDTH, DIGIT_WIDTH = 33, 8


class Legend(QWidget):
    selection_changed = Signal(object)  # the requested Selection

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self._update_height()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Classes")
        self.setToolTip("The direction of D, and how many blocks have it. Click a class to isolate it.")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def set_scene(self, scene: Scene | None) -> None:
        self.scene = scene
        self._update_height()
        self.update()

    def get_entry_rects(self, scene: Scene) -> list[QRectF]:
        """Return one rectangle per class, in widget coordinates."""
        rows = self._wrap_entries(scene)
        row_rects = split_equal_rows(QRectF(self.rect()).marginsRemoved(MARGINS), len(rows), spacing=0)
        return [
            rect
            for widths, row_rect in zip(rows, row_rects, strict=True)
            for rect in split_columns(row_rect, *map(Stretch, widths), spacing=0)
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            painter = FigurePainter(qpainter)
            painter.draw_card_background(QRectF(self.rect()))
            if self.scene:
                self._draw_entries(painter, self.scene)
            self.setAccessibleDescription("\n".join(painter.texts))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (scene := self.scene) is None:
            return
        for class_index, rect in enumerate(self.get_entry_rects(scene)):
            if rect.contains(event.position()):
                isolated_class = None if scene.selection.isolated_class == class_index else class_index
                self.selection_changed.emit(replace(scene.selection, isolated_class=isolated_class, peak=None))
                return

    def _wrap_entries(self, scene: Scene) -> list[tuple[int, ...]]:
        """Return the entries' minimum widths, in as few rows as fit. They are the same for every frame of a level."""
        count_width = DIGIT_WIDTH * len(str(scene.block_level.classes.size))
        name_widths = [MIN_ENTRY_WIDTH] * scene.blocks.settings.rules.direction_count + [
            *NONDIRECTIONAL_WIDTHS.values()
        ]
        widths = [max(width, count_width) for width in name_widths]
        available_width = self.width() - MARGINS.left() - MARGINS.right()
        for row_count in range(1, len(widths) + 1):
            rows = list(batched(widths, math.ceil(len(widths) / row_count), strict=False))
            if max(map(sum, rows)) <= available_width:
                break
        return rows

    def _update_height(self) -> None:
        row_count = len(self._wrap_entries(self.scene)) if self.scene else 1
        self.setFixedHeight(round(row_count * ROW_HEIGHT + MARGINS.top() + MARGINS.bottom()))

    def _draw_entries(self, painter: FigurePainter, scene: Scene) -> None:
        direction_count = scene.blocks.settings.rules.direction_count
        tiles = create_class_tiles(direction_count, round(SWATCH_SIZE * self.devicePixelRatioF()))
        names = [f"{(index + 0.5) * 180 / direction_count:.0f}°" for index in range(direction_count)]
        names += NONDIRECTIONAL_WIDTHS
        for class_index, rect in enumerate(self.get_entry_rects(scene)):
            if class_index == scene.selection.isolated_class:
                painter.fill_rect(rect, theme.LINE, corner_radius=7)
            _, swatch_area, name_area, count_area = split_rows(rect, 2, SWATCH_SIZE, Stretch(), Stretch(), spacing=1)
            painter.draw_image(QRectF(fit_square(swatch_area).toRect()), tiles[class_index])
            painter.draw_caption(name_area, names[class_index], ALIGN_CENTER)
            painter.draw_caption(count_area, str(scene.class_counts[class_index]), ALIGN_CENTER, theme.TEXT)
