"""The Template panel: selective matching of the user's template, and its comparison count."""

import numpy as np
from PySide6.QtCore import QRectF

from eigenblock.app.inspector import overlays
from eigenblock.app.inspector.figure_painter import ALIGN_RIGHT, FigurePainter
from eigenblock.app.inspector.layout import (
    CAPTION_HEIGHT,
    HEADING_HEIGHT,
    LINE_HEIGHT,
    Stretch,
    split_columns,
    split_equal_rows,
    split_rows,
)
from eigenblock.app.inspector.panels.panel import Panel
from eigenblock.app.rendering import colormaps, theme
from eigenblock.app.rendering.blocks import BlockStyle, paint_blocks
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.qceb.template_matching import TemplateDetectionResult

TEMPLATE_WIDTH = 130
BAR_HEIGHT, MIN_BAR_WIDTH = 14, 2


class TemplatePanel(Panel):
    title = "Your own template"
    paper_reference = "QCEB, sections 5 and 6, Fig. 7"

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        hint_area, figures_area, counts_area = split_rows(area, CAPTION_HEIGHT, Stretch(3), Stretch())
        left_column, match_area = split_columns(figures_area, TEMPLATE_WIDTH, Stretch())
        template_area, heatmap_area = split_rows(left_column, Stretch(3), Stretch(2))
        hint = "Drag a box with the Template tool. Reliable blocks are outlined in black."
        painter.draw_caption(hint_area, hint)
        if match := scene.inspection.template_match:
            _draw_template(painter, match, template_area)
            _draw_accumulation_map(painter, match, heatmap_area)
            _draw_best_match(painter, match, match_area)
            _draw_comparison_counts(painter, match, counts_area)

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        figures_area, ratio_area = split_rows(area, Stretch(), HEADING_HEIGHT, spacing=theme.GAP)
        template_area, match_area = split_columns(figures_area, Stretch(), Stretch(2))
        if match := scene.inspection.template_match:
            _draw_template(painter, match, template_area)
            _draw_best_match(painter, match, match_area, is_brief=True)
            painter.draw_text(ratio_area, _format_comparison_ratio(match), bold=True)


def _draw_template(painter: FigurePainter, match: TemplateDetectionResult, area: QRectF) -> None:
    template, size = match.template, match.blocks.settings.size
    area = painter.label_figure(area, "Template", f"{len(template)} blocks")
    viewport = painter.draw_fitted_image(area, template.image)
    for row, column in zip(template.rows.tolist(), template.columns.tolist(), strict=True):
        if row % 2 == column % 2 == 0:  # the blocks at odd indices overlap these
            outline = viewport.map_box(column * size / 2 - 0.5, row * size / 2 - 0.5, size, size)
            painter.draw_outline(outline, "black", 1)


def _draw_accumulation_map(painter: FigurePainter, match: TemplateDetectionResult, area: QRectF) -> None:
    viewport = Viewport.fit_to_area(painter.label_figure(area, "A(m,n)", "on a root scale"), match.blocks.pyramid.shape)
    heatmap = match.get_heatmap(0)
    overlays.draw_heatmap(painter, heatmap, viewport, colormaps.apply_heatmap_colormap(np.sqrt(heatmap.values), 0, 1))


def _draw_best_match(
    painter: FigurePainter, match: TemplateDetectionResult, area: QRectF, is_brief: bool = False
) -> None:
    box, caption = None, "Below the threshold."
    if match.peaks:
        (x, y), (height, width) = match.get_translation(match.peaks[0]), match.template.image.shape
        box = x - 0.5, y - 0.5, width, height
        caption = f"A = {match.peaks[0].score:.3f}"
        if not is_brief:
            caption = f"Translation ({x}, {y}): {caption}; a copy has about 1"
    area = painter.label_figure(area, "Where it matches best", caption)
    viewport = painter.draw_fitted_image(area, match.blocks.pyramid.get_level(0), smooth=True)
    paint_blocks(painter.qpainter, match.blocks, 0, viewport, BlockStyle.OUTLINES)
    if box:
        with painter.clip_to(viewport.rect):
            painter.draw_highlight(viewport.map_box(*box), theme.ACCENT)


def _draw_comparison_counts(painter: FigurePainter, match: TemplateDetectionResult, area: QRectF) -> None:
    bars = (
        ("Selective: reliable blocks of the same class", match.comparison_count, theme.ACCENT),
        ("Full block matching: every block with every block", match.full_comparison_count, theme.FAINT),
    )
    rows = split_equal_rows(painter.label_figure(area, _format_comparison_ratio(match)), len(bars), spacing=0)
    for (name, count, color), row in zip(bars, rows, strict=True):
        _, label_area, bar = split_rows(row, Stretch(), LINE_HEIGHT, BAR_HEIGHT, spacing=2)
        painter.draw_text(label_area, name, theme.MUTED)
        painter.draw_text(label_area, f"{count:,}", alignment=ALIGN_RIGHT, bold=True)
        bar.setWidth(max(MIN_BAR_WIDTH, bar.width() * count / max(match.full_comparison_count, 1)))
        painter.fill_rect(bar, color, corner_radius=3)


def _format_comparison_ratio(match: TemplateDetectionResult) -> str:
    if not match.comparison_count:
        return "Comparisons of feature vectors"
    return f"{match.full_comparison_count / match.comparison_count:.0f} times fewer comparisons"
