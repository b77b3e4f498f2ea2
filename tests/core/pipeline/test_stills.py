import cv2
import numpy as np
import pytest
from support.faces import METHOD, build_snapshot, detect_orl_face, get_names, read_orl_image, render_scene

from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import STAGES


def process_still(image, *enrolled_subjects):
    return Pipeline(METHOD, build_snapshot(*enrolled_subjects)).process(Frame.of_still(image))


@pytest.mark.parametrize(
    "transform",
    [
        {"zoom": 0.6},
        {"zoom": 2.6},
        {"roll_degrees": 30},
        {"roll_degrees": -30},
        {"x": 32},
        {"y": 32},
        {"x": 290, "y": 190},
    ],
    ids=str,
)
def test_identifies_scaled_rotated_and_translated_face(transform):
    assert get_names(process_still(render_scene("s05", **transform), "s05", "s06")) == ["s05"]


def test_faces_are_sorted_widest_first():
    image = render_scene("s06", x=220, zoom=1.4, background=render_scene("s05", x=70))
    assert get_names(process_still(image, "s05", "s06")) == ["s06", "s05"]


def test_coordinates_are_in_source_pixels():
    upscaled = cv2.cvtColor(cv2.resize(render_scene("s05"), None, fx=4, fy=4), cv2.COLOR_GRAY2BGR)
    (face,) = Pipeline(METHOD).process(Frame.of_video(upscaled, 0, 0.0)).faces
    np.testing.assert_allclose(face.eyes, 4 * (detect_orl_face("s05", 4).eyes + np.array([114, 64])) + 1.5, atol=5)


def test_blurred_face_is_rejected_with_its_quality_issue():
    (face,) = process_still(cv2.GaussianBlur(read_orl_image("s05", 1), (0, 0), 2.5), "s05").faces
    assert (face.decision.reason, face.label) == (Reason.LOW_QUALITY, "Unknown (blurred)")
    assert (face.reason_code, face.reason_label) == ("blurred", "Blurred")
    assert face.reason_sentence == "Unknown, because the face is blurred and cannot be judged."


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (37, 37), (240, 320), (900, 38)])
def test_noise_image_has_no_faces(shape):
    result = process_still(np.random.default_rng(0).integers(0, 256, shape, np.uint8), "s05")
    assert result.faces == ()
    assert result.ms["total"] == pytest.approx(sum(result.ms[stage] for stage in STAGES))


def test_read_only_or_strided_image_gives_same_descriptor():
    contiguous = render_scene("s05")
    read_only = contiguous.copy()
    read_only.flags.writeable = False
    (expected,) = process_still(contiguous, "s05").faces
    for image in read_only, np.asfortranarray(contiguous), np.repeat(contiguous, 2, axis=1)[:, ::2]:
        np.testing.assert_array_equal(process_still(image, "s05").faces[0].descriptor, expected.descriptor)
