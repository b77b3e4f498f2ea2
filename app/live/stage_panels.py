"""The two panels beside the frame: the reliable blocks, and A(m,n). Their text grows with the window."""

from PySide6.QtCore import QMarginsF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.detection import paint_detected_blocks
from eigenblock.app.rendering.heatmap import paint_heatmap, paint_peaks
from eigenblock.app.rendering.images import paint_image
from eigenblock.app.rendering.legends import LEGEND_HEIGHT, paint_block_legend, paint_heatmap_legend
from eigenblock.app.rendering.viewport import Viewport
lazy from eigenblock.core.results import FrameResult

REFERENCE_WIDTH = 460  # of the sidebar in a 1280 px window, where the scale is 1
TITLE_FONT_SIZE = 17
HEADER_HEIGHT = 38


def get_sidebar_scale(widget: QWidget) -> float:
    return max(1.0, widget.width() / REFERENCE_WIDTH)


class StagePanel(QWidget):
    """A card with a title, a legend and one image of a frame's detection."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.result: FrameResult | None = None
        self.mirrored = False

    def show_result(self, result: FrameResult | None, mirrored: bool = False) -> None:
        if result is not self.result:
            self.result, self.mirrored = result, mirrored
            self.update()

    @property
    def viewport(self) -> Viewport | None:
        if not self.result:
            return None
        margins = QMarginsF(theme.GAP, HEADER_HEIGHT * get_sidebar_scale(self), theme.GAP, theme.GAP)
        return Viewport.fit_to_area(QRectF(self.rect()) - margins, self.result.frame.picture.shape, self.mirrored)

    def paint_stage(self, painter: QPainter, result: FrameResult, viewport: Viewport, legend_area: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = get_sidebar_scale(self)
        header = QRectF(12 * scale, (HEADER_HEIGHT - LEGEND_HEIGHT) * scale / 2, 0, LEGEND_HEIGHT * scale)
        header.setRight(self.width() - 3 * scale)
        with QPainter(self) as painter:
            figure = FigurePainter(painter)
            figure.draw_card_background(QRectF(self.rect()))
            figure.draw_text(header, self.accessibleName(), theme.TEXT, round(TITLE_FONT_SIZE * scale), bold=True)
            if self.result and (viewport := self.viewport):
                self.paint_stage(painter, self.result, viewport, header)


class BlocksPanel(StagePanel):
    def __init__(self) -> None:
        super().__init__("Blocks")
        self.setToolTip("A stroke follows each reliable block's edge. Amber blocks voted for a face.")

    def paint_stage(self, painter: QPainter, result: FrameResult, viewport: Viewport, legend_area: QRectF) -> None:
        paint_block_legend(painter, legend_area, get_sidebar_scale(self))
        painter.setClipRect(viewport.rect)
        paint_image(painter, result.frame.gray, viewport)
        paint_detected_blocks(painter, result, viewport)


class HeatmapPanel(StagePanel):
    def __init__(self) -> None:
        super().__init__("Face votes A(m,n)")
        self.setToolTip("The sum of the blocks' votes at each position. Small rings are peaks; large ones, faces.")

    def paint_stage(self, painter: QPainter, result: FrameResult, viewport: Viewport, legend_area: QRectF) -> None:
        if detection := result.detection:
            paint_heatmap_legend(painter, legend_area, detection.value_range, get_sidebar_scale(self))
            painter.setClipRect(viewport.rect)
            paint_heatmap(painter, detection, viewport)
            paint_peaks(painter, result, viewport)
