"""The base class of the panels, which fill their widget. A large panel is magnified; none is ever shrunk."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from eigenblock.app.inspector.figure_painter import ALIGN_RIGHT, FigurePainter
from eigenblock.app.inspector.layout import Stretch, split_rows
from eigenblock.app.rendering import theme
from eigenblock.core.inspection.scene import Scene, Selection

FULL_SIZE, COMPACT_SIZE = QSize(640, 640), QSize(480, 360)  # a panel that exceeds them is magnified
MIN_FULL_SIZE, MIN_COMPACT_SIZE = QSize(530, 550), QSize(300, 265)
MARGINS = QMarginsF(16, 12, 16, 12)
TITLE_HEIGHT, TITLE_FONT_SIZE = 28, 19


class ClickTarget(NamedTuple):
    area: QRectF  # in logical coordinates, as is the point that `on_click` receives
    on_click: Callable[[QPointF], object]


class Panel(QWidget):
    """Computes everything while painting, so a hidden panel costs nothing."""

    title = ""
    paper_reference = ""
    selection_changed = Signal(object)  # the requested Selection
    expansion_requested = Signal()  # the title of the compact form was clicked

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.click_targets: dict[str, ClickTarget] = {}  # rebuilt on every paint
        self.cursor_position: QPointF | None = None  # in logical coordinates
        self.setMouseTracking(True)
        self.setAccessibleName(self.title)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.set_compact(False)

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        """Draw all figures in `area`, which lies below the title, and register the click targets."""
        raise NotImplementedError

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        """Like `draw_full`, with the main figures only."""
        raise NotImplementedError

    def set_compact(self, is_compact: bool) -> None:
        """The compact form has only the main figures, so that all panels fit in the window."""
        self.is_compact = is_compact
        self.setMinimumSize(MIN_COMPACT_SIZE if is_compact else MIN_FULL_SIZE)

    def set_scene(self, scene: Scene | None) -> None:
        self.scene = scene
        self.update()

    def add_selection_target(self, name: str, area: QRectF, create_selection: Callable[[], Selection]) -> None:
        """Make a click in `area` request the selection that `create_selection` returns."""
        self.click_targets[name] = ClickTarget(area, lambda _: self.selection_changed.emit(create_selection()))

    def render_image(self, scale: float = 2) -> QImage:
        """Return the panel as an image of FULL_SIZE with `scale` pixels per logical unit."""
        image = QImage(FULL_SIZE * scale, QImage.Format.Format_RGB32)
        image.fill(theme.SURFACE)
        with QPainter(image) as qpainter:
            qpainter.scale(scale, scale)
            self._draw_contents(FigurePainter(qpainter), FULL_SIZE.toSizeF())
        return image

    @property
    def magnification(self) -> float:
        size = COMPACT_SIZE if self.is_compact else FULL_SIZE
        return max(1, min(self.width() / size.width(), self.height() / size.height()))

    @property
    def widget_transform(self) -> QTransform:
        """Maps logical coordinates to widget coordinates."""
        return QTransform.fromScale(self.magnification, self.magnification)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            painter = FigurePainter(qpainter)
            painter.draw_card_background(QRectF(self.rect()))
            qpainter.setTransform(self.widget_transform)
            self._draw_contents(painter, self.size().toSizeF() / self.magnification)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self._map_to_logical(event.position())
        if target := self._find_target_at(point):
            target.on_click(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.cursor_position = self._map_to_logical(event.position())
        is_clickable = self._find_target_at(self.cursor_position) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self.cursor_position = None
        self.update()

    def _map_to_logical(self, point: QPointF) -> QPointF:
        return self.widget_transform.inverted()[0].map(point)

    def _find_target_at(self, point: QPointF) -> ClickTarget | None:
        return next((target for target in self.click_targets.values() if target.area.contains(point)), None)

    def _draw_contents(self, painter: FigurePainter, logical_size: QSizeF) -> None:
        self.click_targets = {}
        bounds = QRectF(QPointF(), logical_size).marginsRemoved(MARGINS)
        title_area, body = split_rows(bounds, TITLE_HEIGHT, Stretch(), spacing=0)
        painter.draw_text(title_area, self.title, font_size=TITLE_FONT_SIZE, bold=True)
        if self.is_compact:
            painter.draw_text(title_area, "More…", theme.ACCENT, alignment=ALIGN_RIGHT)
            self.click_targets["title"] = ClickTarget(title_area, lambda _: self.expansion_requested.emit())
        else:
            painter.draw_caption(title_area, self.paper_reference, ALIGN_RIGHT)
        if self.scene:
            (self.draw_compact if self.is_compact else self.draw_full)(painter, self.scene, body)
        self.setAccessibleDescription("\n".join(painter.texts))
