"""Pins the file names, array keys and controls that docs/inspector.md documents."""

import numpy as np
from PySide6.QtWidgets import QPushButton
from support.cli import run_cli
from support.inspector import astronaut_gallery, for_each_method, open_inspector  # noqa: F401
from support.paper import ASTRONAUT_PATH

FILE_NAMES = ["classes.png", "block.png", "votes.png", "template.png", "eigenblocks.png", "identity.png", "arrays.npz"]
ARRAY_KEYS = {
    *("format", "method", "gray", "scales", "block_size", "block_step", "votes_combined", "threshold", "peaks"),
    *("class_means", "eigenblocks", "eigenblocks_quantised", "landmarks", "labels", "template", "template_votes"),
    *("source", "frame_index", "model", "paper_parameters", "block_rules", "strictness", "is_perturbed"),
    *("regions", "edges", "contributions", "face", "face_dx", "face_dy", "face_histograms"),
    *("match", "match_dx", "match_dy", "match_histograms"),
}
LEVEL_KEY_SUFFIXES = "picture", "coefficients", "energy", "classes", "features", "votes", "votes_grid"


@for_each_method
def test_exported_file_names_and_array_keys(qapp, astronaut_gallery, tmp_path, method_name):  # noqa: F811
    output_directory = tmp_path / "out"
    options = "--out", output_directory, "--gallery", tmp_path / "gallery.db", "--method", method_name
    result = run_cli("inspect", ASTRONAUT_PATH, *options)
    assert result.stdout.splitlines() == [str(output_directory / name) for name in FILE_NAMES]
    assert {path.name for path in output_directory.iterdir()} == set(FILE_NAMES)
    with np.load(output_directory / "arrays.npz") as arrays:
        levels = range(len(arrays["scales"]))
        assert set(arrays) == ARRAY_KEYS | {f"level{level}_{key}" for level in levels for key in LEVEL_KEY_SUFFIXES}
        assert (arrays["format"], arrays["method"]) == (1, method_name)
        level, row, column, score = arrays["peaks"][0, :4]
        assert arrays["peaks"].shape[1] == 8
        assert np.isclose(arrays[f"level{level:.0f}_votes"][int(row), int(column)], score)


def test_control_labels(open_inspector):  # noqa: F811
    window = open_inspector().window
    panel_labels = [button.text() for button in window.panel_selector.buttons.values()]
    assert panel_labels == ["Block", "A(m,n)", "Template", "Eigen-blocks", "Identity", "All"]
    labels = {button.text() for button in window.findChildren(QPushButton)}
    assert {"Point", "Template", "Cover", "Light", "Fit", "Experiment", "Reset", "Export"} <= labels
