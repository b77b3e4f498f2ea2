"""Runs the examples in docs/api.md verbatim."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.sources import create_scene

API_PAGE_PATH = Path(__file__).parents[2] / "docs" / "api.md"


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """The page's code blocks, in a working directory with the files that they name."""
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("ada.jpg", create_scene("s05", 1))
    cv2.imwrite("party.jpg", np.hstack([create_scene("s35"), create_scene("s05", 2)]))
    return re.findall("```python\n(.*?)```", API_PAGE_PATH.read_text(encoding="utf-8"), re.DOTALL)


def test_recognizer_and_parameter_examples(examples, capsys):
    exec(examples[0], {})
    assert sorted(re.findall(r"<Face '(\w+)", capsys.readouterr().out)) == ["Ada", "Unknown"]
    exec(examples[2], {})
    assert "<Face " in capsys.readouterr().out
    assert "features = 6" in Path("experiment.toml").read_text()


def test_pipeline_example_identifies_only_enrolled_face(examples, capsys):
    exec(examples[1], {})
    x_by_label = {label: float(x) for label, x in re.findall(r"(\w+) \(([\d.]+),", capsys.readouterr().out)}
    assert x_by_label.keys() == {"Ada", "Unknown"}
    assert x_by_label["Unknown"] < 320 < x_by_label["Ada"]
