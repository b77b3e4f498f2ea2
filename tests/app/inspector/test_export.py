import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from support.cli import run_cli
from support.inspector import for_each_method
from support.paper import ASTRONAUT_PATH

from eigenblock.core.errors import EigenblockError
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import load_method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import open_file

IMAGE_NAMES = "classes", "block", "votes", "template", "eigenblocks", "identity"


def run_export(source, output_directory, *options):
    result = run_cli("inspect", source, "--out", output_directory, *options)
    assert result.status == 0, result.stderr


@for_each_method
def test_export_writes_all_panels_and_the_pipeline_arrays(qapp, astronaut_gallery, tmp_path, method_name):
    output_directory = tmp_path / "new" / "dïrectory"
    run_export(ASTRONAUT_PATH, output_directory, "--gallery", tmp_path / "gallery.db", "--method", method_name)
    for name in IMAGE_NAMES:
        with Image.open(output_directory / f"{name}.png") as image:
            assert len(np.unique(image.convert("L"))) > 200
    result = Pipeline(load_method(method_name)).process(open_file(ASTRONAUT_PATH).frame, include_detection=True)
    with np.load(output_directory / "arrays.npz") as arrays:
        for level in range(len(arrays["scales"])):
            assert (arrays[f"level{level}_classes"] == result.detection.blocks.get_level(level).classes).all()
            assert (arrays[f"level{level}_votes"] == result.detection.get_heatmap(level).values).all()
        assert (arrays["landmarks"][0] == result.faces[0].landmarks).all()
        assert arrays["labels"][0] == "<b>Ada</b>"
        assert arrays["contributions"].shape == (len(arrays["regions"]),)


def test_export_selects_a_video_frame_and_rejects_an_index_out_of_range(qapp, panning_video, tmp_path):
    run_export(panning_video, tmp_path / "out", "--frame", 5, "--method", "paper")
    with np.load(tmp_path / "out" / "arrays.npz") as arrays, open_file(panning_video) as source:
        assert (arrays["gray"] == list(source)[5].gray).all()
    result = run_cli("inspect", panning_video, "--out", tmp_path / "out", "--frame", 12, "--method", "paper")
    assert result.status == 1
    assert "has no frame 12; its last is 11" in result.stderr


def test_export_of_a_blank_image(qapp, tmp_path):
    Image.new("L", (200, 100)).save(tmp_path / "blank.png")
    run_export(tmp_path / "blank.png", tmp_path / "out", "--method", "paper")
    with np.load(tmp_path / "out" / "arrays.npz") as arrays:
        assert arrays["landmarks"].shape == (0, 12, 2)


def test_window_exports_its_view_and_arrays(open_inspector, tmp_path):
    driver = open_inspector()
    driver.press_key(Qt.Key.Key_2)
    driver.window.export_view(tmp_path / "view.png")
    driver.window.export_arrays(tmp_path / "arrays.npz")
    with Image.open(tmp_path / "view.png") as image, np.load(tmp_path / "arrays.npz") as arrays:
        assert image.width > driver.canvas.width() + driver.window.panels["votes"].width()
        assert (arrays["votes_combined"] == driver.scene.heatmap.values).all()
    for write_file in driver.window.export_view, driver.window.export_arrays:
        with pytest.raises(EigenblockError, match="Cannot write"):
            write_file(tmp_path / "missing" / "file.png")


def test_corrupt_gallery_is_reported_and_detection_continues(open_inspector, tmp_path):
    (tmp_path / "notes.db").write_text("not a gallery" * 100)
    with Gallery(tmp_path / "notes.db") as gallery:
        driver = open_inspector(gallery=gallery)
        assert "notes.db" in driver.window.banner.text
        assert driver.scene.inspection.result.faces


@pytest.mark.skipif(sys.platform != "linux", reason="other platforms require Unicode file names")
def test_export_to_a_directory_with_a_non_utf8_name(qapp, tmp_path):
    output_directory = tmp_path / os.fsdecode(b"caf\xe9")
    run_export(ASTRONAUT_PATH, output_directory)
    assert {path.stem for path in output_directory.glob("*.png")} == set(IMAGE_NAMES)


def test_export_does_not_overwrite_its_source(qapp, tmp_path):
    source_path = shutil.copy(ASTRONAUT_PATH, tmp_path / "template.png")
    result = run_cli("inspect", source_path, "--out", tmp_path)
    assert result.status == 1 and "would overwrite its source" in result.stderr
    assert source_path.read_bytes() == ASTRONAUT_PATH.read_bytes()
