"""The methods that the papers compare: QCEB's methods 1 to 5, and APIDQ's original polar quantization."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from eigenblock.core.apidq.histograms import compute_differences
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.numeric.pyramid import build_single_level_pyramid
from eigenblock.core.qceb.blocks import BlockFeatures, BlockLevel, BlockSettings, compute_block_features, get_level_view
from eigenblock.core.qceb.dct import compute_ac_energy, compute_block_dct
from eigenblock.core.qceb.template_matching import (
    Template,
    TemplateDetectionResult,
    accumulate_matches,
    sort_blocks_by_class,
)

BLOCK_SIZE = 8
POLAR_STEPS, POLAR_DIRECTION_COUNT = (1, 2, 4, 7, 12, 20, 30), 8

type Extractor = Callable[[Float32Array], np.ndarray]  # DCT coefficients (64, cells) to features (n, cells)


def _get_zigzag_key(index: int) -> tuple[int, int]:
    row, column = divmod(index, BLOCK_SIZE)
    return row + column, row if (row + column) % 2 else -row


ZIGZAG_ORDER = sorted(range(BLOCK_SIZE**2), key=_get_zigzag_key)


class Matcher(Protocol):
    def extract_features(self, image: UInt8Array) -> Any:
        """Return the features of a gray `image`."""

    def match_template(self, features: Any, template_index: int) -> float:
        """Return the template's best score over all positions; higher is more similar."""


class SelectiveMatcher:
    """Method 5: QCEB."""

    def __init__(self, templates: Sequence[UInt8Array], method: PaperMethod) -> None:
        self.settings, self.eigenblocks = method.detector.block_settings, method.detector.eigenblocks
        self.sigma = method.parameters.sigma
        self.templates = [Template.from_image(image, self.settings, self.eigenblocks) for image in templates]

    def extract_features(self, image: UInt8Array) -> BlockFeatures:
        return compute_block_features(build_single_level_pyramid(image), self.settings, self.eigenblocks)

    def detect_template(
        self, features: BlockFeatures, template_index: int, threshold: float = np.inf
    ) -> TemplateDetectionResult:
        return TemplateDetectionResult(features, self.templates[template_index], self.sigma, threshold, max_peaks=1)

    def match_template(self, features: BlockFeatures, template_index: int) -> float:
        return self.detect_template(features, template_index).matchness


class FullBlockMatcher:
    """Methods 2 to 4: every block against every block, using the selective kernel with all blocks in one class."""

    def __init__(self, templates: Sequence[UInt8Array], extractor: Extractor, sigma: float) -> None:
        self.extractor, self.sigma = extractor, sigma
        levels = [self.extract_features(image, BLOCK_SIZE // 2) for image in templates]
        self.templates = [Template(level.image, (0, 0), 0, *sort_blocks_by_class(level, 1)) for level in levels]

    def extract_features(self, image: UInt8Array, step: int = BLOCK_SIZE) -> BlockLevel:
        grid, coefficients = _compute_image_dct(image, step)
        features = get_level_view(self.extractor(coefficients), grid[0], BlockSettings(step=step))
        return BlockLevel(image, 1, coefficients, features[0], np.zeros(features.shape[1:], np.uint8), features)

    def match_template(self, features: BlockLevel, template_index: int) -> float:
        values, _ = accumulate_matches(features.classes, features.features, self.templates[template_index], self.sigma)
        return float(values.max())


class EigenfaceMatcher:
    """Method 1: the minimum, over windows 8 pixels apart, of the distance in face space plus the distance from it."""

    def __init__(self, templates: Sequence[UInt8Array]) -> None:
        self.shape = templates[0].shape
        rows = np.array([image.ravel() for image in templates], np.float32)
        self.mean = rows.mean(axis=0)
        self.eigenfaces = np.linalg.svd(rows - self.mean, full_matrices=False)[2][:-1]
        self.weights = (rows - self.mean) @ self.eigenfaces.T

    def extract_features(self, image: UInt8Array) -> tuple[Float32Array, Float32Array]:
        windows = np.lib.stride_tricks.sliding_window_view(image, self.shape)[::BLOCK_SIZE, ::BLOCK_SIZE]
        centered = windows.reshape(-1, len(self.mean)) - self.mean
        weights = centered @ self.eigenfaces.T
        return weights, np.einsum("ij,ij->i", centered, centered) - np.square(weights).sum(axis=1)

    def match_template(self, features: tuple[Float32Array, Float32Array], template_index: int) -> float:
        weights, residuals = features
        return -float((np.square(weights - self.weights[template_index]).sum(axis=1) + residuals).min())


def create_zigzag_extractor(feature_count: int) -> Extractor:
    """Method 2: the first DCT coefficients in zigzag order."""
    return lambda coefficients: coefficients[ZIGZAG_ORDER[:feature_count]]


def fit_pca_extractor(images: Sequence[UInt8Array], feature_count: int) -> Extractor:
    """Method 3: one PCA basis for all blocks. The DCT is orthonormal, so this equals PCA of their pixels."""
    blocks = np.hstack([_compute_image_dct(image, BLOCK_SIZE)[1] for image in images])
    basis = np.linalg.eigh(np.cov(blocks))[1].T[::-1][:feature_count].astype(np.float32)
    return lambda coefficients: basis @ coefficients


def create_normalized_zigzag_extractor(feature_count: int) -> Extractor:
    """Method 4: the first AC coefficients in zigzag order, divided by the AC energy."""
    indices = ZIGZAG_ORDER[1 : feature_count + 1]
    return lambda coefficients: coefficients[indices] / np.maximum(compute_ac_energy(coefficients), 1e-3)


def compute_polar_histogram(filtered: np.ndarray) -> Float32Array:
    """Return the normalized histogram of (dIx, dIy) by magnitude and direction; the shortest vectors share bin 0."""
    dx, dy = compute_differences(filtered)
    ring = np.searchsorted(POLAR_STEPS, np.hypot(dx, dy), side="right")
    sector = np.rint(np.arctan2(dy, dx) * POLAR_DIRECTION_COUNT / (2 * np.pi)).astype(int) % POLAR_DIRECTION_COUNT
    bins = np.where(ring > 0, 1 + (ring - 1) * POLAR_DIRECTION_COUNT + sector, 0)
    counts = np.bincount(bins.ravel(), minlength=1 + len(POLAR_STEPS) * POLAR_DIRECTION_COUNT)
    return (counts / bins.size).astype(np.float32)


def _compute_image_dct(image: UInt8Array, step: int) -> tuple[np.ndarray, Float32Array]:
    return compute_block_dct(build_single_level_pyramid(image), BLOCK_SIZE, step, BLOCK_SIZE)
