"""Soak test of the real kiosk window, with simulated visitors and camera faults.

    python scripts/soak.py [--frames 200000]

Exits with 1 if memory, threads or open handles grow, or if a flow was never exercised. Needs no screen or camera.
"""

import argparse
import gc
import itertools
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import cast

import cv2
import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QObject, QTimer

from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.replica import get_replica_path
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.clock import SECONDS_PER_HOUR, Clock
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, LivenessCheck, save_settings
from eigenblock.core.sources import read_picture
from eigenblock.core.sources.live import LiveSource
from eigenblock.resources import RESOURCE_DIRECTORY

PIN, PASSCODE, OTHER_PASSCODE = "471108", "2580", "1357"
FPS = 30
FRAMES_PER_CONNECTION = 2500
BLACK_FRAME_COUNT = 200
USAGE_SAMPLE_COUNT = 50
STALL_TIMEOUT_SECONDS = 120
MAX_GROWTH = {"megabytes": 8.0, "threads": 0.0, "handles": 0.0}  # memory: about 60 bytes per frame in a full run
REQUIRED_EVENTS = ("enrolled", "checked_in", "undone", "forgotten", "operator", "camera failed")

type Scenario = Iterator[None]  # yields once per frame
type UsageSample = dict[str, float]  # by the keys of MAX_GROWTH


class SimulatedClock(Clock):
    """Advances per frame, not in real time, so that the run is as fast as the machine allows."""

    def __init__(self) -> None:
        self.elapsed_seconds = 0.0

    def now(self) -> datetime:
        return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=self.elapsed_seconds)

    def monotonic(self) -> float:
        return self.elapsed_seconds


class FaultyCamera(LiveSource):
    """Shows `face_image`. Consecutive connections differ in frame size and in the fault that ends them."""

    def __init__(self, clock: SimulatedClock) -> None:
        super().__init__("Soak camera")
        self.face_image: UInt8Array | None = None
        self.frame_requested = threading.Event()
        self._clock = clock
        self._connection_count = 0

    def iterate_images(self) -> Generator[tuple[UInt8Array, float]]:
        self._connection_count += 1
        size = (640, 480) if self._connection_count % 2 else (320, 240)
        fault = ("unplugged", "driver error", "black, then unplugged")[self._connection_count % 3]
        for frame_number in itertools.count(1):
            self.frame_requested.wait(0.05)
            self.frame_requested.clear()
            image = self._render_scene(frame_number, size)
            if frame_number > FRAMES_PER_CONNECTION:
                if fault == "driver error":
                    raise OSError(fault)
                if fault == "unplugged" or frame_number > FRAMES_PER_CONNECTION + BLACK_FRAME_COUNT:
                    raise ConnectionError(fault)
                time.sleep(0.012)  # so that the black frames outlast BLACK_TIMEOUT_SECONDS
                image[:] = 0
            yield image, time.monotonic()

    def read(self) -> Frame | None:
        frame = super().read()
        return frame and replace(frame, time=self._clock.elapsed_seconds)

    def _render_scene(self, frame_number: int, size: tuple[int, int]) -> UInt8Array:
        gray = np.full((240, 320), 110, np.uint8)
        if (face_image := self.face_image) is not None:
            left = 114 + round(6 * np.sin(frame_number / 15))
            gray[60:172, left : left + 92] = face_image
        gray[:8, :8] = frame_number % 200  # simulates sensor noise
        return cast(UInt8Array, cv2.resize(cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR), size))


class VisitorSimulator:
    """Runs every flow in random order: registration, check-in, undo, abandonment, erasure and the console."""

    def __init__(
        self, window: KioskWindow, camera: FaultyCamera, clock: SimulatedClock, gallery: Gallery, counts: Counter[str]
    ) -> None:
        self._window, self._camera, self._clock, self._gallery, self._counts = window, camera, clock, gallery, counts
        self._random = random.Random(0)
        self._images_by_name = {
            directory.name: [read_picture(path) for path in sorted(directory.iterdir())]
            for directory in sorted((RESOURCE_DIRECTORY / "pictures" / "orl").iterdir())
        }

    def simulate_visits(self) -> Scenario:
        member_flows = (
            self._check_in_by_passcode,
            self._check_in_by_passcode,
            self._erase_member,
            self._use_console,
            self._abandon_registration,
        )
        while True:
            name = self._random.choice(list(self._images_by_name))
            self._camera.face_image = self._random.choice(self._images_by_name[name])
            yield from self._wait_seconds(1.5, Step.GREETING)
            if self._window.current_screen.step is Step.GREETING:
                yield from self._submit_answers(self._random.choice((Choice.DONE, Choice.DONE, Choice.NOT_ME)))
            yield from self._submit_answers(Choice.CANCEL)
            run_flow = self._random.choice(member_flows) if self._gallery.find_by_name(name) else self._register_member
            yield from run_flow(name)
            self._camera.face_image = None
            yield from self._wait_seconds(1)
            self._clock.elapsed_seconds += SECONDS_PER_HOUR
            yield from self._submit_answers(Choice.CANCEL)

    def _register_member(self, name: str) -> Scenario:
        yield from self._submit_answers(Choice.REGISTER, Choice.AGREE, name, PASSCODE, PASSCODE)
        yield from self._wait_seconds(12, Step.REVIEW)
        yield from self._submit_answers(Choice.SAVE)

    def _check_in_by_passcode(self, name: str) -> Scenario:
        self._clock.elapsed_seconds += 5 * SECONDS_PER_HOUR
        yield from self._submit_answers(Choice.CANCEL, Choice.USE_PASSCODE, name, OTHER_PASSCODE, PASSCODE, Choice.KEEP)

    def _erase_member(self, name: str) -> Scenario:
        yield from self._submit_answers(Choice.FORGET_ME, name, PASSCODE, Choice.ERASE)

    def _abandon_registration(self, name: str) -> Scenario:
        yield from self._submit_answers(Choice.REGISTER, Choice.AGREE, name, Choice.NEW, OTHER_PASSCODE, OTHER_PASSCODE)
        yield from self._wait_seconds(1)

    def _use_console(self, _name: str) -> Scenario:
        yield from self._submit_answers(Choice.OPERATOR, PIN)
        for tab_index in range(4):
            if console := self._window.console:
                self._counts["operator"] += tab_index == 0
                console.tab_bar.setCurrentIndex(tab_index)
                yield from self._wait_seconds(0.3)

    def _submit_answers(self, *answers: Choice | str) -> Scenario:
        for answer in answers:
            self._window.submit_answer(*((answer, "") if isinstance(answer, Choice) else (Choice.NEXT, answer)))
            yield from self._wait_seconds(0.2)

    def _wait_seconds(self, seconds: float, until_step: Step | None = None) -> Scenario:
        for _ in range(round(seconds * FPS)):
            if self._window.current_screen.step is not until_step:
                yield


class SoakTest(QObject):
    def __init__(self, gallery_directory: Path, frame_count: int) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()
        self.usage_samples: list[UsageSample] = []
        self._is_waiting = False
        self._thread_counts: list[int] = []  # since the last usage sample
        self._frame_count, self._clock = frame_count, SimulatedClock()
        gallery = Gallery(gallery_directory / "gallery.db")
        gallery.events.subscribe(lambda event: self.counts.update([event.kind]))
        services = KioskServices(gallery, self._clock, "soak")
        set_pin(services, PIN)
        save_settings(services, KioskSettings(liveness=LivenessCheck.OFF))  # the visitors are flat images
        self._replica_path = get_replica_path(gallery)
        self._camera = FaultyCamera(self._clock)
        self._window = KioskWindow(services, self._camera, full_screen=False)
        simulator = VisitorSimulator(self._window, self._camera, self._clock, gallery, self.counts)
        self._scenario = simulator.simulate_visits()
        self._event_loop, self._stall_timer = QEventLoop(), QTimer(self, interval=1000 * STALL_TIMEOUT_SECONDS)
        self._stall_timer.timeout.connect(self._event_loop.quit)
        self._window.recognition.result_ready.connect(self._wait_for_state_machine)
        self._window.recognition.source_interrupted.connect(self._count_interruption)
        self._window.controller.error_occurred.connect(self._abort_run)

    def run_frames(self) -> None:
        self._window.resize(480, 288)  # a larger window only adds painting time
        self._window.show()
        self._stall_timer.start()
        self._event_loop.exec()
        self._window.shut_down()
        self._replica_path.unlink()

    def _count_interruption(self, message: str) -> None:
        self.counts["camera failed"] += not message.startswith("Opening")

    def _abort_run(self, message: str) -> None:
        print(message, file=sys.stderr)
        self._event_loop.quit()

    def _wait_for_state_machine(self) -> None:
        """Otherwise the simulated clock would run ahead during a passcode hash, and answers would be stale."""
        if not self._is_waiting:
            self._is_waiting = True
            self._window.controller.state_worker.submit_job(lambda: None, lambda _: self._advance_frame())

    def _advance_frame(self) -> None:
        self._is_waiting = False
        self.counts["frames"] += 1
        self._clock.elapsed_seconds += 1 / FPS
        next(self._scenario)
        self._thread_counts.append(psutil.Process().num_threads())  # in every frame, since idle workers exit
        if self.counts["frames"] % max(1, self._frame_count // USAGE_SAMPLE_COUNT) == 0:
            self.usage_samples.append({**measure_usage(), "threads": min(self._thread_counts)})
            self._thread_counts.clear()
            print(self.counts["frames"], self.usage_samples[-1], file=sys.stderr)
        if self.counts["frames"] >= self._frame_count:
            self._event_loop.quit()
        self._stall_timer.start()
        self._camera.frame_requested.set()


def measure_usage() -> UsageSample:
    gc.collect()
    process = psutil.Process()
    handle_count = process.num_handles() if sys.platform == "win32" else process.num_fds()
    return {"megabytes": process.memory_info().rss / 2**20, "handles": handle_count}


def compute_usage_levels(samples: list[UsageSample], resource: str) -> tuple[float, float]:
    """Return the usage in the second and in the last fifth of the run. Caches fill during the first.

    Thread and handle counts fluctuate, so their minimum is used, which only a leak can raise.
    """
    window_size = max(1, len(samples) // 5)
    aggregate = statistics.median if resource == "megabytes" else min
    values = [sample[resource] for sample in samples]
    return aggregate(values[window_size : 2 * window_size]), aggregate(values[-window_size:])


def find_failures(frame_count: int, counts: Counter[str], samples: list[UsageSample]) -> list[str]:
    if counts["frames"] < frame_count:
        return [f"stopped after {counts['frames']} frames"]
    failures = [f"never occurred: {event}" for event in REQUIRED_EVENTS if not counts[event]]
    for resource, max_growth in MAX_GROWTH.items():
        early_level, late_level = compute_usage_levels(samples, resource)
        if late_level - early_level > max_growth:
            failures.append(f"{resource} grew from {early_level:.1f} to {late_level:.1f}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=200_000)
    frame_count = parser.parse_args().frames
    start_qt(offscreen=True)
    with tempfile.TemporaryDirectory() as directory:
        soak_test = SoakTest(Path(directory), frame_count)
        soak_test.run_frames()
    samples = soak_test.usage_samples
    failures = find_failures(frame_count, soak_test.counts, samples)
    levels = {resource: compute_usage_levels(samples, resource) for resource in MAX_GROWTH if len(samples) > 1}
    print(json.dumps({"counts": soak_test.counts, "early and late": levels, "faults": failures}, indent=2))
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
