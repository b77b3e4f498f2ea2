"""The view model of the panels: an inspection, the user's selection, and lazily computed derived values."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from eigenblock.core.common.array_types import Int64Array
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.landmark_model import load_landmark_model
from eigenblock.core.faces.peak import Peak
from eigenblock.core.inspection.block_report import BlockReport
from eigenblock.core.inspection.inspector import Inspection
from eigenblock.core.qceb.blocks import BlockFeatures, BlockLevel
from eigenblock.core.qceb.detection import DetectionResult, Heatmap, Votes
from eigenblock.core.results import Face

type Cell = tuple[int, int]  # row and column

MAX_DISPLAYED_PEAKS = 40  # a large photo has hundreds, and their markers would hide the heatmap
# A peak lies on a face within these limits, relative to the face's eye distance.
MAX_PEAK_OFFSET = 0.5
MAX_PEAK_SCALE_RATIO = 1.5


@dataclass(frozen=True)
class Selection:
    """What the user has clicked. The scene substitutes a default for None or for an index out of range."""

    level: int | None = None
    block: Cell | None = None  # in the block grid of `level`
    peak: Cell | None = None  # in A(m,n) of `level`
    isolated_class: int | None = None
    combine_levels: bool = True  # display A(m,n) over all levels
    eigenblock: tuple[int, int] = (1, 2)  # class index and feature index
    region_index: int | None = None

    def with_level(self, level: int) -> Self:
        """Return a copy that selects `level`, without the block and the peak, which belong to one level."""
        return replace(self, level=level, block=None, peak=None)

    def with_peak(self, peak: Peak) -> Self:
        return replace(self.with_level(peak.level), peak=(peak.row, peak.column))


@dataclass(frozen=True, eq=False)
class Scene:
    """Coordinates and distances are in pixels of `Frame.gray`."""

    inspection: Inspection
    selection: Selection = field(default_factory=Selection)

    @property
    def detection(self) -> DetectionResult:
        return self.inspection.detection

    @property
    def blocks(self) -> BlockFeatures:
        return self.detection.blocks

    @cached_property
    def level(self) -> int:
        """The selected pyramid level, or else that of the widest face."""
        level = self.selection.level
        return self._primary_peak.level if level is None else min(level, len(self.blocks.pyramid) - 1)

    @cached_property
    def block_level(self) -> BlockLevel:
        return self.blocks.get_level(self.level)

    @cached_property
    def class_counts(self) -> Int64Array:
        """The level's number of blocks per class, (class_count,)."""
        return np.bincount(self.block_level.classes.ravel(), minlength=self.blocks.settings.rules.class_count)

    @cached_property
    def block(self) -> Cell:
        """The selected block, or else the one that contributes most to the level's maximum."""
        if self.selection.block and _is_in_bounds(self.selection.block, self.block_level.classes):
            return self.selection.block
        votes = self.detection.get_contributing_blocks(self.find_maximum(self.level))
        if not len(votes.weights):
            return 0, 0
        index = votes.weights.argmax()
        return int(votes.rows[index]), int(votes.columns[index])

    @cached_property
    def block_report(self) -> BlockReport:
        return BlockReport.from_blocks(self.blocks, self.level, *self.block)

    @cached_property
    def vote_targets(self) -> Votes:
        """The cells of A(m,n) that `block` votes for."""
        return self.detection.get_vote_targets(self.level, *self.block)

    @cached_property
    def level_heatmaps(self) -> list[Heatmap]:
        return [self.detection.get_heatmap(level) for level in range(len(self.blocks.pyramid))]

    @cached_property
    def heatmap(self) -> Heatmap:
        """The displayed A(m,n): of all levels combined, or of `level`."""
        if self.selection.combine_levels:
            return self.detection.compute_combined_heatmap()
        return self.level_heatmaps[self.level]

    @cached_property
    def peak(self) -> Peak:
        """The selected peak, or else the default one of `heatmap`."""
        if self.selection.peak and _is_in_bounds(self.selection.peak, self.level_heatmaps[self.level].values):
            return self._get_peak(self.level, *self.selection.peak)
        return self._primary_peak if self.selection.combine_levels else self.find_maximum(self.level)

    @cached_property
    def contributing_blocks(self) -> Votes:
        """The blocks that voted for or against `peak`."""
        return self.detection.get_contributing_blocks(self.peak)

    @cached_property
    def displayed_peaks(self) -> dict[Peak, Face | None]:
        """The highest peaks of `heatmap` and all accepted ones, by descending score, with the face that each is on."""
        peaks = [peak for peak in self.detection.peaks if self.selection.combine_levels or peak.level == self.level]
        accepted_peaks = {face.peak for face in self.inspection.result.faces}
        return {
            peak: self.find_face_at(peak)
            for rank, peak in enumerate(peaks)
            if rank < MAX_DISPLAYED_PEAKS or peak in accepted_peaks
        }

    def find_maximum(self, level: int) -> Peak:
        """Return the highest cell of the A(m,n) of `level`."""
        values = self.detection.get_heatmap(level).values
        return self._get_peak(level, *divmod(int(values.argmax()), values.shape[1]))

    def get_heatmap_value(self, x: float, y: float) -> float | None:
        """Return the value of `heatmap` at (x, y), or None outside it."""
        cell = _get_heatmap_cell(self.heatmap, x, y)
        return float(self.heatmap.values[cell]) if _is_in_bounds(cell, self.heatmap.values) else None

    def find_peak_near(self, x: float, y: float, radius: float) -> Peak | None:
        """Return the highest displayed peak within `radius` of (x, y), or else the highest cell within it."""
        if nearby := [peak for peak in self.displayed_peaks if math.hypot(peak.x - x, peak.y - y) <= radius]:
            return max(nearby, key=lambda peak: peak.score)
        levels = range(len(self.level_heatmaps)) if self.selection.combine_levels else [self.level]
        candidates = [peak for level in levels for peak in self._list_cells_near(level, x, y, radius)]
        return max(candidates, key=lambda peak: peak.score, default=None)

    def find_block_at(self, x: float, y: float) -> Cell:
        """Return the block of `level` whose center is nearest to (x, y)."""
        settings, (row_count, column_count) = self.blocks.settings, self.block_level.classes.shape
        row, column = (
            round(((coordinate + 0.5) * self.block_level.scale - settings.size / 2) / settings.step)
            for coordinate in (y, x)
        )
        return min(max(row, 0), row_count - 1), min(max(column, 0), column_count - 1)

    def find_face_at(self, peak: Peak) -> Face | None:
        """Return the face at approximately the position and scale of `peak`."""
        for face, transform in zip(self.inspection.result.faces, self._face_transforms, strict=True):
            offset = abs(transform.center - complex(peak.x, peak.y)) / transform.eye_distance
            has_same_scale = (
                1 / MAX_PEAK_SCALE_RATIO < peak.eye_distance / transform.eye_distance < MAX_PEAK_SCALE_RATIO
            )
            if face.peak == peak or (offset < MAX_PEAK_OFFSET and has_same_scale):
                return face
        return None

    def explain_peak(self, peak: Peak) -> str:
        """Return one sentence on why `peak` was accepted or not. Runs the landmark model if it is on no face."""
        if face := self.find_face_at(peak):
            if face.peak == peak:
                return "Accepted: the landmarks found a face here."
            return "On a face that another peak found." if face.peak else "On a face that is tracked between frames."
        is_candidate = peak in self.detection.peaks
        transform = SimilarityTransform.from_center(peak.x, peak.y, peak.eye_distance)
        if is_candidate and any(face_transform.overlaps(transform) for face_transform in self._face_transforms):
            return "Suppressed: too close to a face that was found."
        is_face = load_landmark_model().fit_peak(self.inspection.result.frame.gray, peak) is not None
        if is_candidate:
            return "A face, but not accepted on this frame." if is_face else "Rejected: the landmarks see no face here."
        reason = "Below the threshold" if peak.score <= self.detection.threshold else "Outranked by other peaks"
        return f"{reason}, {'though the landmarks see a face' if is_face else 'and the landmarks see no face'}."

    def _list_cells_near(self, level: int, x: float, y: float, radius: float) -> list[Peak]:
        heatmap = self.level_heatmaps[level]
        top, left = _get_heatmap_cell(heatmap, x - radius, y - radius)
        bottom, right = _get_heatmap_cell(heatmap, x + radius, y + radius)
        cells = product(range(top, bottom + 1), range(left, right + 1))
        return [self.detection.get_peak(level, *cell) for cell in cells if _is_in_bounds(cell, heatmap.values)]

    def _get_peak(self, level: int, row: int, column: int) -> Peak:
        """Prefer the detector's own peak at that cell, which compares equal to `Face.peak`."""
        matches = (peak for peak in self.detection.peaks if (peak.level, peak.row, peak.column) == (level, row, column))
        return next(matches, None) or self.detection.get_peak(level, row, column)

    @cached_property
    def _face_transforms(self) -> list[SimilarityTransform]:
        result = self.inspection.result
        return [SimilarityTransform.from_eyes(face.landmarks / np.float32(result.frame.scale)) for face in result.faces]

    @cached_property
    def _primary_peak(self) -> Peak:
        """The peak of the widest face, or else the highest peak."""
        faces = self.inspection.result.faces
        if faces and faces[0].peak:
            return faces[0].peak
        peaks = self.detection.peaks or [self.find_maximum(level) for level in range(len(self.blocks.pyramid))]
        peak_on_face = next((peak for peak in peaks if faces and self.find_face_at(peak) is faces[0]), None)
        return peak_on_face or max(peaks, key=lambda peak: peak.score)


def _get_heatmap_cell(heatmap: Heatmap, x: float, y: float) -> Cell:
    return round((y - heatmap.y) / heatmap.spacing), round((x - heatmap.x) / heatmap.spacing)


def _is_in_bounds(cell: Cell, grid: np.ndarray) -> bool:
    return 0 <= cell[0] < grid.shape[0] and 0 <= cell[1] < grid.shape[1]
