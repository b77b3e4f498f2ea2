"""Play a 30 fps 720p video in the real window, and report CPU usage, latency and memory. Requires a display."""

from eigenblock.app.runtime.process_settings import (
    disable_scipy_import,
    limit_thread_pools,
)

limit_thread_pools()  # as the command does; before numpy and OpenCV are imported

# ruff: noqa: E402
import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QWidget

from eigenblock.app.inspector.window import ALL_PANELS, InspectorWindow
from eigenblock.app.live.controller import LiveController
from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.rendering.overlays import Layer
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.demo.people import create_demo_face_crops
from eigenblock.core.demo.source import SCENE_HEIGHT, SCENE_WIDTH, DemoSource
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import MethodName, MethodSpec, load_method
from eigenblock.core.results import FrameResult
from eigenblock.core.sources import VideoSource

VIDEO_FRAME_COUNT = 300
VIDEO_SIZE = SCENE_WIDTH, SCENE_HEIGHT
WARM_UP_SECONDS = 3
LOADING_TIMEOUT_SECONDS = 300


class SimulatedCamera(VideoSource):
    """A looping video that paces and timestamps its own frames, as a camera does."""

    live = mirrored = True
    _due_time = 0.0

    def read(self) -> Frame | None:
        frame = super().read()
        if frame is None:
            self.seek(0)
            return self.read()
        self._due_time = max(self._due_time + 1 / self.fps, time.monotonic())
        time.sleep(max(0, self._due_time - time.monotonic()))
        return replace(frame, time=time.monotonic())


class LatencyMonitor(QObject):
    """Records the milliseconds from each frame's arrival until `view` has painted it with its overlays."""

    def __init__(self, view: QWidget, get_displayed_result: Callable[[], FrameResult | None]) -> None:
        super().__init__()
        self.latencies_ms: list[float] = []
        self._get_displayed_result, self._last_arrival_time = get_displayed_result, 0.0
        view.installEventFilter(self)

    def warm_up(self) -> None:
        for _ in range(LOADING_TIMEOUT_SECONDS):
            process_events(1)
            if self.latencies_ms:
                return process_events(WARM_UP_SECONDS)
        raise SystemExit(f"The window painted no frame within {LOADING_TIMEOUT_SECONDS} s.")

    def measure_round(self, seconds: float) -> str:
        latencies_ms = self.latencies_ms
        latencies_ms.clear()
        start_process_time, start_thread_time, start_time = time.process_time(), time.thread_time(), time.monotonic()
        process_events(seconds)
        elapsed_seconds = time.monotonic() - start_time  # Qt's timers may be 5% late
        return (
            f"{(time.process_time() - start_process_time) / elapsed_seconds:.1%} of a core"
            f" ({(time.thread_time() - start_thread_time) / elapsed_seconds:.1%} on the GUI thread),"
            f" {len(latencies_ms) / elapsed_seconds:.1f} frames painted a second,"
            f" lag {np.median(latencies_ms):.1f} ms (99th percentile {np.percentile(latencies_ms, 99):.1f}),"
            f" {psutil.Process().memory_info().rss / 1e6:.0f} MB"
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        result = self._get_displayed_result()
        if event.type() == QEvent.Type.Paint and result and result.frame.time != self._last_arrival_time:
            arrival_time = self._last_arrival_time = result.frame.time
            QTimer.singleShot(0, lambda: self.latencies_ms.append(1000 * (time.monotonic() - arrival_time)))
        return False


def generate_images(is_empty: bool) -> Iterator[np.ndarray]:
    demo, rng = DemoSource(), np.random.default_rng(0)
    background = cv2.resize(rng.integers(60, 200, (9, 16, 3), np.uint8), VIDEO_SIZE, interpolation=cv2.INTER_NEAREST)
    for _ in range(VIDEO_FRAME_COUNT):
        yield background + rng.integers(0, 4, background.shape, np.uint8) if is_empty else demo.read().picture


def write_video_and_gallery(directory: Path, is_empty: bool, person_count: int) -> None:
    writer = cv2.VideoWriter(str(directory / "scene.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, VIDEO_SIZE)
    for image in generate_images(is_empty):
        writer.write(image)
    writer.release()
    method = load_method()
    crop_sets = list(create_demo_face_crops(method).values())
    descriptor_sets = [compute_descriptors(method, crops) for crops in crop_sets]
    with Gallery(directory / "gallery.db") as gallery, gallery.change() as transaction:
        names = (f"Person {index}" for index in range(person_count))
        person_ids = [person.id for person in transaction.add_people(list(zip(names, cycle(crop_sets))))]
        transaction.descriptors.store_for_people(method, dict(zip(person_ids, cycle(descriptor_sets))))


def process_events(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def measure_live_window(gallery: Gallery, camera: SimulatedCamera, options: argparse.Namespace) -> None:
    window = LiveWindow(WindowSettings(), MethodSpec(options.method))
    window.toolbar.layer_toggles[Layer.BLOCKS].setChecked(options.blocks)
    window.show()
    service = LiveController(window, gallery, camera).service
    monitor = LatencyMonitor(window.view, lambda: window.view.result)
    monitor.warm_up()
    for _ in range(options.rounds):
        initial_count = service.dropped_frame_count
        print(f"{monitor.measure_round(options.seconds)}, {service.dropped_frame_count - initial_count} dropped")
    window.close()


def measure_inspector(gallery: Gallery, camera: SimulatedCamera, options: argparse.Namespace) -> None:
    window = InspectorWindow(MethodSpec(options.method), gallery)
    window.open_source(camera)
    window.show()
    window.panel_selector.buttons[ALL_PANELS].click()
    canvas = window.image_pane.canvas
    monitor = LatencyMonitor(canvas, lambda: canvas.scene.inspection.result if canvas.scene else None)
    monitor.warm_up()
    for _ in range(options.rounds):
        print(f"All panels: {monitor.measure_round(options.seconds)}")
    assert window.session.player
    window.session.player.set_playing(False)
    for name, panel in {"picture": canvas, **window.panels}.items():
        window.panel_selector.buttons[name if name in window.panels else "block"].click()
        process_events(0.5)
        print(f"{name}: {measure_paint_ms(window, panel):.1f} ms of CPU to draw at {panel.width()}x{panel.height()}")
    window.close()


def measure_command_memory(directory: Path, options: argparse.Namespace) -> None:
    """Measure `eigenblock` itself, which loads different libraries than this script."""
    command = [
        str(Path(sys.executable).with_name("eigenblock")),
        f"--source={directory / 'scene.mp4'}",
        f"--gallery={directory / 'gallery.db'}",
        f"--method={options.method}",
    ]
    environment = os.environ | {"XDG_CONFIG_HOME": str(directory)}  # isolates the user's settings
    with subprocess.Popen(command, env=environment) as process:
        time.sleep(WARM_UP_SECONDS + options.seconds)
        print(f"The command: {psutil.Process(process.pid).memory_info().rss / 1e6:.0f} MB")
        process.terminate()


def measure_paint_ms(window: InspectorWindow, panel: QWidget) -> float:
    def repaint_panel() -> None:
        assert window.session.scene
        window.session.set_selection(window.session.scene.selection)  # creates a new scene, with nothing cached
        panel.repaint()

    return 1000 * float(np.median(timeit.repeat(repaint_panel, timer=time.thread_time, number=1, repeat=50)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--empty", action="store_true", help="a static scene with sensor noise and no faces")
    parser.add_argument("--blocks", action="store_true", help="enable the block layer")
    parser.add_argument("--inspector", action="store_true", help="the inspector with all panels, then each panel")
    parser.add_argument("--method", type=MethodName, choices=MethodSpec().available_names, default=MethodName.LEARNED)
    parser.add_argument("--people", type=int, default=1000, help="gallery size")
    parser.add_argument("--seconds", type=float, default=20, help="duration of each round")
    parser.add_argument("--fps", type=float, default=30, help="frame rate; raise it to process more frames")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    # As the command does.
    disable_scipy_import()
    start_qt()
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        with ProcessPoolExecutor(1, get_context("spawn")) as executor:  # excludes its memory from the measurement
            executor.submit(write_video_and_gallery, directory, options.empty, options.people).result()
        camera = SimulatedCamera(directory / "scene.mp4")
        camera.fps = options.fps
        with Gallery(directory / "gallery.db") as gallery:
            (measure_inspector if options.inspector else measure_live_window)(gallery, camera, options)
        if not options.inspector:
            measure_command_memory(directory, options)


if __name__ == "__main__":
    main()
