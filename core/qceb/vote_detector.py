"""The learned multi-scale face detector: pyramid, block features, code words and vote table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from eigenblock.core.common.array_types import UInt8Array, UInt16Array
from eigenblock.core.faces.peak import Peak
from eigenblock.core.numeric.pyramid import Pyramid, build_pyramid
from eigenblock.core.qceb.blocks import BlockFeatures, BlockSettings, compute_block_features, get_level_view
from eigenblock.core.qceb.classification import ClassificationRules
from eigenblock.core.qceb.codebook import Codebook
from eigenblock.core.qceb.detection import DetectionResult, Heatmap, Votes
from eigenblock.core.qceb.eigenblocks import EigenBlocks
from eigenblock.core.qceb.vote_table import BORDER_PADDING, VIEWS, WINDOW_BLOCKS, VoteAccumulator, VoteTable

BLOCK_SETTINGS = BlockSettings(
    size=8, step=4, frequency_count=4, rules=ClassificationRules(min_energy=8.0, min_direction=0.1, mixed_ratio=1.0)
)
WINDOW_SIZE = (WINDOW_BLOCKS + 1) * BLOCK_SETTINGS.step  # pixels
EYE_DISTANCE = 16.0  # pixels, in the window
SCALE_STEP = 2 ** (1 / 3)
_FIRST_WINDOW_CENTER = (WINDOW_SIZE - 1) / 2 - BORDER_PADDING * BLOCK_SETTINGS.step


def build_detection_pyramid(gray: UInt8Array) -> Pyramid:
    """Return a pyramid in which every face with an eye distance of 19 pixels or more fits the window at some level."""
    return build_pyramid(gray, first_scale=0.75, scale_step=SCALE_STEP, min_side=WINDOW_SIZE - 4 * BLOCK_SETTINGS.step)


@dataclass(frozen=True, eq=False)
class VoteDetector:
    eigenblocks: EigenBlocks
    codebook: Codebook
    table: VoteTable
    threshold: float  # log-odds above which a local maximum is a peak

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            eigenblocks = EigenBlocks(arrays["means"], arrays["vectors"])
            class_count, feature_count, _ = eigenblocks.vectors.shape
            codebook = Codebook(float(arrays["contrast"]), feature_count, class_count)
            table = VoteTable(arrays["weights"], float(arrays["unit"]), arrays["priors"])
            return cls(eigenblocks, codebook, table, float(arrays["threshold"]))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            means=self.eigenblocks.means,
            vectors=self.eigenblocks.vectors,
            contrast=self.codebook.contrast_threshold,
            weights=self.table.weights,
            unit=self.table.weight_scale,
            priors=self.table.priors,
            threshold=self.threshold,
        )

    def compute_block_features(self, gray: UInt8Array) -> BlockFeatures:
        """Return the block features of the detection pyramid of `gray`, (height, width)."""
        return compute_block_features(build_detection_pyramid(gray), BLOCK_SETTINGS, self.eigenblocks)

    def detect_faces(self, blocks: BlockFeatures) -> VoteDetectionResult:
        """Accumulate A(m,n) from `blocks` and find its peaks."""
        codes = self.codebook.encode_blocks(blocks)
        return VoteDetectionResult(blocks, codes, self.table.accumulate_votes(codes, blocks.grid), self.threshold)


class VoteDetectionResult(DetectionResult):
    """Each cell of A(m,n) is the maximum log-odds over `VIEWS`."""

    value_range = (-12.0, 8.0)

    def __init__(
        self, blocks: BlockFeatures, codes: UInt16Array, accumulator: VoteAccumulator, threshold: float
    ) -> None:
        self.blocks, self.codes, self.accumulator, self.threshold = blocks, codes, accumulator, threshold
        # Per level, in original pixels: the first window's center, the spacing of the windows, and the eye distance.
        self._level_geometry = [
            (blocks.pyramid.to_original(level, _FIRST_WINDOW_CENTER), BLOCK_SETTINGS.step / scale, EYE_DISTANCE / scale)
            for level, scale in enumerate(blocks.pyramid.scales)
        ]
        self.peaks = tuple(
            self._create_peak(level, row, column, view_index, vote_sum * accumulator.table.weight_scale)
            for level, row, column, view_index, vote_sum in accumulator.find_maxima(threshold).tolist()
        )

    def get_heatmap(self, level: int) -> Heatmap:
        origin, spacing, _ = self._level_geometry[level]
        return Heatmap(self.accumulator.get_level(level).max(axis=2), origin, origin, spacing)

    def get_peak(self, level: int, row: int, column: int) -> Peak:
        scores = self.accumulator.get_level(level)[row, column]
        return self._create_peak(level, row, column, int(scores.argmax()), float(scores.max()))

    def get_contributing_blocks(self, peak: Peak) -> Votes:
        """The view's prior is split evenly among the blocks, so that the weights sum to `peak.score`."""
        table, view_index = (
            self.accumulator.table,
            self.accumulator.get_level(peak.level)[peak.row, peak.column].argmax(),
        )
        padded_codes = np.pad(self.get_level_codes(peak.level), BORDER_PADDING)
        window = padded_codes[peak.row : peak.row + WINDOW_BLOCKS, peak.column : peak.column + WINDOW_BLOCKS]
        ys, xs = np.nonzero(window)
        prior = np.round(table.priors[view_index] / table.weight_scale) / max(1, len(ys))
        weights = (table.weights[window[ys, xs], ys, xs, view_index] + prior) * table.weight_scale
        return Votes(ys + peak.row - BORDER_PADDING, xs + peak.column - BORDER_PADDING, weights.astype(np.float32))

    def get_vote_targets(self, level: int, row: int, column: int) -> Votes:
        table, scores = self.accumulator.table, self.accumulator.get_level(level)
        code = self.get_level_codes(level)[row, column]
        ys, xs = np.nonzero(np.full((WINDOW_BLOCKS, WINDOW_BLOCKS), code))
        rows, columns = row + BORDER_PADDING - ys, column + BORDER_PADDING - xs
        in_bounds = (rows >= 0) & (rows < scores.shape[0]) & (columns >= 0) & (columns < scores.shape[1])
        ys, xs, rows, columns = ys[in_bounds], xs[in_bounds], rows[in_bounds], columns[in_bounds]
        weights = table.weights[code, ys, xs, scores[rows, columns].argmax(axis=1)]
        return Votes(rows, columns, weights * np.float32(table.weight_scale))

    def get_level_codes(self, level: int) -> UInt16Array:
        """Return the code words of one pyramid level, (rows, columns)."""
        return get_level_view(self.codes, self.blocks.grid[level], BLOCK_SETTINGS)

    def _create_peak(self, level: int, row: int, column: int, view_index: int, score: float) -> Peak:
        origin, spacing, eye_distance = self._level_geometry[level]
        x, y = origin + column * spacing, origin + row * spacing
        return Peak(level, row, column, score, x, y, eye_distance, VIEWS[view_index].roll_degrees)
