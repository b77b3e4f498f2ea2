"""Searches that are too slow for every frame. Their candidates are in the pixels of `Frame.picture`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.landmark_model import FaceCandidate
from eigenblock.core.frames import RECORDING_MAX_PIXELS, Frame, downscale_to_gray, rotate_image
from eigenblock.core.qceb.vote_detector import VoteDetector

FULL_RESOLUTION_MAX_PIXELS = 1920 * 1080
THRESHOLD_REDUCTION = 3.0  # log-odds
MAX_CANDIDATE_COUNT = 40  # per search of a still


def iterate_still_candidates(detector: VoteDetector, frame: Frame) -> Iterator[list[FaceCandidate]]:
    """For a still, yield weaker peaks, peaks in its shadows, and peaks at three rotations."""
    gray = downscale_to_gray(frame.gray, RECORDING_MAX_PIXELS)
    scale = max(frame.picture.shape[:2]) / max(gray.shape)
    lenient_detector = replace(detector, threshold=detector.threshold - THRESHOLD_REDUCTION)
    brightened = cast(UInt8Array, cv2.equalizeHist(gray))
    for image in gray, brightened:
        yield [
            FaceCandidate(transform.rescale(scale))
            for transform in _detect_transforms(lenient_detector, image)[:MAX_CANDIDATE_COUNT]
        ]
    height, width = gray.shape
    # The rotated image's first pixel in `gray`, and the direction of its x axis.
    corners = {90: ((height - 1) * 1j, -1j), 180: (width - 1 + (height - 1) * 1j, -1), 270: (width - 1, 1j)}
    yield [
        FaceCandidate(SimilarityTransform(corner + direction * origin, direction * axis).rescale(scale))
        for degrees, (corner, direction) in corners.items()
        for origin, axis in _detect_transforms(detector, rotate_image(gray, degrees))[:MAX_CANDIDATE_COUNT]
    ]


def find_distant_candidates(detector: VoteDetector, frame: Frame) -> list[FaceCandidate]:
    """Search a video frame at up to 1080p, for faces that are too small at the analysis resolution."""
    gray = downscale_to_gray(frame.picture, FULL_RESOLUTION_MAX_PIXELS)
    scale = max(frame.picture.shape[:2]) / max(gray.shape)
    return [FaceCandidate(transform.rescale(scale)) for transform in _detect_transforms(detector, gray)]


def _detect_transforms(detector: VoteDetector, gray: UInt8Array) -> list[SimilarityTransform]:
    return [
        peak.get_transform()
        for peak in detector.detect_faces(detector.compute_block_features(np.ascontiguousarray(gray))).peaks
    ]
