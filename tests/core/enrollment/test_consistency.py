import numpy as np
import pytest
from support.faces import METHOD, detect_orl_face, read_orl_image
from support.onnx_model import write_calibrated_model

from eigenblock.core.enrollment import consistency
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot, ModelMismatchError
from eigenblock.core.methods import load_method

IMAGES_BY_ID = {"a": ("s05", 1, 2), "b": ("s06", 1), "c": ("s34", 1, 2, 3), "d": ("s05", 1, 3), "e": ("s10", 1)}


def build_snapshot(method):
    def compute_descriptor(subject, number):
        landmarks = detect_orl_face(subject, number).landmarks
        return method.embedder.compute_descriptor(read_orl_image(subject, number), landmarks)

    people = [
        (person_id, subject, [compute_descriptor(subject, number) for number in numbers])
        for person_id, (subject, *numbers) in IMAGES_BY_ID.items()
    ]
    return GallerySnapshot.from_people(method.embedder.model_version, people)


@pytest.mark.parametrize("name", ["learned", "paper", "onnx"])
def test_stacked_descriptors_give_the_similarities_of_single_ones(name, tmp_path):
    method = load_method(name, write_calibrated_model(tmp_path / "model.onnx") if name == "onnx" else None)
    snapshot = build_snapshot(method)
    expected = [method.embedder.compute_person_similarities(row, snapshot) for row in snapshot.descriptors]
    actual = method.embedder.compute_person_similarities(snapshot.descriptors, snapshot)
    np.testing.assert_allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize(("block_size", "expected_counts"), [(1, [0, 1, 2, 3]), (3, [0, 3]), (100, [0])])
def test_duplicate_is_reported_once_for_any_block_size(block_size, expected_counts, monkeypatch):
    monkeypatch.setattr(consistency, "MAX_BLOCK_SIMILARITIES", block_size * len(IMAGES_BY_ID))
    progress = []
    matches = consistency.find_duplicate_identities(
        METHOD, build_snapshot(METHOD), {"a", "c", "d", "e"}, lambda *counts: progress.append(counts)
    )
    assert [(person_id, other.id) for person_id, other in matches] == [("a", "d")]
    assert progress == [(count, 4) for count in expected_counts]


def test_duplicate_search_accepts_an_empty_snapshot_and_rejects_another_model():
    assert not list(consistency.find_duplicate_identities(METHOD, EMPTY_SNAPSHOT, {"a"}))
    with pytest.raises(ModelMismatchError):
        list(consistency.find_duplicate_identities(METHOD, build_snapshot(load_method("paper")), {"a"}))
