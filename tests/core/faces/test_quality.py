from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.faces import detect_orl_face, read_orl_image

from eigenblock.core.faces.alignment import align_face
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.faces.landmark_model import LandmarkFit
from eigenblock.core.faces.quality import QualityIssue, assess_quality

IMAGE, LANDMARKS = read_orl_image("s05", 1), detect_orl_face("s05", 1).landmarks
FIT = LandmarkFit(LANDMARKS, SimilarityTransform.from_landmarks(LANDMARKS), 10.0, HeadPose(), 0.0)


def test_image_statistics_match_reference():
    bright_image = cv2.convertScaleAbs(IMAGE, alpha=1.5)
    face = align_face(bright_image, LANDMARKS, width=36, height=44, eye_distance=24, eye_y=10).astype(float)
    interior = face[3:-3, 3:-3]
    fine, coarse = (
        sum(((np.roll(face, n, axis) + np.roll(face, -n, axis) - 2 * face)[3:-3, 3:-3] ** 2).mean() for axis in (0, 1))
        for n in (1, 3)
    )
    quality = assess_quality(bright_image, FIT)
    expected = (fine / coarse) ** 0.5, coarse**0.5 / 4 / (interior.mean() + 32), (interior >= 252).mean()
    assert (quality.sharpness, quality.contrast, quality.clipped_fraction) == pytest.approx(expected, rel=1e-3)


def test_each_quality_issue_is_reported():
    small_fit = replace(FIT, landmarks=LANDMARKS * 0.4, transform=FIT.transform.rescale(0.4))
    assert assess_quality(IMAGE, FIT).issue is None
    assert assess_quality(cv2.resize(IMAGE, None, fx=0.4, fy=0.4), small_fit).issue is QualityIssue.TOO_SMALL
    assert assess_quality(cv2.GaussianBlur(IMAGE, (0, 0), 3), FIT).issue is QualityIssue.BLURRED
    assert assess_quality(IMAGE, replace(FIT, head_pose=HeadPose(yaw=-65))).issue is QualityIssue.TURNED_AWAY
    assert assess_quality(IMAGE, replace(FIT, occlusion=0.95)).issue is QualityIssue.OCCLUDED


@pytest.mark.parametrize(
    ("mouth_occlusion", "is_reliable", "expected"),
    [(0.7, False, QualityIssue.OCCLUDED), (0.7, True, None), (0, False, None)],
)
def test_partial_occlusion_is_an_issue_only_at_mouth_of_unreliable_face(mouth_occlusion, is_reliable, expected):
    fit = replace(FIT, occlusion=0.7, mouth_occlusion=mouth_occlusion)
    assert assess_quality(IMAGE, fit, is_reliable).issue is expected


@pytest.mark.parametrize(("gain", "expected"), [(0.03, False), (0.25, True), (1, True), (2, False)])
def test_is_well_lit_accepts_dark_face_and_rejects_black_or_saturated_face(gain, expected):
    assert assess_quality(cv2.convertScaleAbs(IMAGE, alpha=gain), FIT).is_well_lit == expected
