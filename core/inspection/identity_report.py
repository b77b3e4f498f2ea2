"""The contribution of each face region to the similarity between a face and its nearest sample."""

from dataclasses import dataclass

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array
from eigenblock.core.matching.explanation import Explanation
from eigenblock.core.results import Face

PLANE_RADIUS_CELLS = 30  # of the (dIx, dIy) plane, from zero to each side
PLANE_SIDE_CELLS = 2 * PLANE_RADIUS_CELLS + 1
PLANE_RANGE = 1.5  # the radius, as a multiple of the last quantizer edge


@dataclass(frozen=True, eq=False)
class IdentityReport:
    """Coordinates are in pixels of the aligned face."""

    face: Face
    explanation: Explanation  # against the nearest sample of the nearest person
    similarity: float | None = None  # of this frame's face and that sample; None without a sample

    @property
    def dominant_region_index(self) -> int:
        """The region with the largest absolute contribution or, without a reference, one near the eyes."""
        contributions = self.explanation.contributions
        return len(self.explanation.regions) // 3 if contributions is None else int(np.abs(contributions).argmax())

    @property
    def plane_cell_size(self) -> float:
        """The range of dIx or dIy that one cell of the difference plane covers."""
        return PLANE_RANGE * self.explanation.quantizer_edges[-1] / PLANE_RADIUS_CELLS

    def find_region_at(self, x: float, y: float) -> int:
        """Return the index of the region with the nearest center, preferring regions that contain (x, y)."""
        corners, sizes = np.hsplit(self.explanation.regions, 2)
        offsets = np.abs(corners + sizes / 2 - (x, y))
        return int(np.lexsort((np.hypot(*offsets.T), (offsets > sizes / 2).any(axis=1)))[0])

    def compute_contribution_map(self) -> Float32Array | None:
        """Return a (height, width) map that sums to the contributions' total, or None without a reference.

        Each region's contribution is distributed evenly over its pixels.
        """
        regions, contributions = self.explanation.regions, self.explanation.contributions
        if contributions is None:
            return None
        contribution_map = np.zeros(self.explanation.probe.aligned_face.shape, np.float32)
        for box, contribution in zip(regions.tolist(), contributions.tolist(), strict=True):
            region = contribution_map[_get_slices(box)]
            region += contribution / max(1, region.size)
        return contribution_map

    def compute_difference_plane(self, region_index: int) -> Int64Array:
        """Return the 2D histogram of a region's (dIx, dIy), indexed [dIy, dIx] (RD-APIDQ, Fig. 2).

        The shape is (PLANE_SIDE_CELLS, PLANE_SIDE_CELLS). The border cells also count all values out of range.
        """
        probe, slices = self.explanation.probe, _get_slices(self.explanation.regions[region_index].tolist())
        cells = np.rint(np.stack([probe.dy[slices], probe.dx[slices]]) / self.plane_cell_size)
        rows, columns = np.clip(cells, -PLANE_RADIUS_CELLS, PLANE_RADIUS_CELLS).astype(int) + PLANE_RADIUS_CELLS
        counts = np.bincount((rows * PLANE_SIDE_CELLS + columns).ravel(), minlength=PLANE_SIDE_CELLS**2)
        return counts.reshape(PLANE_SIDE_CELLS, PLANE_SIDE_CELLS)


def _get_slices(box: list[int]) -> tuple[slice, slice]:
    x, y, width, height = box
    return slice(max(y, 0), y + height), slice(max(x, 0), x + width)
