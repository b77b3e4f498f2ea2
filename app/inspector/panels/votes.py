"""The A(m,n) panel: the accumulation map, its peaks, and the blocks that contribute to the selected peak."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QMouseEvent

from eigenblock.app.inspector import overlays
from eigenblock.app.inspector.figure_painter import (
    ALIGN_CENTER,
    ALIGN_RIGHT,
    FigurePainter,
)
from eigenblock.app.inspector.layout import (
    CAPTION_HEIGHT,
    HEADING_HEIGHT,
    LINE_HEIGHT,
    Stretch,
    fit_square,
    split_columns,
    split_equal_columns,
    split_equal_rows,
    split_rows,
)
from eigenblock.app.inspector.panels.panel import ClickTarget, Panel
from eigenblock.app.rendering import colormaps, theme
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.inspection.scene import Scene

COLOR_BAR_WIDTH, COLOR_BAR_LABEL_WIDTH = 14, 70
COMBINED_BUTTON_WIDTH = 80
READOUT_WIDTH = 165
COMPACT_OUTCOME_HEIGHT = 38  # two lines
SWATCH_SIZE = 10
CLOSE_UP_SIZE = 150
CLOSE_UP_EYE_DISTANCES = 3.2  # the height of the close-up
PEAK_RADIUS, SELECTED_PEAK_RADIUS = 7, 13
SNAP_RADIUS = 9  # a click within it selects a displayed peak


class VotesPanel(Panel):
    title = "A(m,n)"
    paper_reference = "QCEB, section 5"

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        hint_area, map_area, bottom_area, outcome_area = split_rows(
            area, CAPTION_HEIGHT, Stretch(), HEADING_HEIGHT + CLOSE_UP_SIZE, LINE_HEIGHT, spacing=theme.GAP
        )
        left_column, close_up_area = split_columns(bottom_area, Stretch(), CLOSE_UP_SIZE)
        levels_area, totals_area = split_rows(
            left_column, Stretch(), HEADING_HEIGHT + 2 * LINE_HEIGHT, spacing=theme.GAP
        )
        painter.draw_caption(hint_area, "Rings are peaks, green on a face. Click one.")
        self._draw_readout(painter, scene, self._draw_map(painter, scene, map_area), hint_area)
        self._draw_level_maxima(painter, scene, levels_area)
        _draw_close_up(painter, scene, close_up_area)
        _draw_vote_totals(painter, scene, totals_area)
        _draw_peak_outcome(painter, scene, outcome_area)

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        _, map_area, outcome_area = split_rows(area, 0, Stretch(), COMPACT_OUTCOME_HEIGHT, spacing=theme.GAP / 2)
        self._draw_readout(
            painter,
            scene,
            self._draw_map(painter, scene, map_area),
            QRectF(map_area.topLeft(), QSizeF(READOUT_WIDTH, LINE_HEIGHT)),
        )
        _draw_peak_outcome(painter, scene, outcome_area)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.update()

    def _draw_map(self, painter: FigurePainter, scene: Scene, area: QRectF) -> Viewport:
        map_area, bar_area, labels_area = split_columns(area, Stretch(), COLOR_BAR_WIDTH, COLOR_BAR_LABEL_WIDTH)
        viewport = Viewport.fit_to_area(map_area, scene.blocks.pyramid.shape)
        painter.qpainter.fillRect(map_area, theme.BACKGROUND)
        _draw_color_bar(painter, scene, bar_area, labels_area)
        colors = colormaps.apply_heatmap_colormap(scene.heatmap.values, *scene.detection.value_range)
        overlays.draw_heatmap(painter, scene.heatmap, viewport, colors)
        with painter.clip_to(viewport.rect):
            overlays.draw_level_image(painter, scene.blocks, scene.level, viewport, opacity=0.14)
            for peak, face in reversed(scene.displayed_peaks.items()):
                color = theme.ACCENT if face else theme.create_color(theme.TEXT, 0.7)
                painter.draw_circle(viewport.map_point(peak.x, peak.y), PEAK_RADIUS, color, 1.1)
            painter.draw_circle(viewport.map_point(scene.peak.x, scene.peak.y), SELECTED_PEAK_RADIUS, "white", 2)
        self.click_targets["map"] = ClickTarget(viewport.rect, partial(self._select_peak, scene, viewport))
        return viewport

    def _draw_readout(self, painter: FigurePainter, scene: Scene, viewport: Viewport, area: QRectF) -> None:
        """Print the value of A(m,n) under the cursor."""
        if self.cursor_position and viewport.rect.contains(self.cursor_position):
            point = viewport.map_to_image(self.cursor_position)
            if (value := scene.get_heatmap_value(point.x(), point.y())) is not None:
                readout = f"A = {value:.3f} at {point.x():.0f}, {point.y():.0f}"
                painter.draw_text(area, readout, alignment=ALIGN_RIGHT, bold=True)

    def _select_peak(self, scene: Scene, viewport: Viewport, position: QPointF) -> None:
        point = viewport.map_to_image(position)
        if peak := scene.find_peak_near(point.x(), point.y(), SNAP_RADIUS / viewport.scale):
            self.selection_changed.emit(scene.selection.with_peak(peak))

    def _draw_level_maxima(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        selection, threshold = scene.selection, scene.detection.threshold
        area = painter.label_figure(area, "Highest A at each level: small faces to large")
        button_area, chart_area = split_columns(area, COMBINED_BUTTON_WIDTH, Stretch(), spacing=theme.GAP)
        painter.fill_rect(button_area, theme.RAISED, corner_radius=6)
        button_color = theme.ACCENT if selection.combine_levels else theme.MUTED
        painter.draw_caption(button_area, "Combined", ALIGN_CENTER, button_color)
        self.add_selection_target("combined", button_area, partial(replace, selection, combine_levels=True))
        maxima = [float(heatmap.values.max()) for heatmap in scene.level_heatmaps]
        value_range = scene.detection.value_range[0], max(scene.detection.value_range[1], *maxima)
        for level, column in enumerate(split_equal_columns(chart_area, len(maxima), spacing=0)):
            bar = column.adjusted(1.5, 0, -1.5, 0)
            bar.setTop(min(_map_value_to_y(maxima[level], value_range, column), column.bottom() - 1))
            is_selected = level == scene.level and not selection.combine_levels
            color = theme.ACCENT if is_selected else theme.MUTED if maxima[level] > threshold else theme.LINE
            painter.draw_bars([bar], color)
            create_selection = partial(replace, selection.with_level(level), combine_levels=False)
            self.add_selection_target(f"level {level}", column, create_selection)
        painter.draw_horizontal_line(chart_area, _map_value_to_y(threshold, value_range, chart_area), theme.TEXT)


def _draw_color_bar(painter: FigurePainter, scene: Scene, bar_area: QRectF, labels_area: QRectF) -> None:
    (minimum, maximum), threshold = scene.detection.value_range, scene.detection.threshold
    gradient = np.linspace(maximum, minimum, 128)[:, None]
    painter.draw_image(bar_area, colormaps.apply_heatmap_colormap(gradient, minimum, maximum))
    threshold_y = _map_value_to_y(threshold, (minimum, maximum), bar_area)
    painter.draw_horizontal_line(bar_area.adjusted(-4, 0, 4, 0), threshold_y, theme.TEXT, 2)
    maximum_area, _, minimum_area = split_rows(labels_area, CAPTION_HEIGHT, Stretch(), CAPTION_HEIGHT)
    threshold_area = QRectF(labels_area.left(), threshold_y - CAPTION_HEIGHT, labels_area.width(), 2 * CAPTION_HEIGHT)
    for limit_area, limit in (maximum_area, maximum), (minimum_area, minimum):
        if not limit_area.intersects(threshold_area):
            painter.draw_caption(limit_area, f"{limit:.3g}")
    name_area, value_area = split_equal_rows(threshold_area, 2, spacing=0)
    painter.draw_caption(name_area, "threshold", color=theme.TEXT)
    painter.draw_text(value_area, f"{threshold:.3g}", bold=True)


def _draw_close_up(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    peak, blocks = scene.peak, scene.blocks
    area = painter.label_figure(area, "Contributing blocks")
    span_pixels = CLOSE_UP_EYE_DISTANCES * peak.eye_distance
    viewport = overlays.create_zoomed_viewport(blocks.pyramid.shape, area, peak.x, peak.y, span_pixels)
    painter.qpainter.fillRect(area, theme.BACKGROUND)
    with painter.clip_to(area):
        overlays.draw_level_image(painter, blocks, peak.level, viewport, opacity=0.7)
        overlays.draw_contributing_blocks(painter, blocks, peak.level, viewport, scene.contributing_blocks)


def _draw_vote_totals(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    peak, weights = scene.peak, scene.contributing_blocks.weights
    heading = f"A = {peak.score:.3f} at level {peak.level}, for eyes {peak.eye_distance:.0f} px apart"
    groups = (
        ("for", weights[weights > 0], colormaps.POSITIVE_COLOR),
        ("against", weights[weights < 0], colormaps.NEGATIVE_COLOR),
    )
    rows = split_equal_rows(painter.label_figure(area, heading), len(groups), spacing=0)
    for (direction, group_weights, color), row in zip(groups, rows, strict=True):
        swatch_area, text_area = split_columns(row, SWATCH_SIZE, Stretch(), spacing=theme.GAP)
        painter.fill_rect(fit_square(swatch_area), color, corner_radius=2)
        painter.draw_text(text_area, f"{len(group_weights)} blocks voted {direction}: {group_weights.sum():+.3f}")


def _draw_peak_outcome(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    color = theme.ACCENT if scene.find_face_at(scene.peak) else theme.WARNING
    painter.draw_paragraph(area, scene.explain_peak(scene.peak), color)


def _map_value_to_y(value: float, value_range: tuple[float, float], area: QRectF) -> float:
    return float(np.interp(value, value_range, (area.bottom(), area.top())))
