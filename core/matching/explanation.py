"""An embedder's intermediate features, and each face region's contribution to a similarity."""

from dataclasses import dataclass

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array


@dataclass(frozen=True, eq=False)
class RegionFeatures:
    """The intermediate results between one aligned face and its descriptor."""

    aligned_face: UInt8Array  # gray, (height, width)
    dx: Float32Array  # (rows, columns): dIx before quantization, in the coordinates of `aligned_face`
    dy: Float32Array
    histograms: Float32Array  # (region_count, level_count**2), ordered as `Quantizer.compute_bins`; each sums to 1


@dataclass(frozen=True, eq=False)
class Explanation:
    regions: Int64Array  # (region_count, 4): x, y, width and height in the aligned face; regions may overlap
    region_names: tuple[str, ...]  # such as "eyes" or "cell 2, 3"
    quantizer_edges: tuple[float, ...]  # `Quantizer.edges`, in the units of `dx` and `dy`
    probe: RegionFeatures
    reference: RegionFeatures | None = None  # the face that the probe was compared with
    contributions: Float32Array | None = None  # (region_count,); sums to the similarity; positive supports a match


def attribute_similarity(similarity: float, occluded_similarities: Float32Array) -> Float32Array:
    """Return each region's decrease in `similarity` when it is occluded, plus an equal share of the remainder."""
    decreases = similarity - occluded_similarities
    return decreases + (similarity - decreases.sum()) / len(decreases)
