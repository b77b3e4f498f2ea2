"""The figure of each step of the tour. Sizes are for the smallest sidebar; the panel scales the painter."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from eigenblock.app.inspector.figure_painter import ALIGN_CENTER, ALIGN_RIGHT, FigurePainter
from eigenblock.app.inspector.layout import (
    Stretch,
    center_rect,
    fit_square,
    split_columns,
    split_equal_columns,
    split_equal_rows,
    split_rows,
)
from eigenblock.app.live.tour.overlays import paint_vote_lines
from eigenblock.app.live.tour.state import TourState
from eigenblock.app.rendering import block_tiles, colormaps, theme
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.faces.crop import crop_face
from eigenblock.core.qceb.dct import compute_inverse_dct

FONT_SIZE = 15
LINE_HEIGHT = 26
MAX_HISTOGRAM_COUNT = 5
MAX_CANDIDATE_ROW_HEIGHT = 46
ZOOM_SPAN = 3.4  # eye distances across the figure of the votes
NO_FACE_MESSAGE = "No face is in view."


def draw_block_transform(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    settings, level, (row, column) = state.detection.blocks.settings, state.block_level, state.example_block
    pixels = level.image[row * settings.step :, column * settings.step :][: settings.size, : settings.size]
    coefficients = level.coefficients[:, row, column].reshape(settings.frequency_count, -1).copy()
    coefficients[0, 0] = 0
    images = {
        f"The marked block, {settings.size}x{settings.size}": _mirror_image(pixels, state),
        "Its AC terms B(u,v)": colormaps.apply_diverging_colormap(coefficients),
    }
    _draw_image_pair(painter, area, images)


def draw_class_counts(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    rules = state.detection.blocks.settings.rules
    counts = np.bincount(state.block_level.classes.ravel(), minlength=rules.class_count)
    chart, swatches, caption = split_rows(area, Stretch(), 32, LINE_HEIGHT, spacing=4)
    tiles = block_tiles.create_class_tiles(rules.direction_count, 64)
    bars, swatch_areas = (split_equal_columns(row, rules.class_count, spacing=5) for row in (chart, swatches))
    for class_index, (bar, swatch) in enumerate(zip(bars, swatch_areas, strict=True)):
        bar.setTop(bar.bottom() - max(1, (bar.height() - LINE_HEIGHT) * counts[class_index] / counts.max()))
        painter.fill_rect(bar, block_tiles.get_class_color(class_index, rules.direction_count), 3)
        label = QRectF(bar.left() - 8, bar.top() - LINE_HEIGHT, bar.width() + 16, LINE_HEIGHT)
        painter.draw_text(label, str(counts[class_index]), theme.TEXT, theme.FONT_SIZE, ALIGN_CENTER)
        painter.draw_image(fit_square(swatch), _mirror_image(tiles[class_index], state), smooth=True)
    _draw_caption(painter, caption, f"Blocks in {rules.direction_count} directions, mixed and unreliable")


def draw_eigenblocks(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    blocks = state.detection.blocks
    images = colormaps.normalize_about_gray(
        compute_inverse_dct(blocks.eigenblocks.quantized_vectors, blocks.settings.size)
    )
    class_count, feature_count = images.shape[:2]
    grid, caption = split_rows(area, Stretch(), LINE_HEIGHT, spacing=4)
    side = min(grid.width() / class_count, grid.height() / (feature_count + 1))
    grid = center_rect(grid, side * class_count, side * (feature_count + 1))
    caption.moveTop(grid.bottom() + 4)
    columns = split_equal_columns(grid, class_count, spacing=3)
    tiles = block_tiles.create_class_tiles(blocks.settings.rules.direction_count, 64)
    for class_index, column in enumerate(columns):
        cells = split_equal_rows(column, feature_count + 1, spacing=3)
        for cell, image in zip(cells, [tiles[class_index], *images[class_index]], strict=True):
            painter.draw_image(cell, _mirror_image(image, state), smooth=image.ndim == 3)
    _draw_caption(painter, caption, f"The {feature_count} eigen-blocks of each class")


def draw_face_votes(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    if not (peak := state.peak):
        return _draw_caption(painter, area, "This face has no peak in this frame." if state.face else NO_FACE_MESSAGE)
    frame, (image_area, caption) = state.result.frame, split_rows(area, Stretch(), LINE_HEIGHT, spacing=4)
    (height, width), zoom = frame.gray.shape, image_area.height() / (ZOOM_SPAN * peak.eye_distance)
    offset = QPointF(width - peak.x if state.mirrored else peak.x, peak.y) * zoom
    image_rect = QRectF(0, 0, width * zoom, height * zoom).translated(image_area.center() - offset)
    with painter.clip_to(image_area):
        painter.draw_image(image_rect, _mirror_image(frame.gray, state), smooth=True, opacity=0.75)
        paint_vote_lines(painter.qpainter, state, Viewport(frame.picture.shape[:2], image_rect, state.mirrored))
    weights = state.detection.get_contributing_blocks(peak).weights
    return _draw_caption(painter, caption, f"{np.count_nonzero(weights > 0)} blocks vote for this position")


def draw_heatmap_profile(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    detection, (chart, caption) = state.detection, split_rows(area, Stretch(), LINE_HEIGHT, spacing=4)
    values = detection.compute_combined_heatmap().values.max(axis=0)[:: -1 if state.mirrored else 1]
    minimum, maximum = detection.value_range[0], max(detection.value_range[1], float(values.max()))
    heights = chart.height() * (np.append(values, detection.threshold) - minimum) / (maximum - minimum)
    bars = split_equal_columns(chart, len(values), spacing=0)
    for bar, height in zip(bars, heights, strict=False):
        bar.setTop(bar.bottom() - height)
    for color, is_selected in (
        (theme.FAINT, values <= detection.threshold),
        (theme.WARNING, values > detection.threshold),
    ):
        painter.draw_bars([bars[index] for index in np.flatnonzero(is_selected)], color)
    painter.draw_horizontal_line(chart, chart.bottom() - heights[-1], theme.TEXT, 1.5)
    _draw_caption(painter, caption, f"Each column's maximum; the threshold is {detection.threshold:.2f}")


def draw_aligned_face(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    if not (state.face and state.explanation):
        return _draw_caption(painter, area, "" if state.face else NO_FACE_MESSAGE)
    images = {
        "In the frame": crop_face(state.result.frame.picture, state.face.landmarks).image,
        "Aligned": state.explanation.probe.aligned_face,
    }
    return _draw_image_pair(painter, area, {name: _mirror_image(image, state) for name, image in images.items()}, True)


def draw_histograms(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    if not (explanation := state.explanation):
        return _draw_caption(painter, area, "" if state.face else NO_FACE_MESSAGE)
    body, caption = split_rows(area, Stretch(), LINE_HEIGHT, spacing=4)
    face_area, charts = split_columns(body, Stretch(2), Stretch(3))
    probe, region_count = explanation.probe, len(explanation.regions)
    viewport = painter.draw_fitted_image(face_area, _mirror_image(probe.aligned_face, state), smooth=True)
    viewport = Viewport(viewport.shape, viewport.rect, state.mirrored)
    count = min(MAX_HISTOGRAM_COUNT, region_count)
    indices = ((np.arange(count) + 0.5) * region_count / count).astype(int)  # evenly spaced
    for index, chart, color in zip(indices, split_equal_rows(charts, count, 6), theme.SERIES_COLORS, strict=False):
        with painter.clip_to(viewport.rect):
            painter.draw_outline(
                viewport.map_box(*explanation.regions[index].tolist()).adjusted(1, 1, -1, -1), color, 2
            )
        roots = np.sqrt(probe.histograms[index])  # a few central bins would otherwise hide the rest
        bars = split_equal_columns(chart, len(roots), spacing=0)
        for bar, fraction in zip(bars, (roots / (roots.max() or 1)).tolist(), strict=True):
            bar.setTop(bar.bottom() - fraction * bar.height())
        painter.draw_horizontal_line(chart, chart.bottom())
        painter.draw_bars(bars, color)
    return _draw_caption(painter, caption, f"{count} of {region_count} regions, {probe.histograms.shape[1]} bins each")


def draw_candidates(painter: FigurePainter, state: TourState, area: QRectF) -> None:
    if not (face := state.face):
        return _draw_caption(painter, area, NO_FACE_MESSAGE)
    decision = face.decision
    if not (candidates := decision.candidates):
        return _draw_caption(painter, area, "Nobody is enrolled.")
    area = center_rect(area, area.width(), min(area.height(), MAX_CANDIDATE_ROW_HEIGHT * (len(candidates) + 2)))
    chart, caption, explanation = split_rows(area, Stretch(), LINE_HEIGHT, 2.4 * LINE_HEIGHT, spacing=2)
    names, bars, scores = split_columns(chart, 120, Stretch(), 48, spacing=6)
    minimum = min(0, decision.threshold, candidates[-1].score)
    scale = bars.width() / max(1.1 * (max(decision.threshold, candidates[0].score) - minimum), 1e-6)
    rows = (split_equal_rows(column, len(candidates), spacing=6) for column in (names, bars, scores))
    for candidate, name, bar, score in zip(candidates, *rows, strict=True):
        is_match = candidate is decision.person
        painter.draw_text(name, candidate.name, theme.ACCENT if is_match else theme.TEXT, FONT_SIZE, bold=is_match)
        bar.setWidth(max(2, (candidate.score - minimum) * scale))
        painter.fill_rect(bar, theme.ACCENT if is_match else theme.FAINT, 3)
        painter.draw_text(score, f"{candidate.score:.2f}", theme.TEXT, FONT_SIZE, ALIGN_RIGHT)
    painter.draw_vertical_line(chart, x := bars.left() + (decision.threshold - minimum) * scale, theme.TEXT, 1.5)
    _draw_caption(painter, caption.translated(x - caption.center().x(), 0), "Threshold")
    return painter.draw_paragraph(explanation, face.reason_sentence, theme.TEXT, FONT_SIZE)


def _draw_image_pair(painter: FigurePainter, area: QRectF, images: dict[str, UInt8Array], smooth: bool = False) -> None:
    area = center_rect(area, area.width(), min(area.height(), area.width() / 2 + LINE_HEIGHT))
    for (name, image), column in zip(images.items(), split_equal_columns(area, len(images)), strict=True):
        image_area, caption = split_rows(column, Stretch(), LINE_HEIGHT, spacing=4)
        painter.draw_fitted_image(image_area, image, smooth)
        _draw_caption(painter, caption, name)


def _draw_caption(painter: FigurePainter, area: QRectF, text: str) -> None:
    painter.draw_text(area, text, theme.MUTED, FONT_SIZE, ALIGN_CENTER)


def _mirror_image(image: UInt8Array, state: TourState) -> UInt8Array:
    """Return `image` as oriented in the view."""
    return image[:, ::-1] if state.mirrored else image
