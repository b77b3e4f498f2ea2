"""Box layout for painted figures: splits a rectangle into rows or columns, as QBoxLayout does for widgets."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF

SPACING = 12
HEADING_HEIGHT = 24
LINE_HEIGHT = 22
CAPTION_HEIGHT = 20


@dataclass(frozen=True)
class Stretch:
    """A size that takes a part of the remaining space, in proportion to `factor`."""

    factor: float = 1


def split_rows(area: QRectF, *heights: float | Stretch, spacing: float = SPACING) -> list[QRectF]:
    """Return one rectangle per height, from the top of `area` down."""
    spans = _compute_spans(area.top(), area.height(), heights, spacing)
    return [QRectF(area.left(), top, area.width(), height) for top, height in spans]


def split_columns(area: QRectF, *widths: float | Stretch, spacing: float = SPACING) -> list[QRectF]:
    """Return one rectangle per width, from the left of `area`."""
    spans = _compute_spans(area.left(), area.width(), widths, spacing)
    return [QRectF(left, area.top(), width, area.height()) for left, width in spans]


def split_equal_rows(area: QRectF, count: int, spacing: float = SPACING) -> list[QRectF]:
    return split_rows(area, *[Stretch()] * count, spacing=spacing)


def split_equal_columns(area: QRectF, count: int, spacing: float = SPACING) -> list[QRectF]:
    return split_columns(area, *[Stretch()] * count, spacing=spacing)


def center_rect(area: QRectF, width: float, height: float) -> QRectF:
    """Return a rectangle of `width` by `height` with the same center as `area`."""
    rect = QRectF(0, 0, width, height)
    rect.moveCenter(area.center())
    return rect


def fit_square(area: QRectF) -> QRectF:
    """Return the largest square that is centered in `area`."""
    side = min(area.width(), area.height())
    return center_rect(area, side, side)


def _compute_spans(
    start: float, length: float, sizes: Sequence[float | Stretch], spacing: float
) -> list[tuple[float, float]]:
    fixed_length = sum(size for size in sizes if not isinstance(size, Stretch)) + spacing * (len(sizes) - 1)
    total_factor = sum(size.factor for size in sizes if isinstance(size, Stretch))
    spans = []
    for size in sizes:
        span_length = (length - fixed_length) * size.factor / total_factor if isinstance(size, Stretch) else size
        spans.append((start, span_length))
        start += span_length + spacing
    return spans
