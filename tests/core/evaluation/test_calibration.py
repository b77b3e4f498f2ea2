import numpy as np
import pytest

from eigenblock.core.evaluation import calibration
from eigenblock.core.evaluation.calibration import CalibrationError, PersonDescriptors, calibrate_thresholds
from eigenblock.core.matching.cosine import compute_template_similarities, normalize_vectors
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods.onnx import create_policy


def create_people(person_count, seed=0, bias=0.0):
    """Return people of one enrolled descriptor and one probe. `bias` is a component that everyone shares."""
    generator = np.random.default_rng(seed)
    vectors = bias + generator.normal(size=(person_count, 1, 128)) + 0.4 * generator.normal(size=(person_count, 2, 128))
    return {f"p{index}": PersonDescriptors(*np.split(rows, 2)) for index, rows in enumerate(normalize_vectors(vectors))}


@pytest.mark.parametrize("bias", [0.0, 0.7])
@pytest.mark.parametrize("gallery_size", [1, 100, 5000])
def test_thresholds_from_few_people_meet_the_bounds_on_other_people(gallery_size, bias):
    policy = create_policy(calibrate_thresholds(create_people(40, bias=bias), "test").thresholds)
    members = create_people(gallery_size, seed=1, bias=bias)
    snapshot = GallerySnapshot.from_people("test", [(name, name, person.enrolled) for name, person in members.items()])

    def identify_probe(person):
        similarities = compute_template_similarities(np.float32(person.probes[0]), snapshot)
        candidate = policy.decide_identity(similarities, snapshot, Strictness.NORMAL).person
        return candidate and candidate.name

    assert np.mean([bool(identify_probe(person)) for person in create_people(600, 2, bias).values()]) <= 0.005
    assert np.mean([identify_probe(members[name]) == name for name in list(members)[:100]]) >= 0.95


def test_one_person_under_two_names_raises_the_thresholds_and_is_reported():
    people = create_people(40)
    baseline = calibrate_thresholds(people, "test")
    people["twin"] = PersonDescriptors(people["p7"].probes, people["p7"].probes[:0])
    people["p7"] = PersonDescriptors(people["p7"].enrolled, people["p7"].probes[:0])
    result = calibrate_thresholds(people, "test")
    assert set(result.closest_people) == {"p7", "twin"}
    assert result.thresholds.normal > baseline.thresholds.normal + 0.2


def test_too_few_people_are_rejected():
    with pytest.raises(CalibrationError, match="Too few people to calibrate: 29, and at least 30"):
        calibrate_thresholds(create_people(29), "test")


def test_model_that_separates_nobody_is_rejected():
    with pytest.raises(CalibrationError, match="does not separate"):
        calibrate_thresholds(create_people(40, bias=100), "test")


def test_pair_count_is_bounded(monkeypatch):
    monkeypatch.setattr(calibration, "MAX_PAIR_COUNT", 5000)
    assert 2500 < calibrate_thresholds(create_people(100), "test").impostor_pair_count <= 5000
