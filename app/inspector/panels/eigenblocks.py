"""The Eigen-blocks panel: the eigen-blocks of every class, and the selected one before and after quantization."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from eigenblock.app.inspector.figure_painter import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, FigurePainter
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
from eigenblock.app.inspector.panels.panel import Panel
from eigenblock.app.rendering import colormaps, theme
from eigenblock.app.rendering.block_tiles import create_class_tiles
from eigenblock.core.inspection.block_report import format_class_name
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.qceb.dct import compute_inverse_dct

DETAIL_WIDTH = 244
COMPARISON_HEIGHT = HEADING_HEIGHT + 2 * CAPTION_HEIGHT + DETAIL_WIDTH
MIN_COMPACT_GRID_WIDTH = 180  # a narrower compact panel omits the comparison
MIN_TABLE_ROW_HEIGHT = 16
CLASS_TILE_SIZE = 64
CELL_FILL_FRACTION = 0.9
MAX_CELL_ASPECT_RATIO = 1.4
MIN_CELL_WIDTH = 20  # for the column numbers


class EigenblocksPanel(Panel):
    title = "Eigen-blocks"
    paper_reference = "QCEB, section 4, Figs. 3 and 4"

    def set_scene(self, scene: Scene | None) -> None:
        """Skip the repaint if only the frame has changed, since the eigen-blocks do not depend on it."""
        previous, self.scene = self.scene, scene
        if not (
            previous
            and scene
            and previous.blocks.eigenblocks is scene.blocks.eigenblocks
            and previous.selection == scene.selection  # the click targets hold the selection
        ):
            self.update()

    def draw_full(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        hint_area, body = split_rows(area, CAPTION_HEIGHT, Stretch(), spacing=theme.GAP)
        grid_area, detail_area = split_columns(body, Stretch(), DETAIL_WIDTH)
        comparison_area, table_area = split_rows(detail_area, COMPARISON_HEIGHT, Stretch(), spacing=theme.GAP)
        painter.draw_caption(hint_area, "Each row is a class, with its eigen-blocks as pixels. Click one.")
        self._draw_grid(painter, scene, grid_area)
        _draw_comparison(painter, scene, comparison_area)
        _draw_weight_table(painter, scene, table_area)

    def draw_compact(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        grid_area, comparison_area = split_columns(area, Stretch(), DETAIL_WIDTH)
        if grid_area.width() < MIN_COMPACT_GRID_WIDTH:
            self._draw_grid(painter, scene, area)
        else:
            self._draw_grid(painter, scene, grid_area)
            comparison_area.setHeight(min(area.height(), COMPARISON_HEIGHT))
            _draw_comparison(painter, scene, comparison_area)

    def _draw_grid(self, painter: FigurePainter, scene: Scene, area: QRectF) -> None:
        """Draw one row per class: its tile, then its eigen-blocks."""
        eigenblocks, settings, selected_index = (
            scene.blocks.eigenblocks,
            scene.blocks.settings,
            _get_selected_index(scene),
        )
        class_count, feature_count, _ = eigenblocks.vectors.shape
        header, body = split_rows(area, HEADING_HEIGHT, Stretch(), spacing=0)
        max_width, max_height = body.width() / (feature_count + 1), body.height() / class_count
        cell_width = min(max_width, max(MAX_CELL_ASPECT_RATIO * max_height, MIN_CELL_WIDTH))
        cell_height = min(max_height, MAX_CELL_ASPECT_RATIO * cell_width)
        column_widths, side = [cell_width] * (feature_count + 1), CELL_FILL_FRACTION * min(cell_width, cell_height)
        for number, cell in enumerate(split_columns(header, *column_widths, spacing=0)[1:], 1):
            painter.draw_caption(cell, str(number), ALIGN_CENTER)
        images = colormaps.normalize_about_gray(compute_inverse_dct(eigenblocks.quantized_vectors, settings.size))
        tiles = create_class_tiles(settings.rules.direction_count, CLASS_TILE_SIZE)
        for class_index, row in enumerate(split_rows(body, *[cell_height] * class_count, spacing=0)):
            tile_area, *cells = (
                center_rect(cell, side, side) for cell in split_columns(row, *column_widths, spacing=0)
            )
            painter.draw_image(tile_area, tiles[class_index], smooth=True)
            for feature_index, cell in enumerate(cells):
                index = class_index, feature_index
                painter.draw_image(cell, images[index])
                create_selection = partial(replace, scene.selection, eigenblock=index)
                self.add_selection_target(f"eigenblock {class_index} {feature_index}", cell, create_selection)
                if index == selected_index:
                    painter.draw_outline(cell.adjusted(-1, -1, 1, 1), theme.ACCENT, 2.5)


def _draw_comparison(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    """Draw the selected eigen-block as pixels and as DCT weights, before and after quantization."""
    eigenblocks, settings, index = scene.blocks.eigenblocks, scene.blocks.settings, _get_selected_index(scene)
    area = painter.label_figure(area, f"Number {index[1] + 1} of class {format_class_name(index[0], settings.rules)}")
    vectors = {"From PCA": eigenblocks.vectors[index], "Quantized": eigenblocks.quantized_vectors[index]}
    for (name, vector), column in zip(vectors.items(), split_equal_columns(area, len(vectors)), strict=True):
        name_area, images_area, count_area = split_rows(column, CAPTION_HEIGHT, Stretch(), CAPTION_HEIGHT, spacing=0)
        pixels_area, weights_area = map(fit_square, split_equal_rows(images_area, 2, spacing=theme.GAP))
        weights = vector.reshape(settings.frequency_count, settings.frequency_count)
        painter.draw_caption(name_area, name, ALIGN_CENTER)
        painter.draw_image(pixels_area, colormaps.normalize_about_gray(compute_inverse_dct(vector, settings.size)))
        painter.draw_image(weights_area, colormaps.apply_diverging_colormap(weights))
        painter.draw_caption(count_area, f"{np.count_nonzero(np.abs(vector) > 1e-6)} DCT weights", ALIGN_CENTER)


def _draw_weight_table(painter: FigurePainter, scene: Scene, area: QRectF) -> None:
    """List the DCT weights that are nonzero after quantization, by descending magnitude."""
    eigenblocks, index = scene.blocks.eigenblocks, _get_selected_index(scene)
    exact, quantized = eigenblocks.vectors[index], eigenblocks.quantized_vectors[index]
    positions = np.flatnonzero(quantized)
    table = [("Position", "From PCA", "Quantized")]
    max_row_count = int(area.height() // MIN_TABLE_ROW_HEIGHT) - 1
    for position in positions[np.argsort(-np.abs(exact[positions]))][:max_row_count].tolist():
        v, u = divmod(position, scene.blocks.settings.frequency_count)
        table.append((f"({u}, {v})", f"{exact[position]:+.3f}", f"{quantized[position]:+.1f}"))
    area.setHeight(min(area.height(), LINE_HEIGHT * len(table)))
    alignments = ALIGN_LEFT, ALIGN_RIGHT, ALIGN_RIGHT
    for row_index, row in enumerate(split_equal_rows(area, len(table), spacing=0)):
        cells = split_equal_columns(row, len(alignments), spacing=0)
        for cell, text, alignment in zip(cells, table[row_index], alignments, strict=True):
            painter.draw_caption(cell, text, alignment, theme.TEXT if row_index else theme.MUTED)


def _get_selected_index(scene: Scene) -> tuple[int, int]:
    """Return the selected class index and feature index, clamped to the current eigen-blocks."""
    class_count, feature_count, _ = scene.blocks.eigenblocks.vectors.shape
    class_index, feature_index = scene.selection.eigenblock
    return min(class_index, class_count - 1), min(feature_index, feature_count - 1)
