"""The scripts that reproduce the papers' experiments and train the paper method."""

import csv
import shutil

import numpy as np
import pytest
import train_paper
from papers import apidq, baselines, qceb
from papers.dataset import DatasetImage
from papers.lfw import LabeledFace, load_faces
from support.faces import ORL_DIRECTORY, SUBJECTS, detect_orl_face, read_orl_image
from support.paper import crop_subject_faces, read_astronaut

from eigenblock.core.methods.paper import PaperMethod, PaperModel
from eigenblock.core.pipeline import Pipeline


def test_zigzag_order_matches_jpeg():
    assert baselines.ZIGZAG_ORDER[:10] == [0, 1, 8, 16, 9, 2, 3, 10, 17, 24]


def test_linear_ramp_falls_in_one_polar_bin():
    histogram = baselines.compute_polar_histogram(np.tile(5 * np.arange(20), (20, 1)).T)  # dIx = 0, dIy = 5
    assert histogram[1 + 2 * 8 + 2] == 1


def test_mean_rank1_averages_over_every_split():
    histograms = np.array([[[0], [1]], [[10], [3]]], np.float32)  # with image 0 enrolled, 3 is nearer to 0 than to 10
    assert apidq.compute_mean_rank1(histograms) == 0.75


def test_all_five_methods_select_template_present_in_image():
    templates = [read_orl_image(subject, 1)[:96, :88].copy() for subject in SUBJECTS[:3]]
    image = read_astronaut()[300:460, 100:300].copy()
    image[24:120, 40:128] = templates[1]
    matchers = [
        baselines.EigenfaceMatcher(templates),
        baselines.FullBlockMatcher(templates, baselines.create_zigzag_extractor(8), 100),
        baselines.FullBlockMatcher(templates, baselines.fit_pca_extractor(templates, 8), 100),
        baselines.FullBlockMatcher(templates, baselines.create_normalized_zigzag_extractor(8), 0.6),
        baselines.SelectiveMatcher(templates, PaperMethod()),
    ]
    for matcher in matchers:
        features = matcher.extract_features(image)
        assert np.argmax([matcher.match_template(features, index) for index in range(3)]) == 1


def test_yale_experiments_on_translated_copies():
    pipeline = Pipeline(PaperMethod())
    images = [
        DatasetImage(index, name, np.pad(read_orl_image(subject, 1), ((30, 30), (shift, 60 - shift)), "edge"), pipeline)
        for index, subject in enumerate(SUBJECTS[:3])
        for name, shift in (("normal", 24), ("translated", 40))
    ]
    tables = qceb.run_yale_experiments(images, pipeline.method, np.random.default_rng(0))
    gate_rows, method_rows, *_ = (rows for _, _, rows in tables)
    assert gate_rows[0][1] == "100.0% (3 of 3)"
    assert method_rows[4][:2] == ["5. QCEB, selective", "0.0% (0 of 3)"]


def test_load_faces_reads_landmark_table_and_refines_only_eyes(tmp_path):
    landmarks = detect_orl_face("s05", 1).landmarks
    shutil.copytree(ORL_DIRECTORY / "s05", tmp_path / "lfw" / "s05")
    with (tmp_path / "lfw_landmarks.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["file"], ["s05/01.png", *landmarks.ravel().tolist()]])
    (face,) = load_faces(tmp_path)
    assert face.person == "s05"
    np.testing.assert_array_equal(face.image, read_orl_image("s05", 1))
    np.testing.assert_allclose(face.landmarks[2:], landmarks[2:], atol=1e-4)
    assert 0 < np.abs(face.landmarks[:2] - landmarks[:2]).max() < 3


def test_training_is_reproducible_and_model_round_trips(tmp_path, monkeypatch):
    monkeypatch.setattr(train_paper, "TRIAL_COUNT", 200)
    crops = [crop for subject in SUBJECTS for crop in crop_subject_faces(subject)]
    faces = [LabeledFace(str(index), crop.image, crop.landmarks) for index, crop in enumerate(crops)]
    first, second = (train_paper.train_model(faces, np.random.default_rng(3)) for _ in range(2))
    second.save(tmp_path / "paper.npz")
    loaded = PaperModel.load(tmp_path / "paper.npz")
    assert (first.template == loaded.template).all()
    assert first.thresholds == pytest.approx(loaded.thresholds)
    assert (first.eigenblocks.quantized_vectors == loaded.eigenblocks.quantized_vectors).all()
    detector = PaperMethod(model=loaded).detector
    assert detector.detect_faces(detector.compute_block_features(read_astronaut())).peaks
