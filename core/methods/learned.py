"""The default method: learned QCEB votes detect a face, and a network over RD-APIDQ histograms identifies it."""

from functools import partial
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from eigenblock.core.apidq import metric, tiles
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.alignment import align_to_template
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.matching.cosine import normalize_scores
from eigenblock.core.matching.explanation import Explanation, RegionFeatures, attribute_similarity
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.method import Method
from eigenblock.core.qceb.vote_detector import VoteDetector
from eigenblock.resources import RESOURCE_DIRECTORY

DETECTOR_PATH = RESOURCE_DIRECTORY / "models" / "votes.npz"
METRIC_PATH = RESOURCE_DIRECTORY / "models" / "embedder.npz"
FACE_CORNER = 7 + 3j  # of the network's face in the 112x112 template
MIN_RELIABILITY = 0.55

# An explanation's cells, as ranges of tiles. Each cell costs one run of the network.
_CELL_ROWS, _CELL_COLUMNS = (0, 4, 8, 12, 15, 18, 22, 26), (0, 3, 7, 11, 15, 19, 22)
CELLS = {
    f"cell {row}, {column}": np.s_[top:bottom, left:right]
    for row, (top, bottom) in enumerate(pairwise(_CELL_ROWS), 1)
    for column, (left, right) in enumerate(pairwise(_CELL_COLUMNS), 1)
}

MATCH_POLICY = MatchPolicy(
    partial(normalize_scores, floor=0.15),
    thresholds={Strictness.STRICT: 0.38, Strictness.NORMAL: 0.32, Strictness.LENIENT: 0.28},
    candidate_threshold=0.28,
    min_margin=0.06,
    same_identity_threshold=0.3,
    inlier_threshold=0.18,
)


class NetworkEmbedder:
    """An `Embedder` that passes a face's tile histograms through a small network."""

    descriptor_size = metric.DESCRIPTOR_SIZE

    def __init__(self, network_metric: metric.NetworkMetric) -> None:
        self.metric = network_metric
        # Increment the number whenever `compute_descriptor` changes its output without a change of the model file.
        self.model_version = f"learned-2-{network_metric.checksum:08x}"
        self._templates: WeakKeyDictionary[GallerySnapshot, Float32Array] = WeakKeyDictionary()

    def compute_descriptor(self, image: UInt8Array, landmarks: Float32Array) -> Float32Array:
        return self.embed_face(align_for_tiles(image, landmarks))

    def embed_face(self, face: UInt8Array) -> Float32Array:
        """Return the descriptor of a face from `align_for_tiles`."""
        features, sharpness = tiles.analyze_face(face)
        (descriptor,) = self.metric.compute_descriptors(features[None], sharpness)
        return descriptor

    def is_reliable(self, descriptor: Float32Array) -> bool:
        return bool(descriptor[metric.RELIABILITY] >= MIN_RELIABILITY)

    def compute_similarity(self, descriptor: Float32Array, references: Float32Array) -> Float32Array:
        return metric.compute_similarity(descriptor, references)

    def compute_person_similarities(self, descriptor: Float32Array, snapshot: GallerySnapshot) -> Float32Array:
        """Compare with each person's template, so that the cost does not depend on the sample count."""
        if snapshot not in self._templates:
            descriptors = snapshot.descriptors.reshape(-1, self.descriptor_size)
            self._templates[snapshot] = metric.compute_templates(descriptors, snapshot.row_offsets)
        return self.compute_similarity(descriptor, self._templates[snapshot])

    def explain_similarity(self, image: UInt8Array, landmarks: Float32Array, reference: FaceCrop | None) -> Explanation:
        """The features are those of the finest plane. A cell is occluded by giving it the average face's features."""
        face, names = align_for_tiles(image, landmarks), tuple(CELLS)
        boxes = tiles.TILE_SIZE * np.array(
            [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in CELLS.values()]
        )
        tile_features, sharpness = tiles.analyze_face(face)
        cell_features = _compute_cell_features(face, tile_features)
        if reference is None:
            return Explanation(boxes, names, tiles.EDGES, cell_features)
        variants = np.repeat(tile_features[None], 1 + len(CELLS), axis=0)
        for variant, cell in zip(variants[1:], CELLS.values(), strict=True):
            variant[cell] = self.metric.mean_features[cell]
        reference_face = align_for_tiles(reference.image, reference.landmarks)
        reference_features, reference_sharpness = tiles.analyze_face(reference_face)
        (descriptor,) = self.metric.compute_descriptors(reference_features[None], reference_sharpness)
        similarities = self.compute_similarity(descriptor, self.metric.compute_descriptors(variants, sharpness))
        features = cell_features, _compute_cell_features(reference_face, reference_features)
        return Explanation(
            boxes, names, tiles.EDGES, *features, attribute_similarity(similarities[0], similarities[1:])
        )


class LearnedMethod(Method):
    """The bundled vote detector and embedding network."""

    embedder: NetworkEmbedder

    def __init__(self) -> None:
        embedder = NetworkEmbedder(metric.NetworkMetric(METRIC_PATH))
        super().__init__(MethodName.LEARNED, VoteDetector.load(DETECTOR_PATH), embedder, MATCH_POLICY)


def align_for_tiles(image: UInt8Array, landmarks: Float32Array) -> UInt8Array:
    """Return the aligned gray face, shape (tiles.FACE_HEIGHT, tiles.FACE_WIDTH)."""
    return align_to_template(image, landmarks, tiles.FACE_WIDTH, tiles.FACE_HEIGHT, FACE_CORNER)


def _compute_cell_features(face: UInt8Array, tile_features: Float32Array) -> RegionFeatures:
    differences, magnitudes, _ = tiles.compute_difference_planes(face)
    dx, dy = differences[0] / magnitudes[0].repeat(tiles.TILE_SIZE, axis=0).repeat(tiles.TILE_SIZE, axis=1)
    fractions = (tile_features[..., : tiles.BIN_COUNT] / 2) ** 2
    histograms = np.array([fractions[cell].mean(axis=(0, 1)) for cell in CELLS.values()], np.float32)
    return RegionFeatures(face[tiles.MARGIN : -tiles.MARGIN, tiles.MARGIN : -tiles.MARGIN].copy(), dx, dy, histograms)
