import itertools
from dataclasses import replace

import numpy as np
import pytest
from support.faces import METHOD, SUBJECTS, build_snapshot, detect_orl_face, get_names, process_video, render_scene

from eigenblock.core.apidq.metric import COHORT_TERM, COHORT_WEIGHT
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.frames import Frame
from eigenblock.core.pipeline import Pipeline


def render_with_centered_eyes(subject):
    x, y = detect_orl_face(subject, 4).eyes.mean(axis=0)
    return render_scene(subject, x=206 - x, y=166 - y)


def occlude_below_row(image, row):
    return np.vstack([image[:row], np.full((240 - row, 320), 150, np.uint8)])


def assert_single_identified_track(results, subject):
    assert [get_names(result) for result in results] == [[subject]] * len(results)
    assert {result.faces[0].track for result in results} == {1}


def test_moving_face_retains_track_with_detection_every_third_frame():
    images = (render_scene("s05", x=80 + 4 * index, zoom=1 + index / 100) for index in range(40))
    results = process_video(images, build_snapshot("s05", "s06"))
    assert_single_identified_track(results, "s05")
    assert sum(result.detection is not None for result in results) == 14


def test_face_is_tracked_to_45_degrees_of_roll():
    images = (render_scene("s06", roll_degrees=angle) for angle in range(0, 46, 3))
    results = process_video(images, build_snapshot("s06"))
    assert_single_identified_track(results, "s06")
    first, last = (SimilarityTransform.from_landmarks(results[index].faces[0].landmarks) for index in (0, -1))
    assert last.roll_degrees - first.roll_degrees == pytest.approx(45, abs=5)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_identity_persists_through_partial_occlusion(subject):
    images = [render_scene(subject) for _ in range(40)]
    for index, image in enumerate(images):
        image[100:, 60 + 5 * index : 90 + 5 * index] = 150
    assert_single_identified_track(process_video(images, build_snapshot(subject)), subject)


def test_cut_to_another_person_at_same_position_starts_new_track():
    for first, second in itertools.permutations(SUBJECTS, 2):
        images = [render_with_centered_eyes(first)] * 4 + [render_with_centered_eyes(second)] * 2
        results = process_video(images, build_snapshot(first))
        assert [get_names(result) for result in results[4:]] == [[None]] * 2
        assert results[4].faces[0].track != results[3].faces[0].track


def test_identity_is_dropped_after_swap_behind_full_occlusion():
    before, after = render_with_centered_eyes("s05"), render_with_centered_eyes("s06")
    occluding = [occlude_below_row(before, row) for row in range(200, 60, -10)]
    revealing = [occlude_below_row(after, row) for row in range(70, 200, 10)]
    results = process_video([before] * 3 + occluding + revealing + [after], build_snapshot("s05"))
    assert not any("s05" in get_names(result) for result in results[3 + len(occluding) :])


def test_track_ends_in_first_frame_without_face():
    results = process_video([render_scene("s05")] * 2 + [render_scene()], build_snapshot("s05"))
    assert [get_names(result) for result in results] == [["s05"], ["s05"], []]


@pytest.mark.parametrize("arrival_index", [3, 4, 5])
def test_new_face_is_detected_within_100_ms(arrival_index):
    one_face = render_scene("s05", x=70)
    two_faces = render_scene("s06", x=220, background=one_face)
    results = process_video([one_face] * arrival_index + [two_faces] * 3, build_snapshot("s05", "s06"))
    assert sorted(get_names(results[-1])) == ["s05", "s06"]


def test_include_detection_changes_no_decision():
    images = [render_scene()] * 4 + [render_scene("s05", x=100 + 3 * index) for index in range(12)]
    excluded, included = (
        process_video(images, build_snapshot("s05"), include_detection=flag) for flag in (False, True)
    )
    assert all(result.detection for result in included)
    assert [[face.decision for face in result.faces] for result in excluded] == [
        [face.decision for face in result.faces] for result in included
    ]


def test_snapshot_change_applies_in_next_frame():
    pipeline = Pipeline(METHOD, build_snapshot("s05"))
    assert get_names(pipeline.process(Frame.of_video(render_scene("s05"), 0, 0.0))) == ["s05"]
    pipeline.roster = build_snapshot("s06")
    assert get_names(pipeline.process(Frame.of_video(render_scene("s05"), 1, 0.03))) == [None]


@pytest.mark.parametrize(("next_time", "expected_track"), [(5.1, 1), (4.9, 2), (6.1, 2)])
def test_time_discontinuity_ends_tracks(next_time, expected_track):
    pipeline, image = Pipeline(METHOD), render_scene("s05")
    pipeline.process(Frame.of_video(image, 0, 5.0))
    assert pipeline.process(Frame.of_video(image, 1, next_time)).faces[0].track == expected_track


@pytest.mark.parametrize(
    ("unmatched_frame_count", "margin", "expected_name"), [(5, 0.02, "s05"), (20, 0.02, None), (20, 0.08, "s05")]
)
def test_threshold_is_raised_after_unmatched_timeout(unmatched_frame_count, margin, expected_name):
    pipeline, image, snapshot = Pipeline(METHOD, build_snapshot("s06")), render_scene("s05"), build_snapshot("s05")
    for index in range(unmatched_frame_count):
        assert get_names(pipeline.process(Frame.of_video(image, index, index / 30))) == [None]
    # The cohort term only offsets the score, so it can set the margin exactly.
    decision = process_video([image], snapshot)[0].faces[0].decision
    snapshot.descriptors[:, COHORT_TERM] += (decision.nearest.score - decision.threshold - margin) / COHORT_WEIGHT
    pipeline.roster = replace(snapshot)
    result = pipeline.process(Frame.of_video(image, unmatched_frame_count, unmatched_frame_count / 30))
    assert get_names(result) == [expected_name]
