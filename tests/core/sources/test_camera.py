import itertools
import threading
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support.sources import FakeCameras, create_scene, join_reader_threads, read_until, shorten_live_timeouts

from eigenblock.core.sources import (
    CameraSource,
    SourceError,
    SourceState,
    camera,
    camera_devices,
    list_cameras,
    live,
    open_source,
)


@pytest.fixture
def cameras(monkeypatch):
    shorten_live_timeouts(monkeypatch)
    fake_cameras = FakeCameras(monkeypatch)
    yield fake_cameras
    for device in fake_cameras.devices:
        device.responsive.set()
    join_reader_threads()
    assert not any(device.handles for device in fake_cameras.devices)


def read_next_frame(source):
    return read_until(source, lambda frame, _: frame)


def wait_for_message(source, expected_text):
    assert read_until(source, lambda frame, status: not frame and expected_text in status.message) is None
    return source.status


def count_reader_threads():
    return sum(thread.name == "device" for thread in threading.enumerate())


def create_uniform_image(level):
    return np.full((240, 320, 3), level, np.uint8)


@pytest.mark.parametrize("identifier", ["2", "Door camera", "door CAMERA"])
def test_camera_opens_by_index_or_name(cameras, identifier):
    cameras.plug_in("Desk camera", 0, create_uniform_image(50))
    cameras.plug_in("Door camera", 2, create_uniform_image(200))
    with open_source(identifier) as source:
        assert read_next_frame(source).picture[100, 100, 0] == 200
        assert (source.name, source.live, source.mirrored) == ("Door camera", True, True)
    assert source.read() is None
    assert source.status.state is SourceState.ENDED


def test_missing_camera_is_opened_once_connected(cameras):
    with CameraSource("Desk camera") as source:
        assert wait_for_message(source, "Desk camera: is not connected").state is SourceState.FAILED
        cameras.plug_in()
        assert read_next_frame(source)
        assert source.status.state is SourceState.PLAYING


def test_busy_camera_is_retried(cameras):
    device = cameras.plug_in()
    device.is_busy = True
    with CameraSource(0) as source:
        wait_for_message(source, "in use")
        device.is_busy = False
        assert read_next_frame(source)


def test_permission_error_names_the_video_group(cameras, monkeypatch, tmp_path):
    cameras.plug_in(path="/" + tmp_path.name).is_busy = True
    monkeypatch.setattr(camera.os, "access", lambda *_: False)
    with CameraSource(0) as source:
        assert "group 'video'" in wait_for_message(source, "no permission").message


def test_slow_open_does_not_block_read(cameras):
    device = cameras.plug_in()
    device.responsive.clear()
    with CameraSource(0) as source:
        assert wait_for_message(source, "slow to open").state is SourceState.OPENING
        device.responsive.set()
        assert read_next_frame(source)


def test_renumbered_camera_is_reopened_and_never_substituted(cameras):
    door_device = cameras.plug_in("Door camera", 0, create_uniform_image(200))
    with CameraSource(0) as source:
        read_next_frame(source)
        cameras.unplug_device(door_device)
        cameras.plug_in("Desk camera", 0, create_uniform_image(50))
        wait_for_message(source, "Door camera: is not connected")
        cameras.plug_in("Door camera", 4, create_uniform_image(201))
        assert read_next_frame(source).picture[100, 100, 0] == 201


def test_identical_device_is_not_substituted(cameras):
    first = cameras.plug_in("USB camera", 0, create_uniform_image(200), path="left")
    cameras.plug_in("USB camera", 1, create_uniform_image(50), path="right")
    assert [info.name for info in list_cameras()] == ["USB camera", "USB camera (2)"]
    with CameraSource("USB camera") as source:
        read_next_frame(source)
        cameras.unplug_device(first)
        wait_for_message(source, "is not connected")
        cameras.plug_in("USB camera", 2, create_uniform_image(201), path="left")
        assert read_next_frame(source).picture[100, 100, 0] == 201


def test_frozen_frame_is_never_repeated(cameras):
    device = cameras.plug_in()
    with CameraSource(0) as source:
        read_next_frame(source)
        device.is_frozen = True
        wait_for_message(source, "frozen")
        assert [source.read() for _ in range(4)] == [None] * 4  # across reconnections
        device.is_frozen = False
        assert read_next_frame(source)


def test_black_frames_are_reported_until_lit(cameras):
    device = cameras.plug_in(image=create_uniform_image(0))
    device.is_frozen = True
    with CameraSource(0) as source:
        wait_for_message(source, "only black")
        device.image, device.is_frozen = create_scene(), False
        assert read_next_frame(source).gray.max() > 100


def test_dim_frames_are_not_black(cameras):
    cameras.plug_in(image=create_scene("s05") // 6)
    with CameraSource(0) as source:
        assert read_until(source, lambda frame, _: frame and frame.index > 20)


def test_frame_size_may_change(cameras):
    device = cameras.plug_in()
    with CameraSource(0) as source:
        read_next_frame(source)
        device.image = create_scene(size=(1280, 720))
        frame = read_until(source, lambda frame, _: frame and frame.picture.shape == (720, 1280, 3))
    assert frame.gray.shape == (208, 370)


def test_blocked_read_is_abandoned(cameras, monkeypatch):
    monkeypatch.setattr(live, "FRAME_TIMEOUT_SECONDS", 0.1)
    blocked_device = cameras.plug_in(image=create_uniform_image(50))
    with CameraSource(0) as source:
        read_next_frame(source)
        blocked_device.responsive.clear()
        wait_for_message(source, "stopped sending")
        monkeypatch.setattr(live, "DRIVER_TIMEOUT_SECONDS", 0.5)  # not earlier: it replaces that message
        cameras.unplug_device(blocked_device)
        cameras.plug_in(image=create_uniform_image(200))
        assert read_next_frame(source).picture[100, 100, 0] == 200
    blocked_device.responsive.set()


def test_reader_thread_count_is_bounded(cameras, monkeypatch):
    monkeypatch.setattr(live, "READ_TIMEOUT_SECONDS", 0.002)
    monkeypatch.setattr(live, "DRIVER_TIMEOUT_SECONDS", 0)
    cameras.plug_in().responsive.clear()
    with CameraSource(0) as source:
        # A thread that is abandoned before it reaches the driver exits, so the number of reads varies.
        read_until(source, lambda *_: count_reader_threads() >= live.MAX_READER_THREADS)
        for _ in range(20):
            assert source.read() is None and count_reader_threads() <= live.MAX_READER_THREADS


def test_iteration_yields_every_frame_then_raises(cameras):
    device = cameras.plug_in()
    frames = iter(CameraSource(0))
    assert [frame.index for frame in itertools.islice(frames, 5)] == [0, 1, 2, 3, 4]
    cameras.unplug_device(device)
    with pytest.raises(SourceError, match="Desk camera: was disconnected"):
        next(frames)
    assert not device.handles


def test_camera_frames_are_rotated_clockwise(cameras):
    image = create_scene("s05")
    cameras.plug_in(image=image).is_frozen = True
    with open_source("0", rotation_degrees=90) as source:
        assert np.array_equal(next(iter(source)).picture, np.rot90(image, -1))


@pytest.mark.parametrize(
    ("platform", "backend"), [("win32", cv2.CAP_DSHOW), ("darwin", cv2.CAP_AVFOUNDATION), ("linux", cv2.CAP_V4L2)]
)
def test_enumeration_and_capture_use_a_backend_of_the_headless_wheel(monkeypatch, platform, backend):
    devices_by_backend = {backend: [SimpleNamespace(name="Desk camera", index=3, path="usb-3")]}
    monkeypatch.setattr(camera_devices, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(camera_devices, "enumerate_cameras", devices_by_backend.get)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: arguments)
    (info,) = list_cameras()
    assert camera_devices.open_device(info) == (3, backend)


@pytest.mark.parametrize(
    "name", ["bcm2835-isp-capture0", "bcm2835-codec-decode", "pispbe-output0", "rp1-cfe-csi2_ch0", "unicam-image"]
)
def test_raspberry_pi_processing_nodes_are_never_selected(cameras, name):
    cameras.plug_in(name, 0)
    assert list_cameras() == []
    with CameraSource(0) as source:
        wait_for_message(source, "is not connected")
        cameras.devices[0].index = 14
        cameras.plug_in("USB camera", 0)
        assert read_next_frame(source)
        assert source.name == "USB camera"


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(camera, "PERMISSION_POLL_SECONDS", 0.01)


@pytest.mark.usefixtures("macos")
def test_first_open_waits_for_the_macos_permission_prompt(cameras, monkeypatch):
    device, open_device, attempt_counter = cameras.plug_in(), camera.open_device, itertools.count()

    def open_after_prompt(info):
        device.is_busy = next(attempt_counter) < 5
        return open_device(info)

    monkeypatch.setattr(camera, "open_device", open_after_prompt)
    assert next(iter(CameraSource(0))).index == 0


@pytest.mark.usefixtures("macos")
def test_denied_macos_permission_is_reported_after_the_timeout(cameras, monkeypatch):
    monkeypatch.setattr(camera, "PERMISSION_TIMEOUT_SECONDS", 0.05)
    cameras.plug_in().is_busy = True
    with pytest.raises(SourceError, match="in use"):
        next(iter(CameraSource(0)))


def test_timed_out_reads_do_not_end_the_connection(cameras, monkeypatch):
    monkeypatch.setattr(camera, "MIN_TIMED_OUT_READ_SECONDS", 0.005)  # a fake read takes 0.01 s
    device = cameras.plug_in()
    frames = iter(CameraSource(0))
    for expected_index in range(2):
        device.failing_read_count = 3
        assert next(frames).index == expected_index
    cameras.unplug_device(device)
    with pytest.raises(SourceError, match="was disconnected"):
        next(frames)


def test_camera_whose_reads_always_time_out_is_reported(cameras, monkeypatch):
    monkeypatch.setattr(camera, "MIN_TIMED_OUT_READ_SECONDS", 0.005)
    monkeypatch.setattr(camera, "READ_TIMEOUT_SECONDS", 0.05)
    cameras.plug_in().failing_read_count = 10**9
    with pytest.raises(SourceError, match="sends no picture"):
        next(iter(CameraSource(0)))


@pytest.mark.usefixtures("macos")
def test_permission_is_requested_once_when_a_camera_is_connected_later(cameras, monkeypatch):
    open_device, opened_cameras = camera.open_device, []
    monkeypatch.setattr(camera, "open_device", lambda info: opened_cameras.append(info) or open_device(info))
    source = CameraSource(0)
    assert not source.request_permission()
    cameras.plug_in()
    assert source.request_permission() and source.request_permission()
    assert len(opened_cameras) == 1
