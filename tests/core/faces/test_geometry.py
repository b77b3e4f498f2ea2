import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.faces.alignment import align_face
from eigenblock.core.faces.crop import MAX_EYE_DISTANCE, crop_face
from eigenblock.core.faces.geometry import SimilarityTransform, compute_eye_distance
from eigenblock.core.frames import LIVE_MAX_PIXELS, Frame

coordinates = st.integers(280, 320)
transforms = st.builds(
    SimilarityTransform.from_center, coordinates, coordinates, st.integers(25, 130), st.integers(-45, 45)
)


def render_eyes(transform):
    y, x = np.indices((600, 600))
    radius, eyes = 0.1 * transform.eye_distance, transform.compute_landmarks()[:2]
    return (255 * sum(np.exp(-((x - u) ** 2 + (y - v) ** 2) / radius**2) for u, v in eyes)).astype(np.uint8)


def compute_centroid(image):
    moments = cv2.moments(image)
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


@given(transforms)
def test_transform_round_trips_through_landmarks(transform):
    landmarks = transform.compute_landmarks()
    for actual in SimilarityTransform.from_landmarks(landmarks), SimilarityTransform.from_eyes(landmarks):
        assert (actual.origin, actual.axis) == pytest.approx((transform.origin, transform.axis), abs=0.01)


@given(transforms, st.sampled_from([0.5, 1, 3]))
def test_rescaled_transform_matches_rescaled_landmarks(transform, scale):
    expected = (transform.compute_landmarks() + 0.5) * scale - 0.5
    np.testing.assert_allclose(transform.rescale(scale).compute_landmarks(), expected, atol=1e-3)


@given(transforms)
def test_alignment_maps_eyes_to_target_position_from_image_and_crop(transform):
    image, landmarks = render_eyes(transform), transform.compute_landmarks()
    crop = crop_face(image, landmarks)
    expected_eye_distance = min(transform.eye_distance, MAX_EYE_DISTANCE)
    assert compute_eye_distance(crop.landmarks) == pytest.approx(expected_eye_distance, abs=0.01)
    for source, source_landmarks in (image, landmarks), (crop.image, crop.landmarks):
        face = align_face(source, source_landmarks, width=81, height=90, eye_distance=40, eye_y=30)
        assert compute_centroid(face[:, :40]) == pytest.approx((20, 30), abs=0.2)


def test_alignment_outside_image_replicates_border():
    landmarks = SimilarityTransform.from_center(-500, 900, 200).compute_landmarks()
    assert (align_face(np.full((40, 40, 3), 7, np.uint8), landmarks, 20, 20, 10, 5) == 7).all()


@pytest.mark.parametrize("shape", [(720, 1280), (1920, 1080), (480, 640), (1081, 1923)])
def test_frame_preserves_aspect_ratio_and_maps_to_source_coordinates(shape):
    image = cv2.circle(np.zeros(shape, np.uint8), (500, 300), 30, 255, -1)
    frame = Frame.of_video(image, 0, 0.0)
    assert frame.gray.size == pytest.approx(LIVE_MAX_PIXELS, rel=0.01)
    center = SimilarityTransform(complex(*compute_centroid(frame.gray)), 1).rescale(frame.scale).origin
    assert (center.real, center.imag) == pytest.approx((500, 300), abs=1.5)
