"""Fake sources, synthetic results and fixtures for tests of the Qt layer."""

import queue
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.faces.geometry import MEAN_SHAPE
from eigenblock.core.faces.quality import FaceQuality
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.matching.decision import Candidate, Decision, Reason
from eigenblock.core.results import Face, FrameResult
from eigenblock.core.sources import Source, SourceError
from eigenblock.core.sources.source import PLAYING_STATUS
from support.sources import create_scene
from support.waiting import TIMEOUT_SECONDS

TIMEOUT_MS = TIMEOUT_SECONDS * 1000


@pytest.fixture(autouse=True)
def check_thread_leaks(qapp):
    """Start Qt, and fail the test if a thread that it started is still running afterwards."""
    start_qt()
    existing_threads = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - existing_threads:
        thread.join(TIMEOUT_SECONDS)
        assert not thread.is_alive(), f"thread {thread.name} outlived the test"


@pytest.fixture
def process_events_until(qtbot):
    """Like `wait_until`, but runs the Qt event loop while it waits."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)


@pytest.fixture(name="gallery")
def sqlite_gallery(tmp_path):
    with Gallery(tmp_path / "gallery.db") as gallery:
        yield gallery


class FakeLiveSource(Source):
    """A live source that returns exactly the frames and failures pushed to it."""

    name, live = "Fake", True

    def __init__(self):
        self.pending_items, self.is_closed = queue.Queue(), False

    def push_items(self, *items):
        """Queue frame indices, exceptions or failure causes, and block until the reader has forwarded them all."""
        for item in (*items, None):
            self.pending_items.put(item)
        self.pending_items.join()

    def read(self):
        try:
            item = self.pending_items.get(timeout=0.02)
        except queue.Empty:
            return None
        self.pending_items.task_done()
        if isinstance(item, int):
            self.status = PLAYING_STATUS
            return Frame.of_video(create_scene(), item, item / 30)
        if isinstance(item, Exception):
            raise item
        if item:
            self.set_error(SourceError(self.name, item))
        return None

    def close(self):
        self.is_closed = True


def create_landmarks(x, y, eye_distance=40):
    return (MEAN_SHAPE * eye_distance + (x, y)).astype(np.float32)


def create_face(x, y, name=None):
    quality = FaceQuality(
        eye_distance=40,
        yaw_degrees=0,
        roll_degrees=0,
        sharpness=1,
        contrast=1,
        clipped_fraction=0,
        quality_score=1,
        issue=None,
    )
    decision = Decision(Reason.MATCH if name else Reason.NO_MATCH, 0.5, (Candidate("id", name or "Other", 0.5),))
    return Face(create_landmarks(x, y), 1, quality, np.zeros(4, np.float32), decision, None)


def create_result(image, *faces):
    return FrameResult(Frame.of_still(image), faces, None, {})


def create_uniform_crop(gray_level):
    return FaceCrop(np.full((120, 120), gray_level, np.uint8), create_landmarks(60, 40, 30))


def qimage_to_array(image):
    """Return a BGR copy of a QImage."""
    image = image.convertToFormat(image.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def get_face_labels(window):
    return [face.label for face in window.view.result.faces] if window.view.result else []


def click_face(qtbot, window, face):
    position = window.view.viewport.map_box(*face.box).center().toPoint()
    qtbot.mouseClick(window.view, Qt.MouseButton.LeftButton, pos=position)
