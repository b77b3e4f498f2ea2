"""Section 5: selective matching of a template's overlapped blocks into the accumulation map A(m,n)."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.faces.peak import Peak
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.pyramid import build_single_level_pyramid
from eigenblock.core.qceb.blocks import BlockFeatures, BlockLevel, BlockSettings, compute_block_features
from eigenblock.core.qceb.detection import DetectionResult, Heatmap, Votes
from eigenblock.core.qceb.eigenblocks import EigenBlocks


@dataclass(frozen=True, eq=False)
class Template:
    """An image's reliable blocks at half-block steps, sorted by class."""

    image: UInt8Array
    center: tuple[float, float]  # the x and y in `image` that a peak reports
    eye_distance: float  # pixels
    shape: tuple[int, int]  # rows and columns of blocks, including unreliable ones
    class_offsets: Int64Array  # the blocks of class k are `class_offsets[k] : class_offsets[k + 1]`
    rows: Int64Array  # (blocks,)
    columns: Int64Array  # (blocks,)
    features: Float32Array  # (blocks, features)

    @classmethod
    def from_image(
        cls,
        image: UInt8Array,
        settings: BlockSettings,
        eigenblocks: EigenBlocks,
        center: tuple[float, float] | None = None,
        eye_distance: float | None = None,
    ) -> Self:
        """Analyze a gray `image` of at least one block. The defaults assume a centered face as wide as the image."""
        height, width = image.shape
        overlapped = replace(settings, step=settings.size // 2)
        level = compute_block_features(build_single_level_pyramid(image), overlapped, eigenblocks).get_level(0)
        center = center or ((width - 1) / 2, (height - 1) / 2)
        sorted_blocks = sort_blocks_by_class(level, settings.rules.unreliable_class)
        return cls(image, center, eye_distance or width / 2.2, *sorted_blocks)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def gain(self) -> float:
        """K0. A quarter of the overlapped blocks align with the image's at a time, so an exact copy scores about 1."""
        return 4 / max(len(self), 4)


def sort_blocks_by_class(
    level: BlockLevel, class_count: int
) -> tuple[tuple[int, int], Int64Array, Int64Array, Int64Array, Float32Array]:
    """Return the last five fields of a `Template`, for the blocks of `level` with a class below `class_count`."""
    rows, columns = np.nonzero(level.classes < class_count)
    order = np.argsort(level.classes[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    class_offsets = np.searchsorted(level.classes[rows, columns], np.arange(class_count + 1))
    shape = level.classes.shape[0], level.classes.shape[1]
    return shape, class_offsets, rows, columns, np.ascontiguousarray(level.features[:, rows, columns].T)


def accumulate_matches(
    classes: UInt8Array, features: Float32Array, template: Template, sigma: float
) -> tuple[Float32Array, int]:
    """Return A(m,n) and the number of block pairs compared.

    `classes`, (rows, columns), and `features`, (features, rows, columns), describe non-overlapping blocks.
    A[0, 0] aligns the template's last block with the image's first; adjacent cells are half a block apart.
    """
    features_by_block = np.ascontiguousarray(features.transpose(1, 2, 0))
    template_blocks = template.class_offsets, template.rows, template.columns, template.features
    decay, gain = np.float32(1 / sigma**2), np.float32(template.gain)
    return _accumulate_matches(
        np.ascontiguousarray(classes), features_by_block, template_blocks, template.shape, decay, gain
    )


class TemplateDetectionResult(DetectionResult):
    """The result of matching one template against every level of a pyramid."""

    def __init__(
        self, blocks: BlockFeatures, template: Template, sigma: float, threshold: float, max_peaks: int
    ) -> None:
        self.blocks, self.template, self.sigma, self.threshold = blocks, template, sigma, threshold
        self.value_range = 0.0, 1.75 * threshold
        self._levels = [blocks.get_level(index) for index in range(len(blocks.pyramid))]
        results = [accumulate_matches(level.classes, level.features, template, sigma) for level in self._levels]
        self._maps = [values for values, _ in results]
        self.comparison_count = sum(count for _, count in results)
        self.peaks = self._find_peaks(max_peaks)

    @property
    def full_comparison_count(self) -> int:
        """The comparisons of full block matching: every image block with every template block."""
        return sum(level.classes.size for level in self._levels) * math.prod(self.template.shape)

    @property
    def matchness(self) -> float:
        """Eq. (20), comparable between templates: the vote sum over the square root of the reliable-block count."""
        maximum = max((float(values.max()) for values in self._maps), default=0.0)
        return maximum / self.template.gain / math.sqrt(max(len(self.template), 1))

    def get_translation(self, peak: Peak) -> tuple[int, int]:
        """Eq. (21): return x and y of the template's top left corner, in pixels of `peak.level`."""
        return self._get_cell_translation(peak.row, peak.column)

    def get_heatmap(self, level: int) -> Heatmap:
        origin = self.get_peak(level, 0, 0)
        return Heatmap(self._maps[level], origin.x, origin.y, self.blocks.settings.size / 2 / self._levels[level].scale)

    def get_peak(self, level: int, row: int, column: int) -> Peak:
        (left, top), (center_x, center_y) = self._get_cell_translation(row, column), self.template.center
        x = self.blocks.pyramid.to_original(level, left + center_x)
        y = self.blocks.pyramid.to_original(level, top + center_y)
        eye_distance = self.template.eye_distance / self._levels[level].scale
        return Peak(level, row, column, float(self._maps[level][row, column]), x, y, eye_distance)

    def get_contributing_blocks(self, peak: Peak) -> Votes:
        template, classes = self.template, self._levels[peak.level].classes
        rows, row_parity = np.divmod(peak.row - template.shape[0] + 1 + template.rows, 2)
        columns, column_parity = np.divmod(peak.column - template.shape[1] + 1 + template.columns, 2)
        in_bounds = (rows >= 0) & (rows < classes.shape[0]) & (columns >= 0) & (columns < classes.shape[1])
        indices = np.flatnonzero(in_bounds & (row_parity == 0) & (column_parity == 0))
        template_classes = np.searchsorted(template.class_offsets, indices, side="right") - 1
        indices = indices[classes[rows[indices], columns[indices]] == template_classes]
        rows, columns = rows[indices], columns[indices]
        return Votes(rows, columns, self._compute_vote_weights(peak.level, rows, columns, indices))

    def get_vote_targets(self, level: int, row: int, column: int) -> Votes:
        template, block_class = self.template, int(self._levels[level].classes[row, column])
        is_reliable = block_class < len(template.class_offsets) - 1
        indices = np.arange(*template.class_offsets[block_class : block_class + 2]) if is_reliable else np.arange(0)
        rows = 2 * row + template.shape[0] - 1 - template.rows[indices]
        columns = 2 * column + template.shape[1] - 1 - template.columns[indices]
        return Votes(rows, columns, self._compute_vote_weights(level, np.array([row]), np.array([column]), indices))

    def _get_cell_translation(self, row: int, column: int) -> tuple[int, int]:
        half_block, (row_count, column_count) = self.blocks.settings.size // 2, self.template.shape
        return (column - column_count + 1) * half_block, (row - row_count + 1) * half_block

    def _compute_vote_weights(
        self, level: int, rows: Int64Array, columns: Int64Array, template_indices: Int64Array
    ) -> Float32Array:
        """Return the paper's MD between the level's blocks and the template's blocks at `template_indices`."""
        differences = self._levels[level].features[:, rows, columns].T - self.template.features[template_indices]
        return (self.template.gain * np.exp(-np.square(differences).sum(axis=1) / self.sigma**2)).astype(np.float32)

    def _find_peaks(self, max_peaks: int) -> tuple[Peak, ...]:
        maxima = [
            (float(values[row, column]), level, row, column)
            for level, values in enumerate(self._maps)
            for row, column in _find_local_maxima(values, np.float32(self.threshold))
        ]
        peaks: list[Peak] = []
        for _, level, row, column in sorted(maxima, reverse=True):
            peak = self.get_peak(level, row, column)
            if not any(_is_duplicate(peak, stronger_peak) for stronger_peak in peaks):
                peaks.append(peak)
                if len(peaks) == max_peaks:
                    break
        return tuple(peaks)


def _is_duplicate(peak: Peak, other: Peak) -> bool:
    """The suppression radius is small because one template often scores a face's surroundings above the face."""
    distance = math.hypot(peak.x - other.x, peak.y - other.y)
    return abs(peak.level - other.level) <= 1 and distance < 0.3 * other.eye_distance


@jit_compile
def _accumulate_matches(
    classes: UInt8Array,
    features: Float32Array,
    template_blocks: tuple[Int64Array, Int64Array, Int64Array, Float32Array],
    template_shape: tuple[int, int],
    decay: np.float32,
    gain: np.float32,
) -> tuple[Float32Array, int]:
    class_offsets, template_rows, template_columns, template_features = template_blocks
    map_shape = 2 * classes.shape[0] + template_shape[0] - 2, 2 * classes.shape[1] + template_shape[1] - 2
    values = np.zeros(map_shape, np.float32)
    comparison_count = 0
    for row in range(classes.shape[0]):
        for column in range(classes.shape[1]):
            block_class = classes[row, column]
            if block_class >= len(class_offsets) - 1:
                continue
            comparison_count += class_offsets[block_class + 1] - class_offsets[block_class]
            for index in range(class_offsets[block_class], class_offsets[block_class + 1]):
                squared_distance = np.float32(0)
                for i in range(features.shape[2]):
                    squared_distance += (features[row, column, i] - template_features[index, i]) ** 2
                target_row = 2 * row + template_shape[0] - 1 - template_rows[index]
                target_column = 2 * column + template_shape[1] - 1 - template_columns[index]
                values[target_row, target_column] += gain * np.exp(-squared_distance * decay)
    return values, comparison_count


@jit_compile
def _find_local_maxima(values: Float32Array, threshold: np.float32) -> list[tuple[int, int]]:
    """Return the row and column of each cell above `threshold` that none of its eight neighbors exceeds."""
    maxima = []
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > threshold and value >= values[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max():
                maxima.append((row, column))
    return maxima
