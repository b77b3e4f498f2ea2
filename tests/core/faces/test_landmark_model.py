"""The trained proposal and landmark networks on bundled images."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.faces import SUBJECTS, detect_orl_face, draw_covering, read_orl_image
from support.paper import read_astronaut

from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.faces.landmark_model import FaceCandidate, load_landmark_model
from eigenblock.core.faces.quality import QualityIssue
from eigenblock.core.numeric.pyramid import build_octave_pyramid
from eigenblock.core.pipeline import Pipeline

EYES = np.float32([[204, 101], [247, 104]])
OCTAVES = build_octave_pyramid(read_astronaut())


def verify_transforms(*transforms, known_fits=()):
    return load_landmark_model().verify_candidates(
        OCTAVES, [FaceCandidate(transform) for transform in transforms], known_fits
    )


@given(st.integers(-6, 6), st.integers(-6, 6), st.integers(37, 50), st.integers(-12, 18))
def test_perturbed_candidate_converges_to_eyes(dx, dy, eye_distance, roll_degrees):
    (fit,) = verify_transforms(SimilarityTransform.from_center(224 + dx, 124 + dy, eye_distance, roll_degrees))
    np.testing.assert_allclose(fit.landmarks[:2], EYES, atol=2.5)


def test_background_duplicates_and_known_faces_are_rejected():
    background, face = SimilarityTransform.from_center(430, 100, 40), SimilarityTransform.from_center(224, 124, 43)
    assert verify_transforms(background) == []
    (fit,) = verify_transforms(background, face, SimilarityTransform.from_center(227, 121, 39))
    assert verify_transforms(face, known_fits=[fit]) == []


def test_mirroring_negates_yaw_and_roll_but_not_pitch():
    image = max(
        (read_orl_image("s10", number) for number in range(1, 11)), key=lambda image: abs(get_head_pose(image).yaw)
    )
    (yaw, pitch, roll), mirrored_pose = get_head_pose(image), get_head_pose(cv2.flip(image, 1))
    assert abs(yaw) > 8
    assert mirrored_pose == pytest.approx((-yaw, pitch, -roll), abs=6)


def get_head_pose(image):
    return Pipeline().process(image).faces[0].head_pose


@pytest.mark.parametrize(
    ("covering", "expected_issue"),
    [("mask", QualityIssue.OCCLUDED), ("sunglasses", QualityIssue.OCCLUDED), ("headscarf", None)],
)
def test_only_covering_that_hides_face_is_reported(covering, expected_issue):
    for subject in SUBJECTS:
        image = draw_covering(read_orl_image(subject, 1), detect_orl_face(subject, 1).landmarks, covering)
        (face,) = Pipeline().process(image).faces
        assert face.quality.issue is expected_issue, subject
