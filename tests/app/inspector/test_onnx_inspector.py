from support.inspector import astronaut_gallery, open_inspector  # noqa: F401
from support.onnx_model import THRESHOLDS, write_calibrated_model
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.methods import MethodName


def test_inspector_explains_an_onnx_match_and_switches_methods(qtbot, open_inspector, astronaut_gallery, tmp_path):  # noqa: F811
    model_path = write_calibrated_model(tmp_path / "tiny.onnx")
    driver = open_inspector(MethodName.LEARNED, gallery=astronaut_gallery, model=model_path)
    driver.window.panel_selector.buttons["identity"].click()
    driver.window.method_selector.buttons[MethodName.ONNX].click()

    def has_onnx_report():
        report = driver.scene.inspection.identity
        return bool(report) and report.face.decision.threshold == THRESHOLDS["normal"]

    qtbot.waitUntil(has_onnx_report, timeout=1000 * TIMEOUT_SECONDS)
    report = driver.scene.inspection.identity
    assert report.explanation.probe.aligned_face.shape == (112, 112)
    assert report.explanation.contributions.sum() > 0.9
    driver.window.grab()  # pytest-qt fails the test if painting raises
