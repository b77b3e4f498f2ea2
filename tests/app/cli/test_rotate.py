"""`--rotate` on every command that opens a source."""

import cv2
import numpy as np
import pytest
from support.cli import run_cli
from support.sources import FakeCameras, create_scene, write_video
from support.waiting import TIMEOUT_SECONDS

from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.live import launch
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.gallery.store import Gallery


def create_rotated_scene(rotation_degrees, subject="s05", image_number=1):
    """Return a scene that a clockwise rotation by `rotation_degrees` makes upright."""
    return np.ascontiguousarray(np.rot90(create_scene(subject, image_number), rotation_degrees // 90))


@pytest.fixture
def sideways_path(tmp_path):
    cv2.imwrite(str(tmp_path / "sideways.png"), create_rotated_scene(90))
    return tmp_path / "sideways.png"


@pytest.mark.parametrize("rotation_degrees", [90, 180, 270])
def test_identify_reports_upright_coordinates(gallery_path, tmp_path, rotation_degrees):
    paths = [tmp_path / "rotated.png", write_video(tmp_path / "clip.avi", [create_rotated_scene(rotation_degrees)])]
    cv2.imwrite(str(paths[0]), create_rotated_scene(rotation_degrees))
    cv2.imwrite(str(tmp_path / "upright.png"), create_scene("s05"))
    arguments = "identify", "--json", "--gallery", gallery_path
    [expected] = run_cli(*arguments, tmp_path / "upright.png").json_lines
    image_record, video_record = run_cli(*arguments, *paths, "--rotate", rotation_degrees).json_lines
    assert image_record["faces"] == expected["faces"]
    assert video_record["faces"][0]["nearest"] == expected["faces"][0]["name"] == "Ada"


def test_enroll_stores_sideways_image_upright(sideways_path):
    assert run_cli("enroll", "Ada", sideways_path, "--rotate", 90).stdout.startswith('Enrolled "Ada" with 1 sample')
    with Gallery() as gallery:
        [sample] = gallery.list_samples(gallery.people()[0].id)
    assert abs(SimilarityTransform.from_landmarks(sample.crop.landmarks).roll_degrees) < 20


def test_evaluate_rotates_enrollment_files_and_probes(tmp_path):
    for subject in ("s05", "s10"):
        (tmp_path / subject).mkdir()
        for number in (1, 2):
            cv2.imwrite(str(tmp_path / subject / f"{number}.png"), create_rotated_scene(90, subject, number))
    [rates] = run_cli("evaluate", tmp_path, "--json", "--gallery-size", 2, "--rotate", 90).json_lines
    assert (rates["refused"], rates["not_found"]["count"], rates["rank1"]["count"]) == ([], 0, 2)


def test_bench_times_rotated_frames(sideways_path):
    [report] = run_cli("bench", sideways_path, "--json", "--frames", 2, "--rotate", 90).json_lines
    assert (report["size"], report["faces_per_frame"]) == ([320, 240], 1)


def test_inspect_exports_rotated_frame(sideways_path, tmp_path, qapp):
    cv2.imwrite(str(tmp_path / "upright.png"), create_scene("s05"))
    assert run_cli("inspect", tmp_path / "upright.png", "--out", tmp_path / "expected").status == 0
    assert run_cli("inspect", sideways_path, "--out", tmp_path / "actual", "--rotate", 90).status == 0
    [expected_path] = (tmp_path / "expected").glob("*.npz")
    with np.load(expected_path) as expected, np.load(tmp_path / "actual" / expected_path.name) as actual:
        np.testing.assert_equal(dict(actual) | {"source": None}, dict(expected) | {"source": None})


@pytest.mark.parametrize("uses_default_camera", [False, True])
@pytest.mark.parametrize("command", ["window", "kiosk"])
def test_windows_show_rotated_frames(command, uses_default_camera, tmp_path, monkeypatch, qtbot):
    frame_shapes, video_path = [], write_video(tmp_path / "sideways.avi", [create_rotated_scene(90)] * 30)

    def run_until_first_frame(window):
        is_kiosk = isinstance(window, KioskWindow)
        view = window.split_page.camera_preview if is_kiosk else window.view
        window.show()
        try:
            qtbot.waitUntil(lambda: view.result is not None, timeout=1000 * TIMEOUT_SECONDS)
            frame_shapes.append(view.result.frame.picture.shape[:2])
        finally:
            if is_kiosk:
                window.shut_down()
            window.close()

    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    monkeypatch.setattr("eigenblock.app.cli.commands.kiosk.run_event_loop", run_until_first_frame)
    monkeypatch.setattr(launch, "run_event_loop", run_until_first_frame)
    FakeCameras(monkeypatch).plug_in("Sideways camera", 0, create_rotated_scene(90))
    source_option = [] if uses_default_camera else ["--source", video_path]
    assert run_cli(command, *source_option, "--rotate", 90).status == 0
    assert frame_shapes == [(240, 320)]
