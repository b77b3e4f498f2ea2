from PySide6.QtWidgets import QLabel
from support.onnx_model import write_model
from support.waiting import TIMEOUT_SECONDS

from eigenblock.app.live.settings import WindowSettings, get_settings_path
from eigenblock.core.methods import MethodSpec


def test_window_without_a_model_ignores_a_saved_onnx_selection(open_window):
    WindowSettings(get_settings_path()).set_value("method", "onnx")
    window, _ = open_window()
    assert (window.method_spec, list(window.method_selector.buttons)) == (MethodSpec(), ["learned", "paper"])


def test_window_loads_the_model_and_reports_missing_thresholds(qtbot, open_window, tmp_path):
    window, controller = open_window(method_spec=MethodSpec.from_options(model=write_model(tmp_path / "tiny.onnx")))

    def shows_hint():
        return any("evaluate --calibrate" in label.text() for label in window.gallery_banner.findChildren(QLabel))

    qtbot.waitUntil(shows_hint, timeout=1000 * TIMEOUT_SECONDS)
    assert window.gallery_banner.isVisible()
    assert controller.service.method.name == "onnx"
