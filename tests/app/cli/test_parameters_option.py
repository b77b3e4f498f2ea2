import shutil

import numpy as np
import pytest
from support.cli import run_cli
from support.paper import ASTRONAUT_PATH
from support.sources import IMAGE_DIRECTORY

from eigenblock.app.cli.commands import window
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.paper_parameters import PaperParameters

PARAMETERS = PaperParameters(peak_threshold=1.0)  # no peak reaches it


@pytest.fixture
def options(tmp_path):
    PARAMETERS.save(tmp_path / "experiment.toml")
    return "--parameters", tmp_path / "experiment.toml"


def test_identify_and_bench_use_the_parameters(options):
    assert run_cli("identify", ASTRONAUT_PATH, "--json", "--method", "paper").json_lines[0]["faces"]
    assert run_cli("identify", ASTRONAUT_PATH, "--json", *options).json_lines[0]["faces"] == []
    (report,) = run_cli("bench", ASTRONAUT_PATH, "--json", "--frames", 1, *options).json_lines
    assert (report["method"], report["faces_per_frame"]) == ("paper", 0)


def test_evaluate_uses_the_parameters(options, tmp_path):
    shutil.copytree(IMAGE_DIRECTORY / "orl" / "s05", tmp_path / "people" / "s05")
    assert run_cli("evaluate", tmp_path / "people", "--json", *options).json_lines[0]["not_found"]["percent"] == 100


def test_inspect_exports_the_parameters_and_the_file_name(qapp, options, tmp_path):
    directory = IMAGE_DIRECTORY / "orl" / "s05"
    assert run_cli("inspect", directory, "--frame", 2, "--out", tmp_path, *options).status == 0
    with np.load(tmp_path / "arrays.npz") as arrays:
        assert PaperParameters.from_toml(str(arrays["paper_parameters"])) == PARAMETERS
        assert (arrays["threshold"], arrays["source"]) == (1, str(directory / "03.png"))


def test_window_uses_the_parameters(qapp, options, monkeypatch):
    windows = []
    monkeypatch.setattr(window, "run_live_window", lambda live_window, *_, **__: windows.append(live_window))
    assert run_cli("window", *options).status == 0
    assert (windows[0].method_spec.name, windows[0].method_spec.paper_parameters) == (MethodName.PAPER, PARAMETERS)
    windows[0].close()
