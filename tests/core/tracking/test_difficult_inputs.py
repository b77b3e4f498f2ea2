"""Kinds of input that a plain search or a plain tracker misses."""

import cv2
import numpy as np
import pytest
from support.faces import (
    METHOD,
    build_snapshot,
    detect_orl_face,
    draw_covering,
    get_names,
    process_video,
    read_orl_image,
    render_scene,
    render_turning_head,
)

from eigenblock.core.frames import RECORDING_MAX_PIXELS, Frame
from eigenblock.core.pipeline import Pipeline

SNAPSHOT = build_snapshot("s05", "s10")


def identify_still(image):
    return Pipeline(METHOD, SNAPSHOT).process(Frame.of_still(np.ascontiguousarray(image)))


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_rotated_still_is_identified_in_its_own_coordinates(quarter_turns):
    image = render_scene("s05", x=110, y=100)
    result = identify_still(np.rot90(image, quarter_turns))
    assert get_names(result) == ["s05"]
    x, y = result.faces[0].eyes[0].round().astype(int)
    upright_position = [np.rot90(indices, quarter_turns)[y, x] for indices in np.indices(image.shape)[::-1]]
    assert upright_position == pytest.approx(identify_still(image).faces[0].eyes[0], abs=2.5)


def test_close_up_is_identified():
    center_x, center_y = detect_orl_face("s05", 4).landmarks.mean(axis=0).tolist()
    close_up = cv2.getRectSubPix(read_orl_image("s05", 4), (66, 76), (center_x, center_y))
    assert get_names(identify_still(cv2.resize(close_up, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC))) == ["s05"]


@pytest.mark.parametrize(("gain", "background_level"), [(0.06, 2), (0.15, 255)])
def test_dim_or_backlit_face_is_found(gain, background_level):
    is_face = render_scene("s05", background=np.zeros((240, 320), np.uint8)) > 0
    image = np.where(is_face, cv2.convertScaleAbs(render_scene("s05"), alpha=gain), np.uint8(background_level))
    assert len(identify_still(image).faces) == 1


def test_face_with_glare_is_identified():
    image = draw_covering(read_orl_image("s05", 4), detect_orl_face("s05", 4).landmarks, "glare")
    assert get_names(identify_still(image)) == ["s05"]


def test_blinking_light_keeps_one_track():
    results = process_video([render_scene("s05"), np.zeros((240, 320), np.uint8)] * 8, SNAPSHOT)
    assert [get_names(result) for result in results] == [["s05"], []] * 8
    assert len({face.track for result in results for face in result.faces}) == 1


def test_other_person_after_dark_frame_gets_new_track():
    first, _, last = process_video([render_scene("s05"), np.zeros((240, 320), np.uint8), render_scene("s22")], SNAPSHOT)
    assert get_names(last) == [None]
    assert last.faces[0].track != first.faces[0].track


def test_distant_face_in_1080p_recording_is_tracked():
    image, pipeline = np.full((1080, 1920), 60, np.uint8), Pipeline(METHOD, SNAPSHOT)
    image[400:640, 900:1220] = render_scene("s05", zoom=0.75)
    results = [pipeline.process(Frame.of_video(image, index, index / 30, RECORDING_MAX_PIXELS)) for index in range(5)]
    assert [get_names(result) for result in results] == [["s05"]] * 5


def test_skull_print_is_not_tracked():
    shirt = np.full((240, 320), 40, np.uint8)
    cv2.ellipse(shirt, ((160, 180), (84, 108), 0), 220, -1)
    for x, y, width, height in (142, 170, 26, 20), (178, 170, 26, 20), (160, 192, 10, 14), (160, 212, 40, 6):
        cv2.ellipse(shirt, ((x, y), (width, height), 0), 40, -1)
    results = process_video(
        [render_scene("s05", x=150 + index, y=62, background=shirt) for index in range(9)], SNAPSHOT
    )
    assert [get_names(result) for result in results] == [["s05"]] * 9


def test_name_holds_through_turn():
    results = process_video([render_turning_head("s05", 1, yaw) for yaw in np.linspace(0, 45, 24)], SNAPSHOT)
    assert [get_names(result) for result in results] == [["s05"]] * 24
