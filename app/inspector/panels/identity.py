"""The Identity panel: the decision, the aligned face and its histograms beside those of the best match."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from eigenblock.app.inspector.figure_painter import ALIGN_CENTER, ALIGN_RIGHT, FigurePainter
from eigenblock.app.inspector.layout import (
    CAPTION_HEIGHT,
    HEADING_HEIGHT,
    LINE_HEIGHT,
    Stretch,
    center_rect,
    fit_square,
    split_columns,
    split_equal_columns,
    split_equal_rows,
    split_rows,
)
from eigenblock.app.inspector.panels.panel import ClickTarget, Panel
from eigenblock.app.rendering import colormaps, theme
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.inspection.identity_report import PLANE_SIDE_CELLS, IdentityReport
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.matching.decision import Decision
from eigenblock.core.methods import MethodName

DECISION_FONT_SIZE = 15
LEGEND_ENTRY_WIDTH = 76
THRESHOLD_LABEL_WIDTH, MAX_NAME_WIDTH = 104, 180
MAX_DISPLAYED_CANDIDATES = 3
CANDIDATE_SCORE_WIDTH, CANDIDATE_BAR_HEIGHT = 44, 12
MIN_CAPTION_WIDTH = 105  # of a face
BAND_FOOTNOTE = (
    "Similarity compares these two images: 1 if their histograms are equal, 0 if they differ like two people's. "
    "Each band contributes a part of it."
)
OCCLUSION_FOOTNOTE = (
    "Similarity compares these two images: the higher it is, the more alike they are. "
    "The more it falls when a cell is covered, the more that cell contributes."
)
CONTRIBUTION_FOOTNOTES = frozendict(
    {
        MethodName.LEARNED: OCCLUSION_FOOTNOTE,
        MethodName.PAPER: BAND_FOOTNOTE,
        MethodName.ONNX: f"{OCCLUSION_FOOTNOTE} The network reads pixels, not these histograms.",
    }
)
SCORE_FOOTNOTE = (
    "The score decides the name. It is the similarity to a person over the last few frames, lowered if other people "
    "are similar too."
)


class IdentityPanel(Panel):
    title = "Identity"
    paper_reference = "RD-APIDQ, section II"

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        area = _draw_decision(painter, scene, area, DECISION_FONT_SIZE)
        if (report := scene.inspection.identity) is None:
            return
        decision, region_index = report.face.decision, _get_selected_region(scene, report)
        has_reference = report.explanation.reference is not None
        footnote = CONTRIBUTION_FOOTNOTES[scene.inspection.method_spec.name] if has_reference else ""
        if decision.candidates:
            table_height = HEADING_HEIGHT + min(len(decision.candidates), MAX_DISPLAYED_CANDIDATES) * LINE_HEIGHT
            footnote_height = painter.measure_paragraph(SCORE_FOOTNOTE, area.width())
            area, table_area, score_footnote_area = split_rows(
                area, Stretch(), table_height, footnote_height, spacing=theme.GAP / 2
            )
        footnote_height = painter.measure_paragraph(footnote, area.width())
        column_width = split_equal_columns(area, 4)[0].width()
        figures_height = min(_get_faces_height(report, column_width), 0.58 * (area.height() - footnote_height))
        figures_area, footnote_area, histograms_area = split_rows(
            area, figures_height, footnote_height, Stretch(), spacing=theme.GAP / 2
        )
        faces_area, plane_area = split_columns(figures_area, Stretch(), column_width)
        self._draw_faces(painter, scene, report, faces_area)
        _draw_difference_plane(painter, report, region_index, plane_area)
        painter.draw_paragraph(footnote_area, footnote)
        _draw_histograms(painter, report, region_index, histograms_area)
        if decision.candidates:
            _draw_candidates(painter, decision, table_area, "Leading candidates", MAX_DISPLAYED_CANDIDATES)
            painter.draw_paragraph(score_footnote_area, SCORE_FOOTNOTE)

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        area = _draw_decision(painter, scene, area, theme.FONT_SIZE)
        if report := scene.inspection.identity:
            if report.face.decision.candidates:
                faces_height = _get_faces_height(report, split_equal_columns(area, 3)[0].width())
                row_count = max(1, int((area.height() - faces_height - HEADING_HEIGHT) // LINE_HEIGHT))
                area, score_area = split_rows(area, Stretch(), HEADING_HEIGHT + row_count * LINE_HEIGHT, spacing=0)
                _draw_candidates(painter, report.face.decision, score_area, "Score", row_count)
            self._draw_faces(painter, scene, report, area)

    def _draw_faces(self, painter: FigurePainter, scene: Scene, report: IdentityReport, area: QRectF) -> None:
        explanation = report.explanation
        probe_area, reference_area, contributions_area = split_equal_columns(area, 3)
        has_captions = probe_area.width() >= MIN_CAPTION_WIDTH

        def draw_face(column: QRectF, heading: str, caption: str, face: UInt8Array, opacity: float = 1) -> Viewport:
            column.setHeight(min(column.height(), _get_faces_height(report, column.width())))
            body = painter.label_figure(column, heading, caption if has_captions else None)
            return painter.draw_fitted_image(body, face, smooth=True, opacity=opacity)

        probe_face = explanation.probe.aligned_face
        viewports = [draw_face(probe_area, "This face", "click a region", probe_face)]
        _draw_region_outlines(painter, explanation.regions.tolist(), viewports[0])
        if explanation.reference and (contribution_map := report.compute_contribution_map()) is not None:
            caption = f"similarity {report.similarity:z.2f}"
            viewports.append(draw_face(reference_area, "Best match", caption, explanation.reference.aligned_face))
            viewports.append(draw_face(contributions_area, "Evidence", "", probe_face, opacity=0.7))
            painter.draw_signed_grid(viewports[-1].rect, contribution_map, max_opacity=0.62)
            if has_captions:
                _draw_contribution_key(painter, split_rows(contributions_area, Stretch(), CAPTION_HEIGHT)[1])
        selected_box = explanation.regions[_get_selected_region(scene, report)].tolist()
        for index, viewport in enumerate(viewports):
            painter.draw_outline(_get_region_rect(viewport, selected_box) & viewport.rect, "white", 2)
            on_click = partial(self._select_region, scene, report, viewport)
            self.click_targets[f"face {index}"] = ClickTarget(viewport.rect, on_click)

    def _select_region(self, scene: Scene, report: IdentityReport, viewport: Viewport, position: QPointF) -> None:
        point = viewport.map_to_image(position)
        self.selection_changed.emit(replace(scene.selection, region_index=report.find_region_at(point.x(), point.y())))


def _draw_decision(painter: FigurePainter, scene: Scene, area: QRectF, font_size: int) -> QRectF:
    """Draw the decision at the top of `area`, and return the rectangle below it."""
    text, color = "", theme.MUTED
    if report := scene.inspection.identity:
        text, color = report.face.reason_sentence, theme.ACCENT if report.face.decision.person else theme.WARNING
    elif not scene.inspection.result.faces:
        text = "No face was found. To see why, open A(m,n) and click on it."
    # At least two lines, so that the figures do not move when the sentence changes between frames.
    height = max(painter.measure_paragraph(lines, area.width(), font_size) for lines in (text, "\n"))
    text_area, remaining_area = split_rows(area, height, Stretch(), spacing=theme.GAP / 2)
    painter.draw_paragraph(text_area, text, color, font_size)
    return remaining_area


def _draw_region_outlines(painter: FigurePainter, boxes: list[list[int]], viewport: Viewport) -> None:
    color = theme.create_color(theme.ACCENT, 0.6 if len(boxes) < 20 else 0.1)  # overlapping outlines accumulate
    with painter.clip_to(viewport.rect):
        for box in boxes:
            painter.draw_outline(_get_region_rect(viewport, box), color, 1)


def _draw_contribution_key(painter: FigurePainter, area: QRectF) -> None:
    positive_area, negative_area = split_columns(area, Stretch(2), Stretch(3))
    painter.draw_caption(positive_area, "for", ALIGN_RIGHT, colormaps.POSITIVE_COLOR)
    painter.draw_caption(negative_area, "against", color=colormaps.NEGATIVE_COLOR)


def _draw_difference_plane(painter: FigurePainter, report: IdentityReport, region_index: int, area: QRectF) -> None:
    edges = report.explanation.quantizer_edges
    area = fit_square(painter.label_figure(area, "Gradients", "dIx against dIy"))
    density = np.log1p(report.compute_difference_plane(region_index))
    painter.draw_image(area, colormaps.apply_heatmap_colormap(density, 0, float(density.max())))
    color = theme.create_color(theme.TEXT, 0.3)
    for edge in edges:
        distance = (edge / report.plane_cell_size - 0.5) * area.width() / PLANE_SIDE_CELLS
        for offset in -distance, distance:
            painter.draw_vertical_line(area, area.center().x() + offset, color, 0.7)
            painter.draw_horizontal_line(area, area.center().y() + offset, color, 0.7)


def _draw_histograms(painter: FigurePainter, report: IdentityReport, region_index: int, area: QRectF) -> None:
    """Draw the probe's histogram upward and the reference's downward from a common axis."""
    explanation = report.explanation
    level_count = 2 * len(explanation.quantizer_edges) + 1
    heading = f"Histogram of {explanation.region_names[region_index]}"
    if explanation.contributions is not None:
        heading += f": contributes {explanation.contributions[region_index]:+.3f}"
    caption = f"Each of the {level_count} x {level_count} bars counts the pixels in one cell of the gradient grid."
    chart_area = painter.label_figure(area, heading, caption)
    heading_area = QRectF(area.topLeft(), chart_area.topRight())
    _, *legend_areas = split_columns(heading_area, Stretch(), LEGEND_ENTRY_WIDTH, LEGEND_ENTRY_WIDTH)
    painter.draw_bars(split_equal_columns(chart_area, level_count, spacing=0)[::2], theme.BACKGROUND)
    series = [("this face", explanation.probe.histograms[region_index], colormaps.SAME_IDENTITY_COLOR, True)]
    if reference := explanation.reference:
        series.append(("best match", reference.histograms[region_index], colormaps.OTHER_IDENTITY_COLOR, False))
    maximum = max(1e-9, *(histogram.max() for _, histogram, _, _ in series))
    for (name, histogram, color, is_upward), legend_area in zip(series, legend_areas, strict=False):
        painter.draw_bars(_create_histogram_bars(histogram / maximum, chart_area, is_upward), color)
        painter.draw_caption(legend_area, name, ALIGN_RIGHT, color)


def _draw_candidates(painter: FigurePainter, decision: Decision, area: QRectF, heading: str, max_count: int) -> None:
    candidates = decision.candidates[:max_count]
    table = painter.label_figure(area, heading)
    table.setHeight(LINE_HEIGHT * len(candidates))
    columns = split_columns(table, min(table.width() * 0.4, MAX_NAME_WIDTH), Stretch(), CANDIDATE_SCORE_WIDTH)
    chart_area = columns[1]
    values = [0, decision.threshold, *(candidate.score for candidate in candidates)]
    value_range = min(values), max(*values, 1.5 * decision.threshold)
    zero_x, threshold_x, *score_xs = np.interp(values, value_range, (chart_area.left(), chart_area.right())).tolist()
    cells = (split_equal_rows(column, len(candidates), spacing=0) for column in columns)
    for candidate, score_x, name_area, bar_area, score_area in zip(candidates, score_xs, *cells, strict=True):
        bar = center_rect(bar_area, 0, CANDIDATE_BAR_HEIGHT)
        bar.setLeft(zero_x)
        bar.setRight(score_x)
        painter.draw_text(name_area, candidate.name)
        painter.draw_bars([bar.normalized()], theme.ACCENT if candidate is decision.person else theme.FAINT)
        painter.draw_text(score_area, f"{candidate.score:z.2f}", alignment=ALIGN_RIGHT)
    painter.draw_vertical_line(chart_area, zero_x)
    painter.draw_vertical_line(chart_area, threshold_x, theme.TEXT, 2)
    label_left = min(
        max(threshold_x - THRESHOLD_LABEL_WIDTH / 2, chart_area.left()), area.right() - THRESHOLD_LABEL_WIDTH
    )
    label_area = QRectF(label_left, area.top(), THRESHOLD_LABEL_WIDTH, HEADING_HEIGHT)
    painter.draw_caption(label_area, f"threshold {decision.threshold:.2f}", ALIGN_CENTER, theme.TEXT)


def _get_faces_height(report: IdentityReport, column_width: float) -> float:
    """Return the height, with heading and caption, at which an aligned face fills `column_width`."""
    height, width = report.explanation.probe.aligned_face.shape
    return HEADING_HEIGHT + column_width * height / width + (CAPTION_HEIGHT if column_width >= MIN_CAPTION_WIDTH else 0)


def _get_selected_region(scene: Scene, report: IdentityReport) -> int:
    index = scene.selection.region_index
    return report.dominant_region_index if index is None or index >= len(report.explanation.regions) else index


def _get_region_rect(viewport: Viewport, box: list[int]) -> QRectF:
    x, y, width, height = box
    return viewport.map_box(x - 0.5, y - 0.5, width, height)


def _create_histogram_bars(values: Float32Array, area: QRectF, is_upward: bool) -> list[QRectF]:
    """Return bars that start at the vertical center of `area`, on a square-root scale for `values` from 0 to 1."""
    left, axis_y, bin_width = area.left(), area.center().y(), area.width() / len(values)
    heights = (area.height() / 2 - 2) * np.sqrt(values)
    return [
        QRectF(left + (index + 0.1) * bin_width, axis_y - height if is_upward else axis_y, 0.8 * bin_width, height)
        for index, height in enumerate(heights.tolist())
        if height
    ]
