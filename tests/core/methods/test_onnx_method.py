import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx import helper
from support.faces import detect_orl_face, get_names, read_orl_image, render_scene
from support.onnx_model import THRESHOLDS, fit_weights, pool_face, save_graph, write_calibrated_model, write_model

from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.alignment import align_to_template
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.frames import Frame
from eigenblock.core.matching.cosine import normalize_vectors
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, MethodSpec, load_method
from eigenblock.core.methods.onnx_config import ModelError, Thresholds, load_config, save_thresholds
from eigenblock.core.pipeline import Pipeline


@pytest.fixture
def model_path(tmp_path):
    return tmp_path / "tïny model.onnx"


@pytest.fixture
def method(model_path):
    return load_method("onnx", write_calibrated_model(model_path))


def read_face(subject, number):
    return read_orl_image(subject, number), detect_orl_face(subject, number).landmarks


def build_snapshot(method, *subjects):
    people = [(name, name, [method.embedder.compute_descriptor(*read_face(name, 1))]) for name in subjects]
    return GallerySnapshot.from_people(method.embedder.model_version, people)


def test_spec_selects_the_method_of_the_model_and_is_picklable(model_path):
    spec = MethodSpec.from_options(None, model_path)
    assert pickle.loads(pickle.dumps(spec)) == MethodSpec(MethodName.ONNX, model_path)
    assert load_method("learned", model_path).name == "learned"
    with pytest.raises(EigenblockError, match="--model"):
        load_method("onnx")


def test_descriptor_equals_the_reference_implementation(method):
    expected = normalize_vectors(pool_face(align_to_template(*read_face("s05", 8))) @ fit_weights())
    np.testing.assert_allclose(method.embedder.compute_descriptor(*read_face("s05", 8)), expected, atol=1e-4)


def test_input_format_is_applied(model_path):
    save_graph(model_path, [helper.make_node("Flatten", ["input"], ["output"])], [1, 16, 16, 3], [1, 768])
    model_path.with_suffix(".toml").write_text(
        '[input]\nsize = 16\nlayout = "nhwc"\nmean = [0, 50, 150]\nstd = [1, 2, 5]'
    )
    descriptor = load_method(model=model_path).embedder.network.embed_face(np.full((112, 112), 100, np.uint8))
    np.testing.assert_allclose(descriptor, normalize_vectors(np.tile([100.0, 25, -10], 256)), atol=1e-6)


def test_video_identifies_a_member_and_reuses_descriptors(method, monkeypatch):
    pipeline, network, calls = Pipeline(method, build_snapshot(method, "s05", "s06")), method.embedder.network, []
    embed_face = network.embed_face
    monkeypatch.setattr(network, "embed_face", lambda face: calls.append(face) or embed_face(face))
    results = [pipeline.process(Frame.of_video(render_scene("s05"), index, index / 30)) for index in range(20)]
    assert get_names(results[-1]) == ["s05"]
    assert 0 < len(calls) < 10
    assert get_names(pipeline.process(Frame.of_still(read_orl_image("s10", 4)))) == [None]


@pytest.mark.parametrize("change", ["no file", "other weights", "other input"])
def test_model_without_current_thresholds_identifies_nobody(method, model_path, change):
    config_path = model_path.with_suffix(".toml")
    if change == "no file":
        config_path.unlink()
    elif change == "other weights":
        write_model(model_path, -fit_weights())
    else:
        config_path.write_text(config_path.read_text().replace("std = 127.5", "std = 128"))
    changed = load_method(model=model_path)
    pipeline = Pipeline(changed, build_snapshot(changed, "s05"), Strictness.LENIENT)
    (face,) = pipeline.process(Frame.of_still(read_orl_image("s05", 1))).faces
    assert (face.decision.person, face.decision.is_plausible, face.reason_code) == (None, False, "not calibrated")
    assert "evaluate --calibrate" in changed.calibration_hint and "evaluate --calibrate" in face.reason_sentence
    assert (changed.embedder.model_version == method.embedder.model_version) == (change == "no file")


def test_threads_share_a_method(method):
    faces = [read_face(subject, 1) for subject in ("s05", "s06", "s10", "s11")] * 20
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(lambda face: method.embedder.compute_descriptor(*face), faces))
    np.testing.assert_array_equal(actual, [method.embedder.compute_descriptor(*face) for face in faces])


def test_non_finite_output_matches_nobody(model_path):
    embedder = load_method(model=write_model(model_path, fit_weights() * np.nan)).embedder
    descriptor = embedder.compute_descriptor(*read_face("s05", 1))
    assert embedder.compute_similarity(descriptor, descriptor[None]) == 0


def test_contributions_sum_to_the_similarity_and_locate_the_evidence(model_path):
    mask = np.zeros((14, 14, 1), np.float32)
    mask[4:7, 4:7] = 1  # pixels 32 to 55, inside cell 2, 2
    weights = fit_weights().reshape(14, 14, -1) * mask
    weights -= mask * weights.sum(axis=(0, 1)) / mask.sum()  # a flat cell gives no response
    embedder = load_method(model=write_model(model_path, weights.reshape(196, -1))).embedder
    probe, reference = read_face("s05", 1), read_face("s05", 1)
    explanation = embedder.explain_similarity(*probe, FaceCrop(*reference))
    assert explanation.contributions.sum() == pytest.approx(1, abs=1e-4)
    assert explanation.region_names[explanation.contributions.argmax()] == "cell 2, 2"


@pytest.mark.parametrize(
    ("content", "message"), [(None, "does not exist"), (b"", "1 byte"), (b"<html>", "not an ONNX network")]
)
def test_invalid_model_is_rejected(model_path, content, message):
    if content is not None:
        model_path.write_bytes(content)
    with pytest.raises(ModelError, match=message):
        load_method(model=model_path)


def test_network_with_several_vector_outputs_is_rejected(model_path):
    nodes = [helper.make_node("Flatten", ["input"], ["first"]), helper.make_node("Relu", ["first"], ["second"])]
    save_graph(model_path, nodes, [1, 3, 16, 16], [1, 768], output_names=("first", "second"))
    model_path.with_suffix(".toml").write_text("input.size = 16")
    with pytest.raises(ModelError, match="2 non-scalar outputs"):
        load_method(model=model_path)


def test_network_with_an_image_output_is_rejected(model_path):
    save_graph(model_path, [helper.make_node("Relu", ["input"], ["output"])], [1, 3, 112, 112], [1, 3, 112, 112])
    with pytest.raises(ModelError, match="not a face network"):
        load_method(model=model_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[input", "TOML"),
        ("[input]\nmaen = 0", "input.maen"),
        ("[input]\nstd = 0", "input.std"),
        ("[input]\nmean = nan", "input.mean"),
        ("[input]\nmean = [1, 2]", "3 values"),
        ("[input]\nsize = 100000", "input.size"),
        ("[input]\nsize = 160", "size=160"),
        ("[thresholds]\nnormal = 0.4", "thresholds.strict"),
    ],
)
def test_invalid_configuration_is_rejected(model_path, text, message):
    write_model(model_path).with_suffix(".toml").write_text(text)
    with pytest.raises(ModelError, match=message):
        load_method(model=model_path)


def test_saving_thresholds_retains_the_input_and_comments(model_path):
    text = "# From the publisher.\n[input]\nmean = 0  # raw pixels\nstd = 1\n"
    model_path.with_suffix(".toml").write_text(text)
    for normal in 0.55, 0.65:
        save_thresholds(model_path, Thresholds(**THRESHOLDS | {"normal": normal}, model_version="test"))
    assert model_path.with_suffix(".toml").read_text().startswith(text)
    assert load_config(model_path).thresholds.normal == 0.65
