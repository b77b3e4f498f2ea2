"""The ONNX method: learned QCEB votes detect a face, and a face network of the user's choice identifies it."""

from functools import partial
from pathlib import Path

import numpy as np

from eigenblock.core.apidq.histograms import Quantizer, compute_differences, compute_region_histograms
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.matching.cosine import compute_cosine_similarity, compute_template_similarities, normalize_scores
from eigenblock.core.matching.explanation import Explanation, RegionFeatures, attribute_similarity
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.learned import DETECTOR_PATH
from eigenblock.core.methods.method import Method
from eigenblock.core.methods.onnx_config import Thresholds, format_calibration_hint, load_config
from eigenblock.core.methods.onnx_network import TEMPLATE_SIZE, FaceNetwork
from eigenblock.core.qceb.vote_detector import VoteDetector

GRID_SIZE = 4  # cells per side in an explanation; each cell costs one run of the network
CELL_SIZE = TEMPLATE_SIZE // GRID_SIZE
CELLS = np.array([(CELL_SIZE * x, CELL_SIZE * y, CELL_SIZE, CELL_SIZE) for y, x in np.ndindex(GRID_SIZE, GRID_SIZE)])
CELL_NAMES = tuple(f"cell {row + 1}, {column + 1}" for row, column in np.ndindex(GRID_SIZE, GRID_SIZE))
QUANTIZER = Quantizer()
UNCALIBRATED_POLICY = MatchPolicy(
    normalize_scores,
    thresholds=dict.fromkeys(Strictness, 1.0),
    candidate_threshold=1.0,
    min_margin=0.0,
    same_identity_threshold=0.5,  # only decides whether a track continues
    is_calibrated=False,
)


class OnnxEmbedder:
    """An `Embedder` that compares the outputs of a face network by their cosine."""

    def __init__(self, network: FaceNetwork) -> None:
        self.network = network
        self.model_version, self.descriptor_size = network.model_version, network.descriptor_size

    def compute_descriptor(self, image: UInt8Array, landmarks: Float32Array) -> Float32Array:
        return self.network.embed_face(self.network.align_face(image, landmarks))

    def is_reliable(self, descriptor: Float32Array) -> bool:
        return True

    def compute_similarity(self, descriptor: Float32Array, references: Float32Array) -> Float32Array:
        return compute_cosine_similarity(descriptor, references)

    def compute_person_similarities(self, descriptor: Float32Array, snapshot: GallerySnapshot) -> Float32Array:
        return compute_template_similarities(descriptor, snapshot)

    def explain_similarity(self, image: UInt8Array, landmarks: Float32Array, reference: FaceCrop | None) -> Explanation:
        """The contributions come from occlusion. The histograms describe the network's input, not its features."""
        face = self.network.align_face(image, landmarks)
        features = _compute_cell_features(face)
        if reference is None:
            return Explanation(CELLS, CELL_NAMES, QUANTIZER.edges, features)
        reference_face = self.network.align_face(reference.image, reference.landmarks)
        contributions = self._compute_contributions(face, self.network.embed_face(reference_face))
        return Explanation(
            CELLS, CELL_NAMES, QUANTIZER.edges, features, _compute_cell_features(reference_face), contributions
        )

    def _compute_contributions(self, face: UInt8Array, reference_descriptor: Float32Array) -> Float32Array:
        """A cell is occluded by filling it with its mean."""
        similarities = np.empty(len(CELLS), np.float32)
        for index, (x, y, width, height) in enumerate(CELLS):
            occluded_face = face.copy()
            cell = occluded_face[y : y + height, x : x + width]
            cell[:] = cell.mean()
            similarities[index] = self.network.embed_face(occluded_face) @ reference_descriptor
        return attribute_similarity(float(self.network.embed_face(face) @ reference_descriptor), similarities)


class OnnxMethod(Method):
    """Identifies nobody unless the model's TOML file has thresholds for this network and input format."""

    embedder: OnnxEmbedder

    def __init__(self, model_path: Path) -> None:
        config = load_config(model_path)
        embedder = OnnxEmbedder(FaceNetwork(model_path, config.input))
        if config.thresholds and config.thresholds.model_version == embedder.model_version:
            policy = create_policy(config.thresholds)
        else:
            policy, self.calibration_hint = UNCALIBRATED_POLICY, format_calibration_hint(model_path)
        super().__init__(MethodName.ONNX, VoteDetector.load(DETECTOR_PATH), embedder, policy)


def create_policy(thresholds: Thresholds) -> MatchPolicy:
    return MatchPolicy(
        partial(normalize_scores, floor=thresholds.runner_up_floor),
        thresholds={
            Strictness.STRICT: thresholds.strict,
            Strictness.NORMAL: thresholds.normal,
            Strictness.LENIENT: thresholds.lenient,
        },
        candidate_threshold=thresholds.lenient,
        min_margin=thresholds.min_margin,
        same_identity_threshold=thresholds.same_identity,
        inlier_threshold=thresholds.inlier,
        threshold_increase_per_decade=thresholds.increase_per_decade,
    )


def _compute_cell_features(face: UInt8Array) -> RegionFeatures:
    dx, dy = compute_differences(face)
    counts = compute_region_histograms(QUANTIZER.compute_bins(dx, dy), CELLS, QUANTIZER.level_count**2)
    return RegionFeatures(face, dx, dy, counts / counts.sum(axis=1, keepdims=True))
