"""Fake cameras, a loopback stream server, and generators for test images and videos."""

import itertools
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import av
import cv2
import numpy as np

from eigenblock.core.sources import camera, camera_devices, live, read_picture
from eigenblock.resources import RESOURCE_DIRECTORY
from support.waiting import TIMEOUT_SECONDS

IMAGE_DIRECTORY = RESOURCE_DIRECTORY / "pictures"
FAST_ENCODER_OPTIONS = {"libvpx": {"deadline": "realtime", "cpu-used": "8", "threads": "1"}}


def create_scene(person=None, image_number=1, size=(320, 240), left=110):
    """Return a gray BGR image that contains one of the bundled ORL subjects ("s05"), or nobody."""
    image = np.full(size[::-1], 110, np.uint8)
    if person:
        face = read_picture(IMAGE_DIRECTORY / "orl" / person / f"{image_number:02}.png")
        face = cv2.resize(face, None, fx=1.25, fy=1.25)
        image[40 : 40 + face.shape[0], left : left + face.shape[1]] = face
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def write_video(path, images, fps=30, codec=None):
    """Write BGR images with OpenCV. `codec` is a FourCC: by default MPEG-4 for .mp4, and otherwise Motion JPEG."""
    fourcc = cv2.VideoWriter.fourcc(*(codec or ("mp4v" if path.suffix == ".mp4" else "MJPG")))
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, fourcc, fps, images[0].shape[1::-1])
    for image in images:
        writer.write(image)
    writer.release()
    return path


def encode_video(path, images, encoder, pixel_format="yuv420p", options=None):
    """Write BGR images, uint8 or uint16, at 30 fps with the named FFmpeg encoder, which OpenCV may lack."""
    with av.open(path, "w", container_options=options) as container:
        stream = container.add_stream(encoder, 30, options=FAST_ENCODER_OPTIONS.get(encoder))
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        stream.cctx.pix_fmt, stream.cctx.gop_size = pixel_format, 12
        for image in images:
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.dtype == np.uint8 else "bgr48le")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read_until(source, predicate):
    """Call `source.read` until `predicate(frame or None, status)` is true, and return that frame."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate(frame := source.read(), source.status):
        assert time.monotonic() < deadline, source.status
    return frame


def shorten_live_timeouts(monkeypatch):
    for name in ("RETRY_INTERVAL_SECONDS", "FROZEN_TIMEOUT_SECONDS", "BLACK_TIMEOUT_SECONDS", "SLOW_OPEN_SECONDS"):
        monkeypatch.setattr(live, name, 0.05)


def join_reader_threads():
    for thread in threading.enumerate():
        if thread.name == "device":
            thread.join(TIMEOUT_SECONDS)
            assert not thread.is_alive()


class FakeDevice:
    """Any attribute may be set at any time. Clear `responsive` to make the driver calls block."""

    def __init__(self, name, index, path, image, fps):
        self.name, self.index, self.path, self.image, self.fps = name, index, path, image, fps
        self.is_plugged_in, self.is_busy, self.is_frozen = True, False, False
        self.failing_read_count = 0
        self.responsive = threading.Event()
        self.responsive.set()
        self.handles = set()
        self._frame_counter = itertools.count()

    def capture_image(self):
        if self.failing_read_count:
            self.failing_read_count -= 1
            return None
        image = self.image.copy()
        if not self.is_frozen:  # sensor noise
            image[:8, :8] ^= next(self._frame_counter) % 4
        return image


class FakeCapture:
    """Implements the used part of `cv2.VideoCapture`."""

    def __init__(self, device):
        device.responsive.wait()
        self.device = device
        if not device.is_busy:
            device.handles.add(self)

    def isOpened(self):
        return self in self.device.handles

    def read(self):
        self.device.responsive.wait()
        time.sleep(1 / self.device.fps)
        image = self.device.capture_image() if self.device.is_plugged_in and self.isOpened() else None
        return image is not None, image

    def release(self):
        self.device.handles.discard(self)


class FakeCameras:
    """Replaces camera enumeration and the driver, below the real `CameraSource`."""

    def __init__(self, monkeypatch):
        self.devices = []
        monkeypatch.setattr(camera_devices, "enumerate_cameras", lambda _: list(self.devices))
        monkeypatch.setattr(camera, "open_device", self._open_device)

    def plug_in(self, name="Desk camera", index=0, image=None, path=None, fps=100):
        device = FakeDevice(name, index, path or f"usb-{index}", create_scene() if image is None else image, fps)
        self.devices.append(device)
        return device

    def unplug_device(self, device):
        self.devices.remove(device)
        device.is_plugged_in = False

    def _open_device(self, info):
        missing_device = FakeDevice(info.name, info.index, info.path, None, 1)
        missing_device.is_busy = True
        return FakeCapture(next((device for device in self.devices if device.index == info.index), missing_device))


@contextmanager
def serve_http(handle_request):
    """Call `handle_request(handler)` for each GET request to a loopback server, and yield the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):  # the client disconnected
                handle_request(self)

        def start_response(self, header, value):
            self.send_response(200)
            self.send_header(header, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def serve_stream(image, recording=b""):
    """Serve `.image` as Motion JPEG on loopback at `.url`, or the video file `recording` if that is not empty.

    Set `.mode` to "play", "stall" (keep the connection open and send nothing) or "reject" (disconnect; answer 401).
    """
    stream = SimpleNamespace(mode="play", image=image, interval_seconds=0.01)

    def handle_request(handler):
        while stream.mode == "stall":
            time.sleep(0.01)
        if stream.mode == "reject":
            handler.send_error(401)
        elif recording:
            handler.start_response("Content-Length", len(recording))
            handler.wfile.write(recording)
        else:
            handler.start_response("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            while stream.mode != "reject":
                if stream.mode == "play":
                    jpeg = cv2.imencode(".jpg", stream.image)[1].tobytes()
                    header = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    handler.wfile.write(header + jpeg + b"\r\n")
                time.sleep(stream.interval_seconds)

    with serve_http(handle_request) as stream.url:
        try:
            yield stream
        finally:
            stream.mode = "reject"
