"""Verifies face candidates and places their landmarks, with three small networks.

The proposal network rejects most candidates and roughly aligns the rest. The landmark network then decides,
and the pupil network refines the eyes at a higher resolution.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from operator import add
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.geometry import FACE_CENTER, MEAN_SHAPE, SimilarityTransform, as_complex, as_points
from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.faces.patches import sample_patches, standardize_patches
from eigenblock.core.faces.peak import Peak
from eigenblock.core.numeric.network import Network
from eigenblock.core.numeric.pyramid import Pyramid, build_octave_pyramid
from eigenblock.resources import RESOURCE_DIRECTORY

# Confidences are log-odds.
MIN_PROPOSAL_CONFIDENCE = -1.5
MIN_FIRST_CONFIDENCE = -1.0  # of the landmark network's first pass
MIN_CONFIDENCE = 4.0  # of a new face
# A fit that moved farther than this from its start, in eye distances, is repeated from its result.
MAX_TRACKED_MOTION, MAX_PROPOSED_MOTION = 0.12, 0.05

_PATCH_SPAN, _EYE_PATCH_SPAN, _PUPIL_OFFSET_UNIT = 3.0, 0.7, 0.03  # eye distances
_DEGREES_PER_UNIT = 50
# The proposal and landmark networks output 24 offsets from the mean shape, the confidence, yaw, pitch, and the
# log-odds that the eyes and the mouth are hidden.
_CONFIDENCE = 24
_MEAN_POINTS: list[complex] = as_complex(MEAN_SHAPE).tolist()


class FaceCandidate(NamedTuple):
    transform: SimilarityTransform
    peak: Peak | None = None  # None if the candidate is not from the frame's own A(m,n)


@dataclass(frozen=True, eq=False)
class LandmarkFit:
    landmarks: Float32Array  # (12, 2), in pixels of the pyramid's original image
    transform: SimilarityTransform
    confidence: float  # log-odds that this is a face
    head_pose: HeadPose
    occlusion: float  # 0 to 1: the hidden fraction of the eyes, or of the nose and mouth, whichever is larger
    mouth_occlusion: float = 0.0  # that of the nose and mouth alone
    peak: Peak | None = None  # the detection that initialized the fit


@dataclass(frozen=True, eq=False)
class LandmarkModel:
    """`octaves` comes from `build_octave_pyramid`."""

    proposal_network: Network
    landmark_network: Network
    pupil_network: Network

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(*(Network.load(directory / f"{name}.npz") for name in ("proposals", "landmarks", "pupils")))

    def fit_landmarks(
        self,
        octaves: Pyramid,
        start: SimilarityTransform,
        min_confidence: float = -math.inf,
        max_motion: float = MAX_TRACKED_MOTION,
        peak: Peak | None = None,
    ) -> LandmarkFit:
        """Fit from an approximate `start`; a fit that moved far is repeated, unless it is below `min_confidence`."""
        (outputs,) = _run_network(self.landmark_network, octaves, [start])
        points = _decode_points(start, outputs)
        if outputs[_CONFIDENCE] >= min_confidence:
            transform = SimilarityTransform.from_points(points)
            if (
                abs(transform.center - start.center) + abs(transform.axis - start.axis)
                > max_motion * start.eye_distance
            ):
                (outputs,) = _run_network(self.landmark_network, octaves, [transform])
                points = _decode_points(transform, outputs)
                transform = SimilarityTransform.from_points(points)
            points[:2] = self._refine_pupils(octaves, points, transform.axis)
        return _create_fit(points, outputs, peak)

    def verify_candidates(
        self,
        octaves: Pyramid,
        candidates: Sequence[FaceCandidate],
        known_fits: Sequence[LandmarkFit] = (),
        min_confidence: float = MIN_CONFIDENCE,
    ) -> list[LandmarkFit]:
        """Return one fit per face among `candidates`, which are sorted best first, that overlaps no known fit."""
        fits, known_faces, remaining = [], [fit.transform for fit in known_fits], list(candidates)
        # The best candidate is usually a face, and most others overlap it and then need no network.
        for batch_size in 1, len(remaining):
            for face in known_faces:
                remaining = [candidate for candidate in remaining if not face.overlaps(candidate.transform)]
            batch, remaining = remaining[:batch_size], remaining[batch_size:]
            for start, peak in self._propose_faces(octaves, batch):
                if not any(map(start.overlaps, known_faces)):
                    fit = self.fit_landmarks(octaves, start, MIN_FIRST_CONFIDENCE, MAX_PROPOSED_MOTION, peak)
                    if fit.confidence >= min_confidence and not any(map(fit.transform.overlaps, known_faces)):
                        fits.append(fit)
                        known_faces.append(fit.transform)
        return fits

    def fit_peak(self, gray: UInt8Array, peak: Peak) -> LandmarkFit | None:
        """Return the verified fit for one `peak` in `gray`, or None if it is rejected."""
        return next(
            iter(self.verify_candidates(build_octave_pyramid(gray), [FaceCandidate(peak.get_transform(), peak)])), None
        )

    def _refine_pupils(self, octaves: Pyramid, points: list[complex], axis: complex) -> list[complex]:
        windows = [SimilarityTransform(pupil - FACE_CENTER * axis, axis) for pupil in points[:2]]
        offsets = _run_network(self.pupil_network, octaves, windows, _EYE_PATCH_SPAN)
        return [points[eye] + _PUPIL_OFFSET_UNIT * axis * complex(*offsets[eye][:2]) for eye in (0, 1)]

    def _propose_faces(self, octaves: Pyramid, candidates: Sequence[FaceCandidate]) -> list[FaceCandidate]:
        """Return the candidates that may be faces, aligned, by descending confidence."""
        if not candidates:
            return []
        rows = _run_network(self.proposal_network, octaves, [candidate.transform for candidate in candidates])
        accepted = [
            pair for pair in zip(rows, candidates, strict=True) if pair[0][_CONFIDENCE] >= MIN_PROPOSAL_CONFIDENCE
        ]
        return [
            FaceCandidate(SimilarityTransform.from_points(_decode_points(transform, outputs)), peak)
            for outputs, (transform, peak) in sorted(accepted, key=lambda pair: -pair[0][_CONFIDENCE])
        ]


@cache
def load_landmark_model() -> LandmarkModel:
    """Return the bundled model, loaded once per process."""
    return LandmarkModel.load(RESOURCE_DIRECTORY / "models")


def _run_network(
    network: Network, octaves: Pyramid, transforms: Sequence[SimilarityTransform], span: float = _PATCH_SPAN
) -> list[list[float]]:
    patches = sample_patches(octaves, transforms, 4 * network.input_shape[0], span)
    rows: list[list[float]] = network.compute_outputs(standardize_patches(patches)).tolist()
    return rows


def _decode_points(start: SimilarityTransform, outputs: list[float]) -> list[complex]:
    origin, axis = start
    offsets = map(complex, outputs[:_CONFIDENCE:2], outputs[1:_CONFIDENCE:2], strict=True)
    return [origin + axis * point for point in map(add, _MEAN_POINTS, offsets, strict=True)]


def _create_fit(points: list[complex], outputs: list[float], peak: Peak | None) -> LandmarkFit:
    landmarks = as_points(np.fromiter(points, np.complex64))
    transform = SimilarityTransform.from_points(points)
    confidence, yaw, pitch, *occlusion_log_odds = outputs[_CONFIDENCE : _CONFIDENCE + 5]
    head_pose = HeadPose(_DEGREES_PER_UNIT * yaw, _DEGREES_PER_UNIT * pitch, transform.roll_degrees)
    eye_occlusion, mouth_occlusion = ((1 + math.tanh(log_odds / 2)) / 2 for log_odds in occlusion_log_odds)
    occlusion = max(eye_occlusion, mouth_occlusion)
    return LandmarkFit(landmarks, transform, confidence, head_pose, occlusion, mouth_occlusion, peak)
