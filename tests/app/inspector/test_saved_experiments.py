import shutil
import threading

import pytest
from support.cli import run_cli
from support.sources import IMAGE_DIRECTORY
from support.waiting import TIMEOUT_SECONDS

from eigenblock.app.inspector.comparison_dialog import CHANGE, DEFAULTS, EXPERIMENT
from eigenblock.core.errors import EigenblockError
from eigenblock.core.evaluation.metrics import RATE_TITLES
from eigenblock.core.inspection import inspector
from eigenblock.core.methods import MethodName, load_paper_method
from eigenblock.core.methods.paper_parameters import PaperParameters


def test_sliders_are_visible_only_with_the_paper_method(open_inspector):
    driver = open_inspector(MethodName.LEARNED)
    window, editor = driver.window, driver.window.parameter_editor
    threshold_slider = editor.sliders_by_field["peak_threshold"]
    window.experiment_button.click()
    driver.wait_for_scene(lambda scene: scene.detection.threshold == threshold_slider.value)
    assert threshold_slider.isVisible()
    window.method_selector.buttons[MethodName.LEARNED].click()
    assert not threshold_slider.isVisible()
    editor.paper_button.click()
    assert threshold_slider.isVisible()


def test_loaded_values_between_slider_positions_survive_an_edit_and_a_save(open_inspector, tmp_path):
    driver = open_inspector()
    editor, path = driver.window.parameter_editor, tmp_path / "experiment.toml"
    path.write_text("peak_threshold = 0.123\nband_weights = [0.3, 1, 0, 1, 1]")
    editor.load_parameters(path)
    driver.wait_for_scene(lambda scene: scene.detection.threshold == 0.123)
    editor.sliders_by_field["features"].slider.setValue(0)
    editor.band_weight_sliders[1].slider.setValue(0)
    editor.save_parameters(path)
    expected = PaperParameters(peak_threshold=0.123, features=1, band_weights=(0.3, 0, 0, 1, 1))
    assert PaperParameters.load(path) == expected

    path.write_text("sigma = -1")
    editor.load_parameters(path)
    assert "sigma" in driver.window.banner.text
    assert driver.window.session.parameters == expected


@pytest.mark.parametrize("fails", [False, True])
def test_stale_results_are_dimmed_until_the_preparation_ends(open_inspector, monkeypatch, fails):
    driver, may_finish = open_inspector(), threading.Event()

    def load_when_allowed(spec):
        may_finish.wait(TIMEOUT_SECONDS)
        if fails:
            raise EigenblockError("The model is missing.")
        return load_paper_method(spec)

    monkeypatch.setattr(inspector, "load_paper_method", load_when_allowed)
    driver.window.session.set_parameters(PaperParameters(features=2))
    driver.wait_until(driver.window.busy_overlay.isVisible)
    may_finish.set()
    driver.wait_until(driver.window.busy_overlay.isHidden)
    assert len(driver.scene.blocks.features) == (8 if fails else 2)


def test_comparison_shows_the_rates_of_evaluate(open_inspector, tmp_path):
    directory = tmp_path / "people"
    for subject in "s05", "s10":
        shutil.copytree(
            IMAGE_DIRECTORY / "orl" / subject, directory / subject, ignore=shutil.ignore_patterns("0[5-9]*")
        )
    driver = open_inspector()
    driver.window.session.set_parameters(PaperParameters(peak_threshold=1.0))
    dialog = driver.window.parameter_editor.compare_with_defaults(directory)
    driver.wait_until(lambda: "strictness" in dialog.status_label.text())
    (report,) = run_cli("evaluate", directory, "--method", "paper", "--json").json_lines
    for key in RATE_TITLES:
        assert dialog.cells[key, DEFAULTS].text().endswith(f"({report[key]['count']} of {report[key]['total']})")
    assert dialog.cells["not_found", EXPERIMENT].text().startswith("100.0%")
    assert dialog.cells["not_found", CHANGE].text().endswith("worse")


def test_comparison_reports_a_directory_without_people(open_inspector, tmp_path):
    driver = open_inspector()
    dialog = driver.window.parameter_editor.compare_with_defaults(tmp_path)
    driver.wait_until(lambda: "needs a subdirectory per person" in dialog.banner.text)
