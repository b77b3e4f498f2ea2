import pytest
from support.cli import run_cli
from support.faces import ORL_DIRECTORY, SUBJECTS
from support.onnx_model import THRESHOLDS, write_calibrated_model, write_model
from support.sources import create_scene, write_video
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.evaluation import calibration

FILES = sorted((ORL_DIRECTORY / "s05").iterdir())
IMPOSTOR_FILE = ORL_DIRECTORY / "s06" / "04.png"


@pytest.fixture
def model_path(tmp_path):
    return write_model(tmp_path / "tiny.onnx")


def identify_file(path, *options):
    result = run_cli("identify", path, "--json", *options)
    (face,) = result.json_lines[0]["faces"]
    return face["name"], face["reason"], result.stderr


def test_model_identifies_only_after_calibration(model_path, monkeypatch):
    monkeypatch.setattr(calibration, "MIN_PERSON_COUNT", len(SUBJECTS))
    monkeypatch.setenv("EIGENBLOCK_MODEL", str(model_path))
    assert run_cli("enroll", "Ada", FILES[0]).status == 0
    name, reason, stderr = identify_file(FILES[3])
    assert (name, reason) == (None, "not calibrated")
    assert "evaluate --calibrate --model" in stderr

    (summary,) = run_cli("evaluate", ORL_DIRECTORY, "--calibrate", "--json").json_lines
    assert (summary["people"], summary["file"]) == (len(SUBJECTS), str(model_path.with_suffix(".toml")))
    assert identify_file(FILES[3]) == ("Ada", "match", "")
    assert identify_file(IMPOSTOR_FILE) == (None, "no match", "")
    assert identify_file(FILES[0], "--method", "learned") == ("Ada", "match", "")


def test_too_few_people_leave_the_thresholds_unchanged(model_path):
    config_path = write_calibrated_model(model_path).with_suffix(".toml")
    expected = config_path.read_text()
    result = run_cli("evaluate", ORL_DIRECTORY, "--calibrate", "--model", model_path)
    assert (result.status, config_path.read_text()) == (1, expected)
    assert "Too few people" in result.stderr


def test_calibration_requires_an_onnx_model():
    result = run_cli("evaluate", ORL_DIRECTORY, "--calibrate")
    assert result.status == 2 and "--model" in result.stderr


@pytest.mark.parametrize(("inlier_threshold", "is_rejected"), [(0.4, True), (-2, False)])
def test_enrollment_uses_the_inlier_threshold_of_the_model(model_path, inlier_threshold, is_rejected):
    write_calibrated_model(model_path, inlier=inlier_threshold)
    result = run_cli("enroll", "Ada", *FILES[:3], IMPOSTOR_FILE, "--model", model_path)
    assert ("does not match" in result.stderr, result.status) == (is_rejected, int(is_rejected))


@pytest.mark.parametrize("arguments", [("bench", FILES[0], "--frames", 1), ("evaluate", ORL_DIRECTORY)])
def test_measurements_report_the_method(model_path, arguments):
    result = run_cli(*arguments, "--json", "--method", "onnx", "--model", write_calibrated_model(model_path))
    assert result.json_lines[0]["method"] == "onnx"


@pytest.mark.parametrize(
    "arguments",
    [
        ["window"],
        ["demo"],
        ["kiosk"],
        ["bench"],
        ["inspect", FILES[0]],
        ["identify", FILES[0]],
        ["enroll", "A", FILES[0]],
    ],
    ids=lambda arguments: arguments[0],
)
def test_onnx_method_requires_a_model(arguments):
    result = run_cli(*arguments, "--method", "onnx")
    assert result.status == 1 and "EIGENBLOCK_MODEL" in result.stderr


def test_kiosk_identifies_with_the_model(model_path, monkeypatch, qtbot, tmp_path):
    results = []

    def is_identified():
        return bool(results and results[-1].faces and results[-1].faces[0].decision.person)

    def run_until_identified(window):
        window.recognition.result_ready.connect(results.append)
        try:
            qtbot.waitUntil(is_identified, timeout=1000 * TIMEOUT_SECONDS)
        finally:
            window.shut_down()
            window.close()

    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    monkeypatch.setattr("eigenblock.app.cli.commands.kiosk.run_event_loop", run_until_identified)
    run_cli("enroll", "Ada", FILES[0])
    video_path = write_video(tmp_path / "door.avi", [create_scene("s05", 4)] * 30)
    assert run_cli("kiosk", "--source", video_path, "--model", write_calibrated_model(model_path)).status == 0
    decision = results[-1].faces[0].decision
    assert (decision.person.name, decision.threshold) == ("Ada", THRESHOLDS["normal"])


def test_kiosk_rejects_a_model_without_thresholds(model_path):
    result = run_cli("kiosk", "--model", model_path)
    assert result.status == 1 and "evaluate --calibrate" in result.stderr
