import itertools
import os
import threading
import traceback
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from support.sources import (
    create_scene,
    encode_video,
    join_reader_threads,
    read_until,
    serve_http,
    serve_stream,
    shorten_live_timeouts,
    write_video,
)

from eigenblock.core.sources import SourceError, SourceState, VideoSource, open_source, stream


@pytest.fixture
def stream_server(monkeypatch):
    shorten_live_timeouts(monkeypatch)
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 1)
    with serve_stream(create_scene("s05")) as server:
        yield server


@pytest.mark.parametrize("fault", ["reject", "stall"])
def test_stream_reconnects_without_exposing_its_password(stream_server, fault, capfd):
    with open_source(stream_server.url.replace("//", "//admin:hunter2@")) as source:
        assert read_until(source, lambda frame, _: frame).picture.shape == (240, 320, 3)
        stream_server.mode = fault
        read_until(source, lambda _, status: status.state is SourceState.FAILED)
        assert source.status.message.startswith("http://***@127.0.0.1")
        stream_server.mode = "play"
        assert read_until(source, lambda frame, _: frame)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("fault", ["reject", "stall"])
def test_failed_open_raises(stream_server, fault):
    stream_server.mode = fault
    with pytest.raises(SourceError, match="cannot be opened"):
        list(open_source(stream_server.url))


def test_stalled_stream_does_not_block_opening_a_video(stream_server, monkeypatch, tmp_path):
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 20)
    path = write_video(tmp_path / "clip.avi", [create_scene()] * 2)
    stream_server.mode = "stall"
    with open_source(stream_server.url) as source:
        for _ in range(3):
            source.read()
        assert len(list(VideoSource(path))) == 2
        source.read()
        assert source.status.state is SourceState.OPENING
        stream_server.mode = "reject"
    join_reader_threads()


def test_recording_behind_a_url_yields_every_frame(tmp_path):
    recording = write_video(tmp_path / "clip.avi", [create_scene()] * 12, fps=10).read_bytes()
    with serve_stream(None, recording) as server:
        frames = list(open_source(server.url))
    assert [frame.index for frame in frames] == list(range(12))
    assert frames[10].time - frames[0].time == pytest.approx(1)


@pytest.mark.parametrize("scheme", ["http", "rtsp", "unknown"])
def test_open_failure_exposes_no_password_and_sets_no_environment_variable(stream_server, scheme, capfd):
    stream_server.mode, environment = "reject", dict(os.environ)
    url = stream_server.url.replace("http://", f"{scheme}://admin:hunter2@") + "?token=hunter2"
    with pytest.raises(SourceError, match="cannot be opened") as raised:
        list(open_source(url))
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    assert capfd.readouterr() == ("", "")
    assert dict(os.environ) == environment


def test_truncated_recording_behind_a_url_is_a_disconnection(tmp_path):
    recording = write_video(tmp_path / "clip.avi", [create_scene("s05")] * 30).read_bytes()
    with (
        serve_stream(None, recording[: len(recording) // 2]) as server,
        pytest.raises(SourceError, match="disconnected"),
    ):
        list(open_source(server.url))


def test_low_frame_rate_stream_opens_within_the_timeout():
    with serve_stream(create_scene("s05")) as server:
        server.interval_seconds = 0.5
        with closing(iter(open_source(server.url, rotation_degrees=270))) as frames:
            assert [frame.picture.shape for frame in itertools.islice(frames, 2)] == [(320, 240, 3)] * 2


def test_stalled_stream_delivers_no_stale_frame(tmp_path, monkeypatch):
    """The parser retains the last frame until the next one starts, and FFmpeg flushes it after the timeout."""
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 2)
    monkeypatch.setattr(stream, "MAX_LATENCY_SECONDS", 10)
    images = [create_scene("s05", left=left) for left in range(200)]
    content = encode_video(tmp_path / "live.ts", images, "mpeg2video").read_bytes()
    test_finished = threading.Event()

    def send_then_stall(handler):
        handler.start_response("Content-Type", "video/mp2t")
        handler.wfile.write(content)
        test_finished.wait()

    frame_times = []
    with serve_http(send_then_stall) as url:
        try:
            with pytest.raises(SourceError, match="was disconnected"):
                frame_times.extend(frame.time for frame in open_source(url))
        finally:
            test_finished.set()
    assert len(frame_times) > 190
    assert np.diff(frame_times).max() < 1.5


@pytest.mark.parametrize(
    ("timestamps", "wait_times", "expected_indices"),
    [
        ([0, 0.5, 1, 1.5], [0.5, 0.5, 0.5, 0.5], [0, 1, 2, 3]),
        ([0, 3, 6, 9], [3, 3, 3, 3], [0, 1, 2, 3]),
        ([0, 0.5, 1, 1.5, 2, 2.5], [0, 2.9, 0, 0, 0, 0], [0, 4, 5]),
        ([0, 0.5, 4, 4.5], [0, 3.5, 0.5, 0.5], [0, 2, 3]),
        ([0, 0.5, 1, 1.5], [0, 3.5, 0.5, 0.5], [0, 2, 3]),
        ([None, None, None], [0, 3, 3], [0, 1, 2]),
    ],
    ids=["steady", "low frame rate", "backlog", "timestamps jump", "timestamps pause", "no timestamps"],
)
def test_frames_delayed_by_a_stall_are_dropped(monkeypatch, timestamps, wait_times, expected_indices):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(stream, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def generate_frames():
        for index, (timestamp, wait_seconds) in enumerate(zip(timestamps, wait_times, strict=True)):
            clock.now += wait_seconds
            yield SimpleNamespace(index=index, time=timestamp)

    indices = []
    for frame in stream.drop_stale_frames(generate_frames()):
        indices.append(frame.index)
        clock.now += 5  # a slow consumer must not cause drops
    assert indices == expected_indices
