from support.cli import run_cli
from support.sources import create_scene, write_video

from eigenblock.core.results import STAGES


def test_default_source_is_demo():
    [report] = run_cli("bench", "--json", "--frames", 5).json_lines
    assert (report["source"], report["frames"], report["people"], report["budget_ms"]) == ("Demo", 5, 8, 100)
    for mode in ("fresh", "tracked"):
        assert list(report[mode]) == [*STAGES, "total"]
        assert 0 < report[mode]["total"]["median"] <= report[mode]["total"]["p99"]


def test_short_source_loops_and_invalid_file_is_skipped(tmp_path):
    write_video(tmp_path / "clip.avi", [create_scene("s05")] * 3)
    (tmp_path / "empty.jpg").touch()
    result = run_cli("bench", tmp_path, "--frames", 10)
    assert (result.status, result.stderr.count("is empty")) == (1, 1)
    assert "Frames: 10. Faces per frame: 1." in result.stdout
    assert result.stdout.count("\ntotal") == 2


def test_unreadable_source_exits_with_1(tmp_path):
    (tmp_path / "empty.jpg").touch()
    result = run_cli("bench", tmp_path)
    assert (result.status, result.stdout) == (1, "")
