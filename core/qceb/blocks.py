"""Sections 2 to 4 combined: the DCT, class and local feature vector of every block, as input to both detectors."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array
from eigenblock.core.numeric.pyramid import Pyramid
from eigenblock.core.qceb.classification import ClassificationRules, classify_blocks
from eigenblock.core.qceb.dct import compute_ac_energy, compute_block_dct
from eigenblock.core.qceb.eigenblocks import EigenBlocks


@dataclass(frozen=True)
class BlockSettings:
    size: int = 8  # pixels per side; a multiple of 4
    step: int = 8  # pixels between adjacent blocks
    frequency_count: int = 8  # lowest DCT frequencies retained per axis
    rules: ClassificationRules = field(default_factory=ClassificationRules)


@dataclass(frozen=True, eq=False)
class BlockLevel:
    """Array views of one pyramid level. The top left corner of block (row, column) is at (column, row) * step."""

    image: UInt8Array
    scale: float  # level pixels per pixel of the analyzed image
    coefficients: Float32Array  # (frequency_count ** 2, rows, columns), unnormalized; B(u,v) at v * frequency_count + u
    energy: Float32Array  # (rows, columns)
    classes: UInt8Array  # (rows, columns)
    features: Float32Array  # (features, rows, columns)


@dataclass(frozen=True, eq=False)
class BlockFeatures:
    """The arrays of `BlockLevel` for all levels, concatenated: their last axis indexes the cells of `grid`."""

    pyramid: Pyramid
    settings: BlockSettings
    eigenblocks: EigenBlocks
    grid: Int64Array  # (levels, 3): first cell, rows, columns; the last size / step - 1 rows and columns are padding
    coefficients: Float32Array
    energy: Float32Array
    classes: UInt8Array
    features: Float32Array

    def get_level(self, index: int) -> BlockLevel:
        arrays = self.coefficients, self.energy, self.classes, self.features
        views = (get_level_view(array, self.grid[index], self.settings) for array in arrays)
        return BlockLevel(self.pyramid.get_level(index), self.pyramid.scales[index], *views)


def get_level_view(cells: np.ndarray, extent: Int64Array, settings: BlockSettings) -> np.ndarray:
    """Return a (..., rows, columns) view of `cells`, without padding, for the level whose grid row is `extent`."""
    first_cell, row_count, column_count = extent.tolist()
    padding = settings.size // settings.step - 1
    level = cells[..., first_cell : first_cell + row_count * column_count]
    level = level.reshape(*cells.shape[:-1], row_count, column_count)
    return level[..., : max(0, row_count - padding), : max(0, column_count - padding)]


def compute_block_features(pyramid: Pyramid, settings: BlockSettings, eigenblocks: EigenBlocks) -> BlockFeatures:
    """Transform, classify and project every block of `pyramid`."""
    grid, coefficients, energy, classes = _transform_and_classify(pyramid, settings)
    features = eigenblocks.project_blocks(coefficients, energy, classes)
    return BlockFeatures(pyramid, settings, eigenblocks, grid, coefficients, energy, classes, features)


def fit_eigenblocks(pyramids: Iterable[Pyramid], settings: BlockSettings, feature_count: int) -> EigenBlocks:
    """Learn `feature_count` eigen-blocks per class from every reliable block of `pyramids`."""
    samples, labels = [], []
    for pyramid in pyramids:
        grid, coefficients, energy, classes = _transform_and_classify(pyramid, settings)
        cells = np.concatenate([get_level_view(np.arange(len(classes)), extent, settings).ravel() for extent in grid])
        cells = cells[classes[cells] != settings.rules.unreliable_class]
        samples.append((coefficients[:, cells] / energy[cells]).T)
        labels.append(classes[cells])
    normalized = np.concatenate(samples)
    normalized[:, 0] = 0
    return EigenBlocks.from_samples(normalized, np.concatenate(labels), settings.rules.unreliable_class, feature_count)


def _transform_and_classify(
    pyramid: Pyramid, settings: BlockSettings
) -> tuple[Int64Array, Float32Array, Float32Array, UInt8Array]:
    grid, coefficients = compute_block_dct(pyramid, settings.size, settings.step, settings.frequency_count)
    energy = compute_ac_energy(coefficients)
    return grid, coefficients, energy, classify_blocks(coefficients, energy, settings.rules)
