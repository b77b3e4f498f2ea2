"""Synthetic faces and sample candidates for the enrollment tests."""

from dataclasses import replace

import numpy as np

from eigenblock.core.enrollment.selection import SampleCandidate
from eigenblock.core.faces.quality import FaceQuality
from eigenblock.core.matching.decision import Decision, Reason
from eigenblock.core.results import Face
from support.gallery import LANDMARKS, PatchMethod, make_crop

METHOD = PatchMethod()
FPS = 15
GOOD_QUALITY = FaceQuality(
    eye_distance=60,
    yaw_degrees=0,
    roll_degrees=0,
    sharpness=1,
    contrast=0.2,
    clipped_fraction=0,
    quality_score=1,
    issue=None,
)


def make_face(track=1, scale=1.0, shift=0, **quality_overrides):
    landmarks = LANDMARKS * np.float32(scale) + np.float32([shift, 0])
    quality = replace(GOOD_QUALITY, **quality_overrides)
    return Face(landmarks, track, quality, np.zeros(1), Decision(Reason.EMPTY_GALLERY, 0), None)


def make_candidate(identity, sample_index=0, quality_score=1.0):
    crop = make_crop(identity, sample_index)
    return SampleCandidate(crop, METHOD.embedder.compute_descriptor(crop.image, crop.landmarks), quality_score)


def find_identities(candidates):
    """Return the set of the identities, from 0 to 2, that are nearest to `candidates`."""
    references = np.array([make_candidate(identity, 9999).descriptor for identity in range(3)])
    return {int(np.argmax(references @ candidate.descriptor)) for candidate in candidates}
