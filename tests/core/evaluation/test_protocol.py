import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sources import create_scene, write_video

from eigenblock.core.evaluation.error_examples import collect_error_examples
from eigenblock.core.evaluation.metrics import Rate
from eigenblock.core.evaluation.protocol import EvaluationPlan, run_evaluation
from eigenblock.core.evaluation.recognizer import PipelineRecognizer
from eigenblock.core.identification import identify_sources
from eigenblock.core.methods import load_method
from eigenblock.core.pipeline import Pipeline


@given(st.integers(2, 40))
def test_each_person_is_impostor_exactly_once(person_count):
    people = list(map(str, range(person_count)))
    galleries = EvaluationPlan().assign_gallery_members(people)
    assert all(sum(person not in members for members in galleries) == 1 for person in people)


@given(st.integers(1, 40), st.integers(1, 50))
def test_galleries_are_distinct_and_have_requested_size(person_count, gallery_size):
    galleries = EvaluationPlan(gallery_size=gallery_size).assign_gallery_members(list(map(str, range(person_count))))
    assert {len(members) for members in galleries} == {min(gallery_size, person_count)}
    assert len(set(map(frozenset, galleries))) == len(galleries)


@pytest.mark.parametrize(("file_count", "enrolled_count"), [(1, 1), (2, 1), (3, 2), (4, 3), (9, 3)])
def test_enrollment_and_probe_files_are_disjoint(file_count, enrolled_count):
    files = list(range(file_count))
    assert EvaluationPlan().split_files(files) == (files[:enrolled_count], files[enrolled_count:])


def test_evaluation_and_identification_use_same_analysis_resolution(tmp_path):
    """The face is too small to be detected at the real-time resolution."""
    (tmp_path / "Ada").mkdir()
    cv2.imwrite(str(tmp_path / "Ada" / "1.png"), create_scene("s05", 1))
    video_path = tmp_path / "Ada" / "2.avi"
    write_video(video_path, [create_scene("s05", 2, size=(1280, 720))] * 2)
    method = load_method()
    evaluation = run_evaluation(PipelineRecognizer(method), tmp_path, EvaluationPlan())
    with identify_sources([str(video_path)], lambda: Pipeline(method), lambda _, result: result.faces) as results:
        expected_boxes = [face.box for faces in results for face in faces]
    assert len(expected_boxes) == 2
    assert [prediction.box for trial in evaluation.trials for prediction in trial.predictions] == expected_boxes


def test_rotation_applies_to_enrollment_probes_and_thumbnails(tmp_path):
    (tmp_path / "Ada").mkdir()
    for index, image in enumerate([create_scene("s05", 1), create_scene("s05", 2), create_scene("s10", 1)]):
        cv2.imwrite(str(tmp_path / "Ada" / f"{index}.png"), np.rot90(image))
    recognizer = PipelineRecognizer(load_method())
    evaluation = run_evaluation(recognizer, tmp_path, EvaluationPlan(enrolled_file_count=1, rotation_degrees=90))
    assert evaluation.metrics.compute_rates()["named"] == Rate(1, 2)
    (example,) = collect_error_examples(evaluation, recognizer.find_face_box)["missed"]
    assert [thumbnail.caption for thumbnail in example.thumbnails] == ["asked", "Ada, enrolled"]
