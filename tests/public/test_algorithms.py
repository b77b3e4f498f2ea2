"""Documented and stored names of the algorithms. Changing one breaks users' code or files."""

from dataclasses import asdict

import numpy as np
import pytest

from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.geometry import LANDMARK_NAMES
from eigenblock.core.faces.quality import QualityIssue
from eigenblock.core.methods.paper import PaperModel, PaperParameters
from eigenblock.core.qceb.vote_detector import VoteDetector
from eigenblock.resources import RESOURCE_DIRECTORY


def test_base_error_text_is_its_message():
    assert issubclass(EigenblockError, Exception)
    assert str(EigenblockError("a.jpg is empty")) == "a.jpg is empty"


def test_quality_issue_values():
    assert list(QualityIssue) == ["too small", "blurred", "turned away", "covered"]


def test_landmark_order():
    assert " ".join(LANDMARK_NAMES) == (
        "eye_l eye_r eye_l_outer eye_l_inner eye_r_inner eye_r_outer nose_tip mouth_l mouth_r lip_top lip_bottom chin"
    )


def test_paper_parameter_names_and_defaults():
    assert asdict(PaperParameters()) == {
        "block_size": 8,
        "directions": 9,
        "min_contrast": 5,
        "min_direction": 0.3,
        "mixed_ratio": 0.8,
        "features": 8,
        "sigma": 0.9,
        "peak_threshold": 0.08,
        "filter_size": 5,
        "band_weights": (1, 1, 0, 1, 1),
    }


@pytest.mark.parametrize(
    ("model_class", "file_name", "expected_keys"),
    [
        (VoteDetector, "votes.npz", {"means", "vectors", "contrast", "weights", "unit", "priors", "threshold"}),
        (PaperModel, "paper.npz", {"means", "vectors", "template", "stranger_distances", "thresholds"}),
    ],
)
def test_model_file_keys_and_round_trip(tmp_path, model_class, file_name, expected_keys):
    bundled_path = RESOURCE_DIRECTORY / "models" / file_name
    model_class.load(bundled_path).save(tmp_path / file_name)
    with np.load(bundled_path) as bundled, np.load(tmp_path / file_name) as saved:
        assert set(bundled) == set(saved) == expected_keys
        for key in expected_keys:
            np.testing.assert_array_equal(saved[key], bundled[key])
