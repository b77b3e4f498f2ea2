"""Guided capture on synthetic frames."""

from dataclasses import replace
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.enrollment import FPS, METHOD, find_identities, make_face
from support.gallery import make_texture

from eigenblock.core.enrollment.cluster import MAX_CLUSTER_SAMPLES
from eigenblock.core.enrollment.guided_capture import GuidedCapture, Prompt
from eigenblock.core.faces.quality import QualityIssue
from eigenblock.core.frames import Frame
from eigenblock.core.results import FrameResult


class CaptureSimulator:
    def __init__(self, with_turns=False):
        self.capture, self._frame_indices = GuidedCapture(METHOD, with_turns), count()

    def show_frames(self, seconds, identity=0, faces=None, is_frozen=False):
        """Process `seconds` of frames, and return the last prompt."""
        faces = tuple([make_face()] if faces is None else faces)
        for index in islice(self._frame_indices, round(seconds * FPS)):
            frame = Frame.of_video(make_texture(identity, 0 if is_frozen else index), index, index / FPS)
            prompt = self.capture.process_result(FrameResult(frame, faces, None, {}))
        return prompt


def test_capture_completes_with_diverse_samples():
    simulator = CaptureSimulator()
    assert simulator.show_frames(1) is Prompt.HOLD_STILL
    assert 0.3 < simulator.capture.progress < 0.6
    assert simulator.show_frames(1.5) is Prompt.DONE
    assert (len(simulator.capture.crops), simulator.capture.progress) == (MAX_CLUSTER_SAMPLES, 1)


def test_frozen_frame_gives_one_sample():
    simulator = CaptureSimulator()
    assert simulator.show_frames(3, is_frozen=True) is Prompt.DONE
    assert len(simulator.capture.candidates) == 1


@pytest.mark.parametrize(
    ("faces", "prompt"),
    [
        ([], Prompt.NO_FACE),
        ([make_face(), make_face(2, shift=300)], Prompt.ONE_PERSON),
        ([make_face(), make_face(2, scale=0.5, shift=60)], Prompt.ONE_PERSON),
        ([make_face(eye_distance=18)], Prompt.CLOSER),
        ([make_face(clipped_fraction=0.9)], Prompt.MORE_LIGHT),
        ([make_face(issue=QualityIssue.BLURRED)], Prompt.HOLD_STILL),
        ([make_face(yaw_degrees=30)], Prompt.FACE_CAMERA),
        ([make_face(issue=QualityIssue.TURNED_AWAY)], Prompt.FACE_CAMERA),
        ([make_face(issue=QualityIssue.OCCLUDED)], Prompt.UNCOVER),
    ],
)
def test_unusable_frame_gives_prompt_and_no_sample(faces, prompt):
    simulator = CaptureSimulator()
    assert simulator.show_frames(3, faces=faces) is prompt
    assert (simulator.capture.candidates, simulator.capture.progress) == ([], 0)


def test_background_face_is_ignored():
    assert CaptureSimulator().show_frames(3, faces=[make_face(), make_face(2, scale=0.5, shift=300)]) is Prompt.DONE


def test_turns_are_requested_but_optional():
    turning, frontal = CaptureSimulator(with_turns=True), CaptureSimulator(with_turns=True)
    assert turning.show_frames(1.5) is Prompt.TURN_LEFT
    assert turning.show_frames(0.6, faces=[make_face(yaw_degrees=-15)]) is Prompt.TURN_LEFT
    assert turning.show_frames(0.6, faces=[make_face(yaw_degrees=15)]) is Prompt.TURN_RIGHT
    assert turning.show_frames(0.6, faces=[make_face(yaw_degrees=-15)]) is Prompt.DONE
    assert frontal.show_frames(7) is Prompt.DONE


@pytest.mark.parametrize("track", [1, 2])
def test_identity_change_restarts_capture_and_is_reported(track):
    simulator = CaptureSimulator()
    simulator.show_frames(1.5)
    assert simulator.show_frames(6, identity=1, faces=[make_face(track)]) is Prompt.DONE
    assert simulator.capture.identity_changed
    assert find_identities(simulator.capture.candidates) == {1}


def test_mismatch_during_turn_is_dropped_without_restart():
    simulator = CaptureSimulator(with_turns=True)
    simulator.show_frames(1.5)
    assert simulator.show_frames(6, identity=1) is Prompt.DONE
    assert find_identities(simulator.capture.candidates) == {0}


def test_brief_mismatch_on_same_track_prompts_and_retains_progress():
    simulator = CaptureSimulator()
    simulator.show_frames(1)
    progress = simulator.capture.progress
    assert simulator.show_frames(2.5, identity=1) is Prompt.FACE_CAMERA
    assert simulator.capture.progress == progress
    assert simulator.show_frames(1.5) is Prompt.DONE
    assert not simulator.capture.identity_changed
    assert find_identities(simulator.capture.candidates) == {0}


def test_transient_face_is_dropped():
    simulator = CaptureSimulator()
    simulator.show_frames(1)
    simulator.show_frames(0.5, identity=1)
    assert simulator.show_frames(1.5) is Prompt.DONE
    assert not simulator.capture.identity_changed
    assert find_identities(simulator.capture.candidates) == {0}


def test_look_alike_on_new_track_is_dropped(monkeypatch):
    monkeypatch.setattr(METHOD, "policy", replace(METHOD.policy, same_identity_threshold=0.7))
    simulator = CaptureSimulator()
    simulator.show_frames(1)
    before = simulator.capture.candidates
    simulator.show_frames(0.8, faces=[make_face(track=2)])
    assert simulator.capture.candidates == before


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2), st.sampled_from([0.2, 1.3, 3.3])), min_size=1, max_size=6)
)
def test_candidates_always_have_one_identity(visits):
    simulator = CaptureSimulator(with_turns=True)
    for identity, track, seconds in visits:
        simulator.show_frames(seconds, identity, [make_face(track)])
        assert len(find_identities(simulator.capture.candidates)) <= 1
