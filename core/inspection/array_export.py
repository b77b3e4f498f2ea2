"""Export of an inspection's arrays to one .npz file. The keys are public (docs/inspector.md)."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenblock.core.common.atomic_file import open_private_file
from eigenblock.core.errors import EigenblockError
from eigenblock.core.inspection.inspector import Inspection
from eigenblock.core.matching.explanation import Explanation, RegionFeatures
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS
from eigenblock.core.qceb.detection import DetectionResult

FORMAT_VERSION = 1


def save_arrays(inspection: Inspection, path: Path) -> None:
    """Write the arrays to `path`, without pickle. Raise EigenblockError if the file cannot be written."""
    try:
        with open_private_file(path) as file:
            np.savez(file, allow_pickle=False, **_collect_arrays(inspection))
    except OSError as error:
        raise EigenblockError(f"Cannot write {path}: {error.strerror}.") from error


def _collect_arrays(inspection: Inspection) -> dict[str, Any]:
    detection, faces = inspection.detection, inspection.result.faces
    blocks, spec = detection.blocks, inspection.method_spec
    rules = blocks.settings.rules
    arrays = {
        "format": FORMAT_VERSION,
        "method": spec.name.value,
        "model": str(spec.model_path or ""),
        "paper_parameters": (spec.paper_parameters or DEFAULT_PARAMETERS).format_toml(),
        "strictness": inspection.strictness.value,
        "source": inspection.source_name,
        "frame_index": inspection.result.frame.index,
        "is_perturbed": not inspection.request.perturbation.is_empty,
        "gray": inspection.result.frame.gray,
        "scales": blocks.pyramid.scales,
        "block_size": blocks.settings.size,
        "block_step": blocks.settings.step,
        "block_rules": (rules.direction_count, rules.min_energy, rules.min_direction, rules.mixed_ratio),
        "class_means": blocks.eigenblocks.means,
        "eigenblocks": blocks.eigenblocks.vectors,
        "eigenblocks_quantised": blocks.eigenblocks.quantized_vectors,
        "votes_combined": detection.compute_combined_heatmap().values,
        "threshold": detection.threshold,
        "peaks": np.array(detection.peaks).reshape(-1, 8),
        "landmarks": np.array([face.landmarks for face in faces]).reshape(-1, 12, 2),
        "labels": np.array([face.label for face in faces], str),
    }
    for level in range(len(blocks.pyramid)):
        arrays |= _collect_level_arrays(detection, level)
    if inspection.identity:
        arrays |= _collect_explanation_arrays(inspection.identity.explanation)
    if match := inspection.template_match:
        arrays |= {"template": match.template.image, "template_votes": match.get_heatmap(0).values}
    return arrays


def _collect_level_arrays(detection: DetectionResult, level: int) -> dict[str, Any]:
    block_level, heatmap = detection.blocks.get_level(level), detection.get_heatmap(level)
    return {
        f"level{level}_picture": block_level.image,
        f"level{level}_coefficients": block_level.coefficients,
        f"level{level}_energy": block_level.energy,
        f"level{level}_classes": block_level.classes,
        f"level{level}_features": block_level.features,
        f"level{level}_votes": heatmap.values,
        f"level{level}_votes_grid": (heatmap.x, heatmap.y, heatmap.spacing),
    }


def _collect_explanation_arrays(explanation: Explanation) -> dict[str, Any]:
    arrays: dict[str, Any] = {"regions": explanation.regions, "edges": explanation.quantizer_edges}
    arrays |= _collect_region_arrays("face", explanation.probe)
    if explanation.reference:
        arrays |= _collect_region_arrays("match", explanation.reference)
    if explanation.contributions is not None:
        arrays["contributions"] = explanation.contributions
    return arrays


def _collect_region_arrays(prefix: str, features: RegionFeatures) -> dict[str, Any]:
    return {
        prefix: features.aligned_face,
        f"{prefix}_dx": features.dx,
        f"{prefix}_dy": features.dy,
        f"{prefix}_histograms": features.histograms,
    }
