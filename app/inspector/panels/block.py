"""The Block panel: one block's pixels, DCT, class, features and votes."""

import cmath
import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPen

from eigenblock.app.inspector import overlays
from eigenblock.app.inspector.figure_painter import ALIGN_CENTER, ALIGN_RIGHT, FigurePainter
from eigenblock.app.inspector.layout import (
    CAPTION_HEIGHT,
    HEADING_HEIGHT,
    LINE_HEIGHT,
    SPACING,
    Stretch,
    center_rect,
    fit_square,
    split_columns,
    split_equal_columns,
    split_equal_rows,
    split_rows,
)
from eigenblock.app.inspector.panels.panel import Panel
from eigenblock.app.rendering import colormaps, theme
from eigenblock.app.rendering.block_tiles import get_class_color
from eigenblock.app.rendering.blocks import get_block_rect
from eigenblock.core.inspection.block_report import BlockReport
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.qceb.dct import compute_inverse_dct

STAGE_HEADINGS = "Pixels", "DCT, no DC", "D on the wheel", "Rebuilt"
COMPACT_STAGE_HEADINGS = "Pixels", "DCT", "D", "Rebuilt"
MIN_GRAY_RANGE = 48  # limits contrast stretching, so that a flat block is displayed as flat
SECTOR_WIDTH, SELECTED_SECTOR_WIDTH = 4, 10
QT_ANGLE_UNITS_PER_DEGREE = 16
RULE_ROW_HEIGHT = 27
MIN_CAPTION_WIDTH = 100  # of a stage
MAX_STAGES_FRACTION = 0.36  # of the panel's height
MIN_FEATURE_LABEL_WIDTH = 39
MAX_FEATURE_WIDTH, MAX_THUMBNAIL_SIZE = 76, 42
CLOSE_UP_EYE_DISTANCES = 3.4  # the height of the close-up


class BlockPanel(Panel):
    title = "One block"
    paper_reference = "QCEB, sections 2 to 4"

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        report, (row, column) = scene.block_report, scene.block
        rules_height = HEADING_HEIGHT + RULE_ROW_HEIGHT * len(report.rule_descriptions)
        hint_area, stages_area, rules_area, bottom_area = split_rows(
            area,
            CAPTION_HEIGHT,
            _get_stages_height(area, MAX_STAGES_FRACTION),
            rules_height,
            Stretch(),
            spacing=theme.GAP,
        )
        features_area, votes_area = split_columns(bottom_area, Stretch(2), Stretch())
        hint = f"Row {row}, column {column} of level {scene.level}. Click any block in the image."
        painter.draw_caption(hint_area, hint)
        _draw_stages(painter, report, stages_area, STAGE_HEADINGS)
        _draw_rules(painter, report, rules_area)
        _draw_features(
            painter, report, painter.label_figure(features_area, "Local feature vector, over its eigen-blocks")
        )
        _draw_vote_targets(painter, scene, votes_area)

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        report = scene.block_report
        stages_area, class_area, features_area = split_rows(
            area, _get_stages_height(area, 0.6), LINE_HEIGHT, Stretch(), spacing=theme.GAP / 2
        )
        _draw_stages(painter, report, stages_area, COMPACT_STAGE_HEADINGS)
        painter.draw_text(class_area, f"Class: {report.class_name}", bold=True)
        _draw_features(painter, report, features_area)


def _get_stages_height(area: QRectF, max_fraction: float) -> float:
    """Return the height at which the figures of `_draw_stages` fill the width, up to `max_fraction` of `area`."""
    width = split_equal_columns(area, len(STAGE_HEADINGS))[0].width()
    caption_height = CAPTION_HEIGHT if width >= MIN_CAPTION_WIDTH else 0
    return min(HEADING_HEIGHT + width + caption_height, max_fraction * area.height())


def _draw_stages(painter: FigurePainter, report: BlockReport, area: QRectF, headings: Sequence[str]) -> None:
    minimum, maximum = int(report.pixels.min()), int(report.pixels.max())
    reconstruction, d = report.reconstruct_pixels(), report.rule_evaluation.d
    captions = (
        f"gray {minimum} to {maximum}",
        f"B(1,1) = {report.coefficients[1, 1]:.0f}",
        f"D = {d.real:.0f} {'-' if d.imag < 0 else '+'} {abs(d.imag):.0f}j",
        "no eigen-blocks" if reconstruction is None else f"from {len(report.features)} numbers",
    )
    figure_areas = []
    for column, heading, caption in zip(split_equal_columns(area, len(headings)), headings, captions, strict=True):
        has_caption = column.width() >= MIN_CAPTION_WIDTH
        side = column.height() - HEADING_HEIGHT - (CAPTION_HEIGHT if has_caption else 0)
        column.setWidth(min(column.width(), max(side, MIN_CAPTION_WIDTH)))
        figure_areas.append(fit_square(painter.label_figure(column, heading, caption if has_caption else None)))
    pixels_area, dct_area, wheel_area, reconstruction_area = figure_areas
    padding = max(0, MIN_GRAY_RANGE - (maximum - minimum)) / 2
    gray_range = minimum - padding, maximum + padding
    painter.draw_image(pixels_area, colormaps.quantize_values(report.pixels.astype(float), *gray_range))
    _draw_coefficients(painter, report, dct_area)
    _draw_class_wheel(painter, report, wheel_area)
    if reconstruction is None:
        painter.fill_rect(reconstruction_area, theme.RAISED)
    else:
        painter.draw_image(reconstruction_area, colormaps.quantize_values(reconstruction, *gray_range))


def _draw_coefficients(painter: FigurePainter, report: BlockReport, area: QRectF) -> None:
    """Draw the AC coefficients, and outline the three that the classification uses."""
    coefficients = report.coefficients.round(2)  # otherwise a flat block displays amplified rounding errors
    coefficients[0, 0] = 0
    painter.draw_image(area, colormaps.apply_diverging_colormap(coefficients))
    side = area.width() / len(coefficients)
    for u, v in (1, 0), (0, 1), (1, 1):
        painter.draw_outline(QRectF(area.left() + u * side, area.top() + v * side, side, side), theme.TEXT, 1)


def _draw_class_wheel(painter: FigurePainter, report: BlockReport, area: QRectF) -> None:
    """Plot D with B(1,0) to the right and B(0,1) downward. The radius equals the block's AC energy."""
    direction_count, d, center = report.rules.direction_count, report.rule_evaluation.d, area.center()
    radius = area.width() / 2 - SELECTED_SECTOR_WIDTH
    axes_area = center_rect(area, 2 * radius, 2 * radius)
    painter.draw_circle(center, radius * report.rules.min_direction, theme.RAISED)
    painter.draw_horizontal_line(axes_area, center.y())
    painter.draw_vertical_line(axes_area, center.x())
    diameter, sector_degrees = area.width() - SELECTED_SECTOR_WIDTH, 180 / direction_count
    for sector in range(2 * direction_count):
        class_index = sector % direction_count
        width = SELECTED_SECTOR_WIDTH if class_index == report.class_index else SECTOR_WIDTH
        painter.qpainter.setPen(QPen(get_class_color(class_index, direction_count), width, c=Qt.PenCapStyle.FlatCap))
        degrees = sector * sector_degrees + 1, sector_degrees - 2  # start and span, with a gap between sectors
        start, span = (round(-QT_ANGLE_UNITS_PER_DEGREE * angle) for angle in degrees)
        painter.qpainter.drawArc(center_rect(area, diameter, diameter), start, span)
    offset = cmath.rect(radius * abs(d) / max(report.energy, 1), cmath.phase(d))
    endpoint = center + QPointF(offset.real, offset.imag)
    painter.draw_line(QLineF(center, endpoint), theme.TEXT, 2)
    painter.draw_circle(endpoint, 4, theme.TEXT)


def _draw_rules(painter: FigurePainter, report: BlockReport, area: QRectF) -> None:
    rules, deciding_index = report.rule_descriptions, report.deciding_rule_index
    rows = split_equal_rows(painter.label_figure(area, f"Class: {report.class_name}"), len(rules), spacing=0)
    painter.fill_rect(rows[deciding_index], theme.RAISED, corner_radius=6)
    for index, (rule, row) in enumerate(zip(rules, rows, strict=True)):
        cells = split_columns(row.adjusted(SPACING, 0, -SPACING, 0), Stretch(3.2), Stretch(4), Stretch(1.9), spacing=0)
        question_area, comparison_area, outcome_area = cells
        color = theme.TEXT if index <= deciding_index else theme.FAINT
        painter.draw_text(question_area, f"{index + 1}.  {rule.question}", color)
        painter.draw_text(comparison_area, rule.comparison, color)
        if index < deciding_index:
            painter.draw_text(outcome_area, "no", theme.MUTED, alignment=ALIGN_RIGHT)
        elif index == deciding_index:
            class_color = get_class_color(
                min(report.class_index, report.rules.mixed_class), report.rules.direction_count
            )
            painter.draw_text(outcome_area, rule.class_name, class_color, alignment=ALIGN_RIGHT, bold=True)


def _draw_features(painter: FigurePainter, report: BlockReport, area: QRectF) -> None:
    if report.eigenblocks is None:
        painter.draw_paragraph(area, "An unreliable block has no features, and is excluded from the matching.")
        return
    features = report.features.tolist()
    area.setWidth(min(area.width(), MAX_FEATURE_WIDTH * len(features)))
    column_width = area.width() / len(features)
    thumbnail_size = min(column_width - SPACING / 2, MAX_THUMBNAIL_SIZE)
    has_labels = column_width >= MIN_FEATURE_LABEL_WIDTH
    max_magnitude = max(0.5, *map(abs, features))
    thumbnails = colormaps.normalize_about_gray(compute_inverse_dct(report.eigenblocks, len(report.pixels)))
    rows = split_rows(area, Stretch(), thumbnail_size, CAPTION_HEIGHT if has_labels else 0, spacing=2)
    painter.draw_horizontal_line(rows[0], rows[0].center().y())
    cells_by_row = (split_equal_columns(row, len(features), spacing=0) for row in rows)
    for value, thumbnail, bar_area, thumbnail_area, label_area in zip(features, thumbnails, *cells_by_row, strict=True):
        bar = center_rect(bar_area, 0.6 * thumbnail_size, 0)
        bar.setHeight(-value / max_magnitude * bar_area.height() / 2)
        painter.draw_bars([bar.normalized()], colormaps.POSITIVE_COLOR if value > 0 else colormaps.NEGATIVE_COLOR)
        painter.draw_image(fit_square(thumbnail_area), thumbnail)
        if has_labels:
            painter.draw_caption(label_area, f"{value:z.2f}", ALIGN_CENTER)


def _draw_vote_targets(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    blocks, votes, level = scene.blocks, scene.vote_targets, scene.level
    caption = f"{(votes.weights > 0).sum()} for a face, {(votes.weights < 0).sum()} against"
    area = painter.label_figure(area, "Where its votes land", caption)
    size, step = blocks.settings.size, blocks.settings.step
    y, x = (blocks.pyramid.to_original(level, index * step + (size - 1) / 2) for index in scene.block)
    span_pixels = math.ceil(CLOSE_UP_EYE_DISTANCES * scene.detection.get_peak(level, 0, 0).eye_distance)
    viewport = overlays.create_zoomed_viewport(blocks.pyramid.shape, area, x, y, span_pixels)
    painter.qpainter.fillRect(area, theme.BACKGROUND)
    with painter.clip_to(area):
        overlays.draw_level_image(painter, blocks, level, viewport, opacity=0.55)
        overlays.draw_vote_targets(painter, scene.detection.get_heatmap(level), viewport, votes)
        painter.draw_highlight(get_block_rect(blocks, level, viewport, *scene.block))
