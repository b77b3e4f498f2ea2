"""The two papers as published: selective matching of one QCEB template, and APIDQ histograms of five bands."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from eigenblock.core.apidq import bands
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.alignment import align_face
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.frames import LIVE_MAX_PIXELS, STILL_MAX_PIXELS
from eigenblock.core.matching.explanation import Explanation, RegionFeatures
from eigenblock.core.matching.policy import RUNNER_UP_COUNT, MatchPolicy
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.method import Method
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS, MAX_FEATURE_COUNT, PaperParameters
from eigenblock.core.numeric.pyramid import build_pyramid, build_single_level_pyramid
from eigenblock.core.qceb.blocks import BlockFeatures, BlockSettings, compute_block_features, fit_eigenblocks
from eigenblock.core.qceb.eigenblocks import EigenBlocks
from eigenblock.core.qceb.template_matching import Template, TemplateDetectionResult
from eigenblock.resources import RESOURCE_DIRECTORY

MODEL_PATH = RESOURCE_DIRECTORY / "models" / "paper.npz"
TEMPLATE_SIZE = 96, 112  # width, height
TEMPLATE_EYE_DISTANCE, TEMPLATE_EYE_Y = 40, 34
FIRST_SCALE, SCALE_STEP = 2 ** (3 / 5), 2 ** (1 / 5)  # detects eye distances from 25 px
MAX_PEAKS_PER_FRAME = 12  # passed to the landmark model; n times the pixels allow sqrt(n) times as many
MIN_MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class PaperModel:
    """The output of `eigenblock train` or scripts/train_paper.py."""

    eigenblocks: EigenBlocks
    template: UInt8Array
    impostor_distances: Float32Array  # (band_count,): each band's d_i for a close impostor
    thresholds: Float32Array  # (4,): strict, normal, lenient, and the candidate threshold
    parameters: PaperParameters = DEFAULT_PARAMETERS  # `eigenblocks` was fitted for their block settings

    @classmethod
    def load(cls, path: Path | str = MODEL_PATH) -> Self:
        """Raise EigenblockError if the file is unreadable or is not such a model."""
        try:
            with Path(path).open("rb") as file, np.load(file) as arrays:
                model = cls(
                    EigenBlocks(arrays["means"], arrays["vectors"]),
                    arrays["template"],
                    arrays["stranger_distances"],
                    arrays["thresholds"],
                    PaperParameters.from_toml(str(arrays.get("parameters", ""))),
                )
            model._check_arrays()
        except OSError as error:
            raise EigenblockError(f"Cannot read {path}: {error.strerror}.") from error
        except Exception as error:  # NumPy, zipfile and zlib each raise their own types
            raise EigenblockError(f"{path} is not a model from `eigenblock train`, or is corrupt.") from error
        return model

    def save(self, path: Path = MODEL_PATH) -> None:
        optional_arrays: dict[str, Any] = {}
        if self.parameters != DEFAULT_PARAMETERS:
            optional_arrays["parameters"] = self.parameters.format_toml()
        with write_private_file(path) as file:
            np.savez_compressed(
                file,
                means=self.eigenblocks.means,
                vectors=self.eigenblocks.vectors,
                template=self.template,
                stranger_distances=self.impostor_distances,
                thresholds=self.thresholds,
                **optional_arrays,
            )

    def _check_arrays(self) -> None:
        """The kernels do not check bounds, so raise ValueError unless every array has the expected layout."""
        settings = self.parameters.block_settings
        class_count, coefficient_count = settings.rules.unreliable_class, settings.frequency_count**2
        for array, shape, dtype in (
            (self.eigenblocks.means, (class_count, coefficient_count), np.float32),
            (self.eigenblocks.vectors, (class_count, MAX_FEATURE_COUNT, coefficient_count), np.float32),
            (self.template, TEMPLATE_SIZE[::-1], np.uint8),
            (self.impostor_distances, (len(bands.BANDS),), np.float32),
            (self.thresholds, (len(Strictness) + 1,), np.float32),
        ):
            if array.shape != shape or array.dtype != dtype or not np.isfinite(array).all():
                raise ValueError(f"Expected a finite {dtype.__name__} array of shape {shape}.")


class TemplateDetector:
    """A `Detector` that matches the blocks of one face template against image blocks of the same class.

    Construction is slower for block settings other than the model's, because it refits the eigen-blocks.
    """

    def __init__(self, parameters: PaperParameters, model: PaperModel) -> None:
        self._parameters = parameters
        self.block_settings = parameters.block_settings
        is_fitted = self.block_settings == model.parameters.block_settings
        fitted = model.eigenblocks if is_fitted else refit_eigenblocks(self.block_settings)
        self.eigenblocks = EigenBlocks(fitted.means, fitted.vectors[:, : parameters.features])
        center = (TEMPLATE_SIZE[0] - 1) / 2, TEMPLATE_EYE_Y + TEMPLATE_EYE_DISTANCE / 2
        self.template = Template.from_image(
            model.template, self.block_settings, self.eigenblocks, center, TEMPLATE_EYE_DISTANCE
        )

    def compute_block_features(self, gray: UInt8Array) -> BlockFeatures:
        first_scale = min(FIRST_SCALE, math.sqrt(STILL_MAX_PIXELS / gray.size))
        pyramid = build_pyramid(gray, first_scale, SCALE_STEP, min_side=2 * TEMPLATE_EYE_DISTANCE)
        return compute_block_features(pyramid, self.block_settings, self.eigenblocks)

    def detect_faces(self, blocks: BlockFeatures) -> TemplateDetectionResult:
        max_peaks = round(MAX_PEAKS_PER_FRAME * math.sqrt(max(1, math.prod(blocks.pyramid.shape) / LIVE_MAX_PIXELS)))
        parameters = self._parameters
        return TemplateDetectionResult(blocks, self.template, parameters.sigma, parameters.peak_threshold, max_peaks)


class BandEmbedder:
    """An `Embedder` whose descriptor is the concatenated APIDQ histograms of the five bands."""

    descriptor_size = len(bands.BANDS) * bands.BIN_COUNT

    def __init__(self, parameters: PaperParameters, model: PaperModel) -> None:
        self.model_version = f"paper-1-filter-{parameters.filter_size}"
        self._parameters = parameters
        self._normalized_weights = bands.normalize_weights(parameters.band_weights)
        self._impostor_band_distances = model.impostor_distances
        self._impostor_distance = np.float32(self._normalized_weights @ model.impostor_distances)

    def compute_descriptor(self, image: UInt8Array, landmarks: Float32Array) -> Float32Array:
        return self._compute_band_features(image, landmarks).histograms.ravel()

    def is_reliable(self, descriptor: Float32Array) -> bool:
        return True

    def compute_similarity(self, descriptor: Float32Array, references: Float32Array) -> Float32Array:
        """Rescale D of eq. (3): 1 for identical histograms, and 0 at the distance of a close impostor."""
        distances = bands.compute_distances(descriptor, references, self._parameters.band_weights)
        return 1 - distances / self._impostor_distance

    def compute_person_similarities(self, descriptor: Float32Array, snapshot: GallerySnapshot) -> Float32Array:
        """Use each person's most similar sample."""
        if descriptor.ndim > 1:  # a Manhattan distance is no matrix product
            return np.array([self.compute_person_similarities(row, snapshot) for row in descriptor])
        similarities = self.compute_similarity(descriptor, snapshot.descriptors.reshape(-1, len(descriptor)))
        return np.maximum.reduceat(similarities, snapshot.row_offsets[:-1])

    def explain_similarity(self, image: UInt8Array, landmarks: Float32Array, reference: FaceCrop | None) -> Explanation:
        probe = self._compute_band_features(image, landmarks)
        if reference is None:
            return Explanation(bands.BANDS, bands.BAND_NAMES, bands.QUANTIZER.edges, probe)
        reference_features = self._compute_band_features(reference.image, reference.landmarks)
        band_distances = np.abs(probe.histograms - reference_features.histograms).sum(axis=1)
        band_margins = self._impostor_band_distances - band_distances
        contributions = self._normalized_weights * band_margins / self._impostor_distance
        return Explanation(
            bands.BANDS, bands.BAND_NAMES, bands.QUANTIZER.edges, probe, reference_features, contributions
        )

    def _compute_band_features(self, image: UInt8Array, landmarks: Float32Array) -> RegionFeatures:
        return bands.compute_band_histograms(align_for_bands(image, landmarks), self._parameters.filter_size)


class PaperMethod(Method):
    """The template detector and the band embedder, by default with the shipped model and the model's parameters."""

    detector: TemplateDetector

    def __init__(self, parameters: PaperParameters | None = None, model: PaperModel | None = None) -> None:
        self.model = model = model or PaperModel.load()
        self.parameters = parameters = parameters or model.parameters
        parameters.check_limits()
        *match_thresholds, candidate_threshold = model.thresholds.tolist()
        policy = MatchPolicy(
            normalize_scores,
            thresholds=dict(zip(Strictness, match_thresholds, strict=True)),
            candidate_threshold=candidate_threshold,
            min_margin=MIN_MARGIN,
            same_identity_threshold=candidate_threshold,
        )
        super().__init__(MethodName.PAPER, TemplateDetector(parameters, model), BandEmbedder(parameters, model), policy)


def align_for_bands(image: UInt8Array, landmarks: Float32Array) -> UInt8Array:
    """Return the gray face aligned by its eyes, shape (bands.HEIGHT, bands.WIDTH)."""
    return align_face(image, landmarks, bands.WIDTH, bands.HEIGHT, bands.EYE_DISTANCE, bands.EYE_Y, use_eyes_only=True)


def normalize_scores(similarities: Float32Array) -> Float32Array:
    """Return 1 - D / (mean D of the runners-up) for each of `similarities`, which are in descending order.

    A shared camera and lighting reduce every distance, and the runners-up measure that bias. A missing or distant
    runner-up counts as a close impostor, so that a small gallery does not raise the scores.
    """
    runner_up_mean = np.maximum(similarities[1 : 1 + RUNNER_UP_COUNT], 0).sum() / RUNNER_UP_COUNT
    return 1 - (1 - similarities) / np.float32(max(1 - runner_up_mean, 1e-3))


@lru_cache(maxsize=16)
def refit_eigenblocks(settings: BlockSettings) -> EigenBlocks:
    """Fit MAX_FEATURE_COUNT eigen-blocks per class for `settings`, on the shipped ORL images."""
    pyramids = []
    for path in sorted((RESOURCE_DIRECTORY / "pictures" / "orl").glob("*/*.png")):
        with Image.open(path) as image:
            pyramids.append(build_single_level_pyramid(np.array(image.convert("L"))))
    return fit_eigenblocks(pyramids, settings, MAX_FEATURE_COUNT)
