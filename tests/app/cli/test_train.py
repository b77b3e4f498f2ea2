import os
import shutil

import numpy as np
import pytest
from support.cli import run_cli
from support.paper import ASTRONAUT_PATH
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.methods import load_method
from eigenblock.core.methods.paper import MODEL_PATH, PaperModel
from eigenblock.core.training import paper_model

ORL_DIRECTORY = IMAGE_DIRECTORY / "orl"


@pytest.fixture(autouse=True)
def limit_face_count(monkeypatch):
    monkeypatch.setattr(paper_model, "MAX_FACE_COUNT", 20)


def test_model_from_a_flat_directory_is_reproducible_and_detects_an_unseen_face(qapp, tmp_path):
    (tmp_path / "faces").mkdir()
    for path in ORL_DIRECTORY.glob("*/*.png"):
        shutil.copy(path, tmp_path / "faces" / f"{path.parent.name}-{path.name}")
    for name in "first.npz", "second.npz":
        result = run_cli("train", tmp_path / "faces", "--out", tmp_path / name)
        assert result.status == 0
        assert "Frontal faces: 20." in result.stdout
    model = PaperModel.load(tmp_path / "first.npz")
    assert (model.template == PaperModel.load(tmp_path / "second.npz").template).all()
    assert (model.template != PaperModel.load().template).any()
    assert run_cli("inspect", ASTRONAUT_PATH, "--model", tmp_path / "first.npz", "--out", tmp_path).status == 0
    with np.load(tmp_path / "arrays.npz") as arrays:
        assert (arrays["method"], arrays["model"]) == ("paper", str(tmp_path / "first.npz"))
        assert (arrays["class_means"] == model.eigenblocks.means).all()
        assert len(arrays["landmarks"]) == 1


def test_model_retains_the_parameters_it_was_trained_with(tmp_path):
    (tmp_path / "six.toml").write_text("directions = 6")
    run_cli("train", ORL_DIRECTORY, "--out", tmp_path / "six.npz", "--parameters", tmp_path / "six.toml")
    method = load_method(model=tmp_path / "six.npz")
    assert method.parameters.directions == 6
    assert (method.detector.eigenblocks.means == PaperModel.load(tmp_path / "six.npz").eigenblocks.means).all()


def test_too_few_faces_leave_an_existing_model_unchanged(tmp_path):
    shutil.copy(ASTRONAUT_PATH, tmp_path)
    (tmp_path / "model.npz").write_bytes(b"previous")
    (tmp_path / "notes.txt").write_text("text")
    result = run_cli("train", tmp_path, "--out", tmp_path / "model.npz")
    assert result.status == 1
    assert "notes.txt: is not an image" in result.stderr and "model.npz" not in result.stderr
    assert "needs at least 10 frontal faces" in result.stderr
    assert (tmp_path / "model.npz").read_bytes() == b"previous"


@pytest.mark.parametrize("name", ["photo.jpg", "missing/model.npz", "directory.npz", "read-only/model.npz"])
def test_invalid_output_path_is_a_usage_error(tmp_path, name, monkeypatch):
    for directory_name in "directory.npz", "read-only":
        (tmp_path / directory_name).mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: "read-only" not in str(path))  # root ignores the mode bits
    assert run_cli("train", ORL_DIRECTORY, "--out", tmp_path / name).status == 2


def test_invalid_model_is_reported(tmp_path):
    (tmp_path / "truncated.npz").write_bytes(MODEL_PATH.read_bytes()[:5000])
    with np.load(MODEL_PATH) as arrays:
        np.savez(tmp_path / "reshaped.npz", **{**arrays, "means": arrays["means"][:2]})
    for name, expected_text in ("truncated", "is not a model"), ("reshaped", "is not a model"), ("none", "Cannot read"):
        result = run_cli("identify", ASTRONAUT_PATH, "--model", tmp_path / f"{name}.npz")
        assert result.status == 1
        assert expected_text in result.stderr
