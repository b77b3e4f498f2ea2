import itertools
from types import SimpleNamespace

import pytest
from support.sources import FakeCameras, create_scene, write_video

from eigenblock.core.sources import SourceState, open_source, pacing
from eigenblock.core.sources.pacing import FramePacer, iterate_looping, read_looping


def test_pacer_absorbs_short_lag_and_resynchronizes_after_long_lag(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock.now))
    pacer = FramePacer()
    assert pacer.get_delay_seconds() == 0
    for delivery_time, expected_delay in [(100, 0.1), (100.13, 0.07), (100.35, 0), (100.35, 0.05), (105, 0.1)]:
        clock.now = delivery_time
        pacer.schedule_next_frame(fps=10)
        assert pacer.get_delay_seconds() == pytest.approx(expected_delay)


def test_read_looping_restarts_at_the_end(tmp_path):
    with open_source(write_video(tmp_path / "clip.avi", [create_scene()] * 2)) as source:
        assert [read_looping(source).index for _ in range(5)] == [0, 1, 0, 1, 0]


def test_closed_video_is_not_reopened(tmp_path):
    with open_source(write_video(tmp_path / "clip.avi", [create_scene()] * 2)) as source:
        source.read()
    assert read_looping(source) is None
    assert source.status.state is SourceState.ENDED


def test_iterate_looping_reports_and_skips_invalid_files(tmp_path):
    write_video(tmp_path / "1.avi", [create_scene()] * 2)
    (tmp_path / "2.jpg").touch()
    errors = []
    frames = itertools.islice(iterate_looping(open_source(tmp_path), errors.append), 5)
    assert [frame.index for frame in frames] == [0, 1, 0, 1, 0]
    assert [error.cause for error in errors] == ["is empty"] * 2


def test_iterate_looping_ends_without_frames_or_a_connection(tmp_path, monkeypatch):
    FakeCameras(monkeypatch)
    (tmp_path / "1.jpg").touch()
    errors = []
    for location in (tmp_path, "0"):
        assert not list(iterate_looping(open_source(location), errors.append))
    assert [error.cause for error in errors] == ["is empty", "is not connected"]
