"""The zoomable image with its overlays, and the mouse tools that act on it."""

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from eigenblock.app.inspector import overlays
from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.blocks import BlockStyle, get_block_rect, paint_blocks
from eigenblock.app.rendering.overlays import paint_overlays
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.inspection.inspector import InspectionRequest
from eigenblock.core.inspection.scene import Scene

MAX_ZOOM = 64
ZOOM_PER_WHEEL_STEP = 1.25
PEAK_MARKER_RADIUS = 11
SNAP_RADIUS = 14  # screen pixels; a click on a face rarely hits the exact position of its peak
MESSAGE_MARGIN = 40


class Tool(StrEnum):
    """The values are the button labels."""

    POINT = "Point"
    TEMPLATE = "Template"
    OCCLUSION = "Cover"
    LIGHT = "Light"


class Canvas(QWidget):
    selection_changed = Signal(object)  # the requested Selection
    request_changed = Signal(object)  # the requested InspectionRequest
    template_dragged = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.message = ""  # displayed while there is no scene
        self.tool = Tool.POINT
        self.request = InspectionRequest()
        self.shows_classes = self.shows_faces = self.shows_selected_block = True
        self.selects_peaks = False  # a click selects a cell of A(m,n) instead of a block
        self.zoom = 1.0
        self._pan = QPointF()  # in widths of the unzoomed image
        self._press_position: QPointF | None = None
        self._last_position = QPointF()
        self._is_dragging = False
        self.setAccessibleName("Block classes")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 120)

    def set_scene(self, scene: Scene | None, message: str = "") -> None:
        self.scene, self.message = scene, message
        self.update()

    def reset_zoom(self) -> None:
        self.zoom, self._pan = 1.0, QPointF()
        self.update()

    def get_viewport(self, scene: Scene) -> Viewport:
        """Return the viewport of `Frame.gray` at the current zoom and pan."""
        fitted = Viewport.fit_to_area(QRectF(self.rect()), scene.blocks.pyramid.shape)
        rect = QRectF(QPointF(), fitted.rect.size() * self.zoom)
        rect.moveCenter(fitted.rect.center() + self._pan * fitted.rect.width())
        return replace(fitted, rect=rect)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            qpainter.fillRect(self.rect(), theme.BACKGROUND)
            if self.scene:
                self._draw_scene(FigurePainter(qpainter), self.scene)
            else:
                qpainter.setPen(theme.MUTED)
                qpainter.setFont(theme.create_font(15))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                qpainter.drawText(self.rect().adjusted(MESSAGE_MARGIN, 0, -MESSAGE_MARGIN, 0), flags, self.message)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scene:
            step_count = event.angleDelta().y() / 120  # Qt's angle units per wheel step
            zoom = min(max(self.zoom * ZOOM_PER_WHEEL_STEP**step_count, 1), MAX_ZOOM)
            offset = (self.get_viewport(self.scene).rect.center() - event.position()) * (zoom / self.zoom - 1)
            self.zoom = zoom
            self._pan_by(self.scene, offset)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = self._last_position = event.position()
        self._is_dragging = False
        if self.scene and event.button() == Qt.MouseButton.LeftButton:
            self._perturb_at(self.scene, event.position(), starts_stroke=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.scene or self._press_position is None:
            return
        position = event.position()
        self._is_dragging |= (position - self._press_position).manhattanLength() >= QApplication.startDragDistance()
        if self.tool is Tool.POINT or event.buttons() != Qt.MouseButton.LeftButton:
            self._pan_by(self.scene, position - self._last_position)
        else:
            self._perturb_at(self.scene, position, starts_stroke=False)
        self._last_position = position
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press_position, self._press_position = self._press_position, None
        if not self.scene or press_position is None or event.button() != Qt.MouseButton.LeftButton:
            return
        viewport = self.get_viewport(self.scene)
        start, end = viewport.map_to_image(press_position), viewport.map_to_image(event.position())
        if self.tool is Tool.TEMPLATE and self._is_dragging:
            box = QRectF(start, end).normalized().translated(0.5, 0.5) & QRectF(0, 0, *reversed(viewport.shape))
            self.request_changed.emit(replace(self.request, template_box=(box.x(), box.y(), box.width(), box.height())))
            self.template_dragged.emit()
        elif self.tool in (Tool.POINT, Tool.TEMPLATE) and not self._is_dragging:
            self._select_at(self.scene, end)
        self.update()

    def _select_at(self, scene: Scene, point: QPointF) -> None:
        """Select the peak or block at `point`, in pixels of `Frame.gray`, and the face there if there is one."""
        radius = SNAP_RADIUS / self.get_viewport(scene).scale
        if self.selects_peaks and (peak := scene.find_peak_near(point.x(), point.y(), radius)):
            self.selection_changed.emit(scene.selection.with_peak(peak))
        else:
            block = scene.find_block_at(point.x(), point.y())
            self.selection_changed.emit(replace(scene.selection.with_level(scene.level), block=block))
        result = scene.inspection.result
        source_point = point * result.frame.scale
        if any(QRectF(*face.box).contains(source_point) for face in result.faces):
            self.request_changed.emit(replace(self.request, face_position=(source_point.x(), source_point.y())))

    def _pan_by(self, scene: Scene, offset: QPointF) -> None:
        rect = self.get_viewport(scene).rect
        pan = self._pan + offset / (rect.width() / self.zoom)
        max_x = (self.zoom - 1) / 2
        max_y = max_x * rect.height() / rect.width()
        self._pan = QPointF(min(max(pan.x(), -max_x), max_x), min(max(pan.y(), -max_y), max_y))
        self.update()

    def _perturb_at(self, scene: Scene, position: QPointF, starts_stroke: bool) -> None:
        rect, perturbation = self.get_viewport(scene).rect, self.request.perturbation
        point = (position.x() - rect.left()) / rect.width(), (position.y() - rect.top()) / rect.height()
        if self.tool is Tool.LIGHT:
            perturbation = replace(perturbation, light_position=point)
        elif self.tool is Tool.OCCLUSION:
            perturbation = perturbation.with_stroke_point(point, starts_stroke)
        else:
            return
        self.request_changed.emit(replace(self.request, perturbation=perturbation))

    def _draw_scene(self, painter: FigurePainter, scene: Scene) -> None:
        viewport, blocks, result = self.get_viewport(scene), scene.blocks, scene.inspection.result
        has_selected_peak = scene.selection.peak is not None
        overlays.draw_level_image(painter, blocks, scene.level, viewport, opacity=0.6 if has_selected_peak else 1)
        if has_selected_peak:
            overlays.draw_contributing_blocks(painter, blocks, scene.peak.level, viewport, scene.contributing_blocks)
            painter.draw_circle(viewport.map_point(scene.peak.x, scene.peak.y), PEAK_MARKER_RADIUS, "white", 2.5)
        elif self.shows_classes:
            paint_blocks(
                painter.qpainter,
                blocks,
                scene.level,
                viewport,
                BlockStyle.CLASSES,
                visible_rect=QRectF(self.rect()),
                isolated_class=scene.selection.isolated_class,
            )
        if self.shows_faces:
            source_viewport = Viewport(result.frame.picture.shape[:2], viewport.rect)
            if len(result.faces) > 1 and (identity := scene.inspection.identity):
                painter.draw_highlight(source_viewport.map_box(*identity.face.box).adjusted(-4, -4, 4, 4))
            paint_overlays(painter.qpainter, result, source_viewport)
        if self.shows_selected_block and not has_selected_peak:
            painter.draw_highlight(get_block_rect(blocks, scene.level, viewport, *scene.block))
        if self.tool is Tool.TEMPLATE and self._press_position is not None and self._is_dragging:
            painter.draw_highlight(QRectF(self._press_position, self._last_position).normalized())
