"""The interfaces of a method's detector and embedder. Implementations must be safe to share between threads."""

from typing import Protocol

lazy from eigenblock.core.common.array_types import Float32Array, UInt8Array
lazy from eigenblock.core.faces.crop import FaceCrop
lazy from eigenblock.core.matching.explanation import Explanation
lazy from eigenblock.core.matching.snapshot import GallerySnapshot
lazy from eigenblock.core.qceb.blocks import BlockFeatures
lazy from eigenblock.core.qceb.detection import DetectionResult


class Detector(Protocol):
    """Proposes face positions, in two steps that the pipeline times separately."""

    def compute_block_features(self, gray: UInt8Array) -> BlockFeatures:
        """Return the classified blocks of the pyramid of `gray`, shape (height, width)."""

    def detect_faces(self, blocks: BlockFeatures) -> DetectionResult:
        """Accumulate A(m,n) from `blocks` and find its peaks."""


class Embedder(Protocol):
    """Computes and compares descriptors.

    Only the embedder interprets a descriptor's elements, so they may include terms other than identity features,
    such as a cohort term or a reliability. Other code only stores descriptors and computes weighted means of them.
    """

    model_version: str  # changes whenever stored descriptors must be recomputed
    descriptor_size: int

    def compute_descriptor(self, image: UInt8Array, landmarks: Float32Array) -> Float32Array:
        """Return the descriptor, shape (descriptor_size,), of a face in a gray or BGR `image`.

        `landmarks` has shape (12, 2), in the pixels of `image`.
        """

    def is_reliable(self, descriptor: Float32Array) -> bool:
        """Return False if the embedder predicts that `descriptor` says little about the person."""

    def compute_similarity(self, descriptor: Float32Array, references: Float32Array) -> Float32Array:
        """Return the similarity, shape (n,), of `descriptor` to each row of `references`, (n, descriptor_size)."""

    def compute_person_similarities(self, descriptor: Float32Array, snapshot: GallerySnapshot) -> Float32Array:
        """Return one similarity per person, shape (len(snapshot),), aggregated over that person's samples.

        For m stacked descriptors, shape (m, descriptor_size), return (m, len(snapshot)).
        """

    def explain_similarity(self, image: UInt8Array, landmarks: Float32Array, reference: FaceCrop | None) -> Explanation:
        """Return the face's intermediate features, and each region's contribution to its similarity to `reference`."""
