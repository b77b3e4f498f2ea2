"""The liveness check at the kiosk: with synthetic faces, and with rendered attacks through the real pipeline."""

import random
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np
import pytest
from support.faces import METHOD, detect_orl_face, read_orl_image, render_scene, render_turning_head
from support.kiosk import ADA, IMPOSTOR, SyntheticFace, list_todays_check_ins

from eigenblock.core.faces.crop import crop_face
from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.frames import Frame
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.liveness import DIRECTIONS, MAX_SEQUENCE_ATTEMPTS, SEQUENCE_LENGTH, STEP_TIMEOUT_SECONDS
from eigenblock.core.kiosk.screens import Choice, Step, TurnCue
from eigenblock.core.kiosk.settings import KioskSettings, LivenessCheck, save_settings
from eigenblock.core.kiosk.state_machine import KioskStateMachine
from eigenblock.core.kiosk.synchronizer import StationSynchronizer
from eigenblock.core.pipeline import Pipeline

PRINT_OF_ADA = replace(ADA, liveness_progress=0.4)
POSE_BY_CUE = {
    TurnCue.CENTER: HeadPose(),
    TurnCue.LEFT: HeadPose(25, 0, 0),
    TurnCue.RIGHT: HeadPose(-25, 0, 0),
    TurnCue.UP: HeadPose(0, 15, 0),
    TurnCue.DOWN: HeadPose(0, -15, 0),
}


def set_liveness_check(simulator, check):
    save_settings(simulator.services, KioskSettings(liveness=check))
    simulator.advance_time(2)
    simulator.state_machine.context.presence.liveness.random = random.Random(0)


def show_pose(simulator, cue, face=ADA):
    return simulator.show_faces(replace(face, head_pose=POSE_BY_CUE[cue]), seconds=0.1)


def follow_cues(simulator, count, face=ADA):
    """Make the requested movement until `count` directions have been followed, and return them."""
    directions = []
    while len(directions) < count:
        directions += {simulator.screen.cue} & set(DIRECTIONS)
        show_pose(simulator, simulator.screen.cue, face)
    return directions


def get_last_live_value(simulator):
    return list_check_ins(simulator.services.gallery)[-1].live


def test_face_is_checked_in_only_once_live(simulator):
    screen = simulator.show_faces(PRINT_OF_ADA, seconds=10)
    assert (screen.step, screen.cue, screen.progress) == (Step.WELCOME, TurnCue.SIDE_TO_SIDE, 0.4)
    assert "Ada" not in screen.title + screen.detail and Choice.USE_PASSCODE in screen.choices
    assert list_todays_check_ins(simulator) == []
    assert simulator.show_faces(ADA, seconds=0.1).title == "Hello, Ada" and get_last_live_value(simulator) is True


@pytest.mark.parametrize("next_faces", [[], [replace(IMPOSTOR, liveness_progress=0)]], ids=["nobody", "unknown"])
def test_prompt_ends_with_its_visitor(simulator, next_faces):
    simulator.show_faces(PRINT_OF_ADA)
    assert simulator.show_faces(*next_faces).cue is None


def test_disabled_check_is_logged_as_not_passed(simulator):
    set_liveness_check(simulator, LivenessCheck.OFF)
    assert simulator.show_faces(PRINT_OF_ADA).title == "Hello, Ada" and get_last_live_value(simulator) is False


def test_passcode_needs_no_turn_but_keeping_sample_does(simulator):
    greeting = simulator.check_in_by_passcode("Ada", face=PRINT_OF_ADA)
    assert greeting.step is Step.GREETING and get_last_live_value(simulator) is False
    simulator.select_choice(Choice.ADD_FACE)
    assert simulator.show_faces(PRINT_OF_ADA, seconds=5).cue is TurnCue.SIDE_TO_SIDE
    assert simulator.show_faces(ADA, until=Step.OFFER).step is Step.OFFER


def test_crop_is_discarded_with_liveness(simulator):
    simulator.show_faces(IMPOSTOR)
    assert simulator.check_in_by_passcode("Ada", face=replace(IMPOSTOR, liveness_progress=0)).crop is None


def test_registration_captures_only_live_face(visitor):
    visitor.start_registration()
    screen = visitor.show_faces(SyntheticFace(4, liveness_progress=0), seconds=35, until=Step.INTERRUPTED)
    assert screen.title == "No head turn was seen"
    visitor.select_choice(Choice.RETRY)
    visitor.show_faces(SyntheticFace(4), seconds=10, until=Step.REVIEW)
    visitor.select_choice(Choice.SAVE)
    assert get_last_live_value(visitor) is True


def test_sequence_is_required_and_varies(simulator):
    set_liveness_check(simulator, LivenessCheck.SEQUENCE)
    sequences = set()
    for track in (11, 12, 13):
        face = replace(ADA, track=track)
        assert simulator.show_faces(face, seconds=2).step is Step.WELCOME
        sequences.add(tuple(follow_cues(simulator, SEQUENCE_LENGTH, face)))
        assert simulator.show_faces(face).title == "Hello, Ada"
        simulator.advance_time(86400)
    assert len(sequences) == 3 and get_last_live_value(simulator) is True


@pytest.mark.parametrize("interruption", [PRINT_OF_ADA, replace(ADA, track=9), SyntheticFace(2, track=2)])
def test_sequence_restarts_with_other_evidence(simulator, interruption):
    set_liveness_check(simulator, LivenessCheck.SEQUENCE)
    simulator.show_faces(ADA)
    follow_cues(simulator, SEQUENCE_LENGTH - 1)
    assert simulator.screen.progress > 0
    simulator.show_faces(interruption, seconds=0.1)
    assert simulator.show_faces(ADA).progress == 0


def test_looped_recording_of_all_directions_uses_up_attempts(simulator):
    set_liveness_check(simulator, LivenessCheck.SEQUENCE)
    simulator.show_faces(ADA)
    for _, direction in zip(range(40), cycle(DIRECTIONS), strict=False):
        show_pose(simulator, direction)
        show_pose(simulator, TurnCue.CENTER)
    assert "did not match" in simulator.screen.detail and list_todays_check_ins(simulator) == []


def test_unanswered_sequence_times_out(simulator):
    set_liveness_check(simulator, LivenessCheck.SEQUENCE)
    assert "did not match" in simulator.show_faces(ADA, seconds=MAX_SEQUENCE_ATTEMPTS * STEP_TIMEOUT_SECONDS + 3).detail


def render_turn(subject):
    return [render_turning_head(subject, 4, yaw) for yaw in (*np.linspace(-25, 25, 20), *np.linspace(25, 0, 10))]


def render_bent_print(step):
    ys, xs = np.indices((240, 320), np.float32)
    bend = np.float32(np.sin(step / 4) * 8) * (1 - ((xs - 160) / 46) ** 2).clip(0)
    return cv2.remap(render_scene("s05"), xs - bend, ys, cv2.INTER_LINEAR)


def render_lit_print(step):
    gain = 1 + 0.5 * np.sin(step / 4) * np.clip((np.arange(320) - 160) / 46, -1, 1)
    return np.clip(render_scene("s05") * gain, 0, 255).astype(np.uint8)


ATTACKS = {
    "own turn, then a print": lambda: render_turn("s22") + [render_scene("s05")] * 20,
    "swapped views": lambda: [render_turning_head("s05", 4, yaw) for yaw in (0, 25, 0, -25, 0) for _ in range(8)],
    "rotated print": lambda: [render_scene("s05", roll_degrees=20 * np.sin(step / 4)) for step in range(30)],
    "bent print": lambda: [render_bent_print(step) for step in range(30)],
    "moving lamp": lambda: [render_lit_print(step) for step in range(30)],
}


def play_images(services, images):
    """Enroll the ORL subject s05, play `images` and a frontal view at 15 fps, and return the last screen."""
    with services.begin_transaction() as transaction:
        crops = [crop_face(read_orl_image("s05", n), detect_orl_face("s05", n).landmarks) for n in (1, 2, 3, 4)]
        transaction.add_person("Ada", crops)
    synchronizer = StationSynchronizer(services, METHOD)
    synchronizer.synchronize()
    state_machine, pipeline = KioskStateMachine(synchronizer), Pipeline(METHOD, synchronizer.status.snapshot)
    for index, image in enumerate([*images, *[render_scene("s05")] * 10]):
        services.clock.advance(1 / 15)
        state_machine.process_result(pipeline.process(Frame.of_video(image, index, index / 15)))
    return state_machine.screen


def test_turning_head_checks_in(sqlite_services):
    assert play_images(sqlite_services, render_turn("s05")).title == "Hello, Ada"


@pytest.mark.parametrize("attack", ATTACKS)
def test_attack_is_identified_but_not_checked_in(sqlite_services, attack):
    assert play_images(sqlite_services, ATTACKS[attack]()).cue is TurnCue.SIDE_TO_SIDE
    assert list_check_ins(sqlite_services.gallery) == []
