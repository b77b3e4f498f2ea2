import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.faces import build_snapshot, detect_orl_face, process_video, render_scene, render_turning_head

from eigenblock.core.faces.geometry import MEAN_SHAPE
from eigenblock.core.faces.head_pose import compute_nose_position
from eigenblock.core.tracking.liveness import MIN_PARALLAX, ParallaxMonitor

SWEEP_DEGREES = np.linspace(-25, 25, 30)


def get_live_flags(images):
    results = process_video(images, build_snapshot("s05", "s10"))
    assert all(result.faces for result in results)
    return [result.faces[0].live for result in results]


def render_turn(subject):
    return [render_turning_head(subject, 1, yaw) for yaw in SWEEP_DEGREES]


def get_progress(offsets, frame_rate=30):
    monitor = ParallaxMonitor()
    for index, offset in enumerate(offsets):
        landmarks = MEAN_SHAPE.copy()
        landmarks[6, 0] += offset
        monitor.add_landmarks(landmarks, index / frame_rate)
    return monitor.progress


@given(st.integers(0, 2**32 - 1))
def test_nose_position_is_invariant_under_affine_maps(seed):
    rng = np.random.default_rng(seed)
    landmarks = MEAN_SHAPE + rng.normal(0, 0.05, MEAN_SHAPE.shape)
    mapped = landmarks @ (40 * (np.eye(2) + rng.uniform(-0.4, 0.4, (2, 2)))) + rng.uniform(0, 300, 2)
    assert compute_nose_position(mapped) == pytest.approx(compute_nose_position(landmarks), abs=1e-6)


def test_only_gradual_parallax_counts():
    assert get_progress(np.linspace(0, 1.3 * MIN_PARALLAX, 12)) == 1
    assert get_progress([0] * 5 + [2 * MIN_PARALLAX] * 5 + [0] * 5) == 0
    assert get_progress([0, 0, 0, 0.07, 0, 0]) == 0
    assert get_progress(([0] * 3 + [0.24] * 3) * 5, frame_rate=5) < 0.35


@pytest.mark.parametrize("subject", ["s05", "s10", "s22"])
def test_turning_head_becomes_live_and_stays_live(subject):
    flags = get_live_flags(render_turn(subject))
    assert not flags[0] and flags[-1]
    assert flags == sorted(flags)


def test_still_is_not_live():
    assert detect_orl_face("s05", 1).live is False


def test_photograph_raised_after_own_turn_is_not_live():
    turn = render_turn("s10")
    flags = get_live_flags([*turn, *[render_scene("s05")] * 20])
    assert flags[len(turn) - 1]
    assert not any(flags[len(turn) :])


def test_swapping_two_photographs_is_not_live():
    left, right = render_turning_head("s05", 1, -25), render_turning_head("s05", 1, 25)
    assert not any(get_live_flags(([left] * 8 + [right] * 8) * 2))


def rotate_print(image, phase):
    shrink = 25 * phase
    corners = np.float32([(100, 50), (220, 50), (220, 190), (100, 190)])
    moved = corners + np.float32(
        [(abs(shrink), shrink / 3), (0, -shrink / 3), (0, shrink / 3), (abs(shrink), -shrink / 3)]
    )
    return cv2.warpPerspective(image, cv2.getPerspectiveTransform(corners, moved), (320, 240), borderValue=60)


def bend_print(image, phase):
    ys, xs = np.indices(image.shape, np.float32)
    return cv2.remap(image, xs + np.float32(6 * phase) * np.cos((xs - 160) / 30), ys, cv2.INTER_LINEAR)


def light_print(image, phase):
    lamp = 0.35 + 0.9 * np.exp(-(((np.arange(320) - 160 - 60 * phase) / 45) ** 2))
    return np.uint8(np.minimum(image * lamp, 255))


@pytest.mark.parametrize("transform_print", [rotate_print, bend_print, light_print])
def test_manipulated_print_is_not_live(transform_print):
    image = render_scene("s05")
    assert not any(get_live_flags([transform_print(image, phase) for phase in np.sin(np.linspace(0, 2 * np.pi, 40))]))


def test_head_pose_follows_every_frame():
    results = process_video(
        [render_turning_head("s05", 1, yaw, roll_degrees=10) for yaw in SWEEP_DEGREES], build_snapshot()
    )
    yaws, _, rolls = np.array([result.faces[0].head_pose for result in results]).T
    assert np.corrcoef(yaws, SWEEP_DEGREES)[0, 1] > 0.97
    assert len(set(yaws)) == len(yaws)
    assert np.median(rolls) - detect_orl_face("s05", 1).head_pose.roll == pytest.approx(10, abs=3)
