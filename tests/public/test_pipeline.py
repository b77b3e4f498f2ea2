"""Pins the documented pipeline API, and the strings that reach JSON output or stored files."""

from dataclasses import fields

import numpy as np
import pytest

from eigenblock.core.evaluation.metrics import RATE_TITLES, Metrics
from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, load_method
from eigenblock.core.methods.paper import PaperModel, PaperParameters
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import read_picture
from eigenblock.resources import RESOURCE_DIRECTORY


def read_frame(image_number):
    return Frame.of_still(read_picture(RESOURCE_DIRECTORY / "pictures" / "orl" / "s05" / f"{image_number:02}.png"))


def test_pipeline_defaults_and_result_attributes():
    pipeline = Pipeline()
    pipeline.warm_up()
    assert (pipeline.method.name, len(pipeline.roster), pipeline.strictness) == ("learned", 0, "normal")
    result = pipeline.process(read_frame(1))
    assert list(result.ms) == ["blocks", "votes", "landmarks", "describe", "match", "total"]
    (face,) = result.faces
    assert (face.label, face.track, face.decision.person, face.decision.nearest) == ("Unknown", 1, None, None)
    assert (len(face.box), face.eyes.shape, face.landmarks.shape) == (4, (2, 2), (12, 2))


@pytest.mark.parametrize("method_name", ["learned", "paper"])
def test_pipeline_keywords_and_decision_attributes(method_name):
    method = load_method(method_name)
    (enrolled,) = Pipeline(method).process(read_frame(1)).faces
    snapshot = GallerySnapshot.from_people(method.embedder.model_version, [("7", "Ada", [enrolled.descriptor])])
    (face,) = Pipeline(method=method, roster=snapshot, strictness="strict").process(read_frame(1)).faces
    person = face.decision.person
    assert (face.label, face.decision.reason, person.id, person.name) == ("Ada", "match", "7", "Ada")
    assert person == face.decision.nearest
    assert person.score > face.decision.threshold


@pytest.mark.parametrize(
    ("method_name", "model_version", "descriptor_size"),
    [("learned", "learned-2-6bd29a60", 314), ("paper", "paper-1-filter-5", 845)],
)
def test_stored_model_version_and_descriptor_size(method_name, model_version, descriptor_size):
    embedder = load_method(method_name).embedder
    assert (embedder.model_version, embedder.descriptor_size) == (model_version, descriptor_size)


def test_enum_values():
    assert list(MethodName) == ["learned", "paper", "onnx"]
    assert list(Strictness) == ["strict", "normal", "lenient"]
    assert list(Reason) == [
        "match",
        "held",
        "nobody enrolled",
        "no match",
        "look alikes",
        "poor view",
        "not calibrated",
    ]


def test_evaluation_rate_keys():
    expected = ["not_found", "rank1", "named", "missed", "misnamed", "strangers_named"]
    assert list(Metrics([]).compute_rates()) == list(RATE_TITLES) == expected


def test_paper_parameter_names():
    assert [field.name for field in fields(PaperParameters)] == [
        "block_size",
        "directions",
        "min_contrast",
        "min_direction",
        "mixed_ratio",
        "features",
        "sigma",
        "peak_threshold",
        "filter_size",
        "band_weights",
    ]


def test_paper_model_array_keys(tmp_path):
    PaperModel.load().save(tmp_path / "paper.npz")
    with np.load(tmp_path / "paper.npz") as arrays:
        assert set(arrays) == {"means", "vectors", "template", "stranger_distances", "thresholds"}
