"""The result interface of both detectors: the accumulation maps A(m,n) of one image, and their peaks.

Coordinates are in pixels of the analyzed image, `Frame.gray`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array
from eigenblock.core.faces.peak import Peak
from eigenblock.core.qceb.blocks import BlockFeatures

COMBINED_SPACING = 4  # pixels between the cells of the combined heatmap


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`values[row, column]` is the score of a face centered at `(x, y) + (column, row) * spacing`."""

    values: Float32Array
    x: float
    y: float
    spacing: float


@dataclass(frozen=True, eq=False)
class Votes:
    """Sparse vote weights on a grid, each array (votes,). A negative weight is evidence against a face."""

    rows: Int64Array
    columns: Int64Array
    weights: Float32Array


class DetectionResult(ABC):
    blocks: BlockFeatures
    peaks: tuple[Peak, ...]  # above `threshold`, by descending score; includes those that the landmark model rejects
    threshold: float
    value_range: tuple[float, float]  # of A(m,n), for a fixed color scale

    @abstractmethod
    def get_heatmap(self, level: int) -> Heatmap:
        """Return A(m,n) of one pyramid level."""

    @abstractmethod
    def get_peak(self, level: int, row: int, column: int) -> Peak:
        """Return any cell of A(m,n) as a peak, regardless of `threshold`."""

    @abstractmethod
    def get_contributing_blocks(self, peak: Peak) -> Votes:
        """Return the blocks of `peak.level` whose votes sum to `peak.score`."""

    @abstractmethod
    def get_vote_targets(self, level: int, row: int, column: int) -> Votes:
        """Return the cells of the level's A(m,n) that block (`row`, `column`) votes for."""

    def compute_combined_heatmap(self) -> Heatmap:
        """Return the maximum of A(m,n) over all levels, resampled to one grid that covers the image."""
        height, width = (-(-side // COMBINED_SPACING) for side in self.blocks.pyramid.shape)
        origin, minimum = (COMBINED_SPACING - 1) / 2, self.value_range[0]
        values = np.full((height, width), minimum, np.float32)
        for level in range(len(self.blocks.pyramid)):
            heatmap = self.get_heatmap(level)
            spacing = heatmap.spacing
            matrix = np.array([[spacing, 0, heatmap.x - origin], [0, spacing, heatmap.y - origin]]) / COMBINED_SPACING
            # Dilate a map that is finer than the grid, or a peak one cell wide could fall between the samples.
            kernel_size = math.ceil(COMBINED_SPACING / spacing)
            dilated = cv2.dilate(heatmap.values, np.ones((kernel_size, kernel_size), np.uint8))
            layer = cv2.warpAffine(dilated, matrix, (width, height), flags=cv2.INTER_NEAREST, borderValue=(minimum,))
            np.maximum(values, layer, out=values)
        return Heatmap(values, origin, origin, COMBINED_SPACING)
