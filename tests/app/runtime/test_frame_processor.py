import sys
import threading
from types import SimpleNamespace

import pytest
from support.sources import FakeCameras, create_scene, shorten_live_timeouts, write_video
from support.waiting import TIMEOUT_SECONDS
from support.window import FakeLiveSource

from eigenblock.app.runtime import capture, frame_processor
from eigenblock.app.runtime.frame_processor import FrameProcessor
from eigenblock.core.sources import CameraSource, camera, open_source

FAILING_FRAME_INDEX = 666


class SpyProcessor(FrameProcessor):
    """Returns each frame's index, and blocks while `resume_event` is clear."""

    def __init__(self):
        super().__init__(self.record_frame)
        self.resume_event, self.started_event = threading.Event(), threading.Event()
        self.resume_event.set()
        self.processed, self.delivered, self.errors = [], [], []
        self.result_ready.connect(self.delivered.append)
        self.source_interrupted.connect(self.delivered.append)
        self.error_occurred.connect(self.errors.append)

    def record_frame(self, frame):
        self.started_event.set()
        self.resume_event.wait()
        if frame.index == FAILING_FRAME_INDEX:
            raise ValueError("bad frame")
        self.processed.append(frame.index)
        return frame.index

    def reset_tracking(self):
        self.processed.append("reset")

    def block_on_frame(self, source, frame_index):
        self.resume_event.clear()
        self.started_event.clear()
        source.push_items(frame_index)
        self.started_event.wait()

    def wait_until_idle(self):
        """Wait for the worker without processing GUI events."""
        idle_event = threading.Event()
        self.submit_job(idle_event.set)
        idle_event.wait()


@pytest.fixture
def processor():
    processor = SpyProcessor()
    yield processor
    processor.resume_event.set()
    processor.shut_down()


@pytest.fixture
def source(processor):
    processor.set_source(source := FakeLiveSource())
    return source


def test_slow_worker_receives_only_latest_frame(processor, source, process_events_until):
    processor.block_on_frame(source, 0)
    source.push_items(1, 2, 3, 4)
    processor.resume_event.set()
    process_events_until(lambda: 4 in processor.delivered)
    assert processor.processed == ["reset", 0, 4]
    assert processor.dropped_frame_count + len(processor.delivered) == 5


def test_slow_gui_receives_only_latest_result(processor, source, process_events_until):
    for frame_index in range(5):
        source.push_items(frame_index)
        processor.wait_until_idle()
    process_events_until(lambda: processor.delivered)
    assert (processor.delivered, processor.dropped_frame_count) == ([4], 4)


def test_tracking_resets_at_new_file_when_first_frame_is_dropped(processor, source):
    processor.block_on_frame(source, 0)
    source.push_items(1, 0, 1, 2)
    processor.resume_event.set()
    processor.wait_until_idle()
    assert processor.processed == ["reset", 0, "reset", 2]


def test_frame_in_progress_does_not_replace_interruption(processor, source, process_events_until):
    processor.block_on_frame(source, 0)
    source.push_items("was unplugged")
    processor.resume_event.set()
    processor.wait_until_idle()
    process_events_until(lambda: processor.delivered)
    assert processor.delivered == ["Fake: was unplugged"]
    assert processor.processed[-1] == "reset"


def test_switching_source_discards_pending_results(processor, source, process_events_until, monkeypatch):
    monkeypatch.setattr(capture, "PREDECESSOR_TIMEOUT_SECONDS", TIMEOUT_SECONDS)
    processor.block_on_frame(source, 7)
    processor.set_source(next_source := FakeLiveSource())
    processor.resume_event.set()
    processor.wait_until_idle()
    next_source.push_items(9)
    process_events_until(lambda: processor.delivered)
    assert processor.delivered == [9]
    assert source.is_closed


def test_processing_continues_after_error(processor, source, process_events_until):
    source.push_items(FAILING_FRAME_INDEX)
    process_events_until(lambda: processor.errors)
    source.push_items(667)
    process_events_until(lambda: 667 in processor.delivered)
    assert "bad frame" in processor.errors[0]
    assert processor.delivered == [processor.errors[0], 667]


def test_source_exception_text_is_not_reported(processor, source, process_events_until, monkeypatch):
    monkeypatch.setattr(capture, "ERROR_DISPLAY_SECONDS", 0)
    source.push_items(OSError("rtsp://me:hunter2@door"))
    process_events_until(lambda: processor.delivered)
    source.push_items(1)
    process_events_until(lambda: 1 in processor.delivered)
    assert processor.delivered == ["Fake: cannot be read (OSError)", 1]


def test_directory_loops_and_reports_skipped_file(processor, tmp_path, process_events_until, monkeypatch):
    monkeypatch.setattr(capture, "ERROR_DISPLAY_SECONDS", 0.05)
    write_video(tmp_path / "a.avi", [create_scene()] * 3)
    (tmp_path / "b.jpg").write_bytes(b"")
    processor.set_source(open_source(tmp_path))
    process_events_until(lambda: processor.processed.count(2) >= 2)
    process_events_until(lambda: any("b.jpg" in str(item) for item in processor.delivered))


@pytest.mark.parametrize("is_connected_at_start", [True, False])
def test_macos_camera_permission_is_requested_on_main_thread(
    request, process_events_until, monkeypatch, is_connected_at_start
):
    """As on macOS, opening the fake camera fails until the main thread has tried it once."""
    shorten_live_timeouts(monkeypatch)
    cameras, main_thread_opens = FakeCameras(monkeypatch), []
    open_device = camera.open_device

    def open_with_permission_check(device):
        if threading.current_thread() is threading.main_thread():
            main_thread_opens.append(device.name)
        return open_device(device) if main_thread_opens else SimpleNamespace(isOpened=lambda: False)

    monkeypatch.setattr(camera, "open_device", open_with_permission_check)
    monkeypatch.setattr(camera, "sys", SimpleNamespace(**vars(sys) | {"platform": "darwin"}))
    monkeypatch.setattr(frame_processor, "PERMISSION_RETRY_INTERVAL_MS", 10)
    processor = request.getfixturevalue("processor")
    if is_connected_at_start:
        cameras.plug_in("Door")
    processor.submit_job(lambda: CameraSource("Door"), processor.set_source)  # created off the main thread
    if not is_connected_at_start:
        process_events_until(lambda: "Door: is not connected" in processor.delivered)
        cameras.plug_in("Door")
    process_events_until(lambda: isinstance(processor.delivered and processor.delivered[-1], int))
    assert main_thread_opens == ["Door"]
