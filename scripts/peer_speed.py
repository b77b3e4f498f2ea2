"""The interleaved benchmark of `compare_peers.py speed`. All durations are CPU milliseconds."""

import io
import itertools
import json
import resource
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from baselines import YunetDetector

from eigenblock.app.cli.main import run_command
from eigenblock.core.common import processes
from eigenblock.core.frames import Frame
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import ImageSource, VideoSource

FRAME_SHAPE = 240, 320
DETECTOR_INPUT_SHAPE = 1, 3, 256, 320  # YuNet needs multiples of 32
NETWORK_INPUT_SHAPE = 1, 3, 112, 112
FORWARD_PASS_COUNT = 5  # per network, runtime and batch; their median excludes the pass with cold caches
BATCH_IMAGE_COUNT = 50
FACE_COUNT_STRIDE = 10  # between the video frames in which YuNet counts the faces

type ForwardTimer = Callable[[Path, tuple[int, ...]], float]  # of a model and its input shape


def measure_cpu_ms(function: Callable[[], object]) -> float:
    """Return the CPU time of `function`, including that of the child processes that it waits for."""

    def get_cpu_seconds() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start_seconds = get_cpu_seconds()
    function()
    return 1000 * (get_cpu_seconds() - start_seconds)


def create_opencv_timer() -> ForwardTimer:
    networks: dict[Path, cv2.dnn.Net] = {}

    def time_forward_pass(model_path: Path, shape: tuple[int, ...]) -> float:
        if model_path not in networks:
            networks[model_path] = cv2.dnn.readNetFromONNX(str(model_path))
        network = networks[model_path]
        network.setInput(np.random.default_rng(0).random(shape, np.float32))
        run_forward_pass = partial(network.forward, network.getUnconnectedOutLayersNames())
        return float(np.median([measure_cpu_ms(run_forward_pass) for _ in range(FORWARD_PASS_COUNT)]))

    return time_forward_pass


@contextmanager
def open_onnxruntime_timer(python_path: Path) -> Iterator[ForwardTimer]:
    command = [python_path, Path(__file__).with_name("onnxruntime_worker.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:

        def time_forward_pass(model_path: Path, shape: tuple[int, ...]) -> float:
            print(json.dumps([str(model_path), shape, FORWARD_PASS_COUNT]), file=worker.stdin, flush=True)
            if not worker.stdout or not (reply := worker.stdout.readline()):
                raise RuntimeError(f"The ONNX Runtime worker of {python_path} exited without a reply.")
            return float(reply)

        yield time_forward_pass


class SpeedBenchmark:
    """Times the peer's networks after each batch of Eigenblock's frames, so that background load affects both."""

    def __init__(self, detector: YunetDetector, yunet_path: Path, network_path: Path, timers: dict[str, ForwardTimer]):
        self._detector, self._timers = detector, timers
        self._models = {
            "YuNet": (yunet_path, DETECTOR_INPUT_SHAPE),
            "MobileFaceNet": (network_path, NETWORK_INPUT_SHAPE),
        }
        self.forward_ms: dict[tuple[str, str], list[float]] = defaultdict(list)  # by network and runtime, per batch
        self.frame_ms: dict[str, list[tuple[float, float]]] = defaultdict(list)  # by task: Eigenblock's, the peer's

    def measure_images(self, pipeline: Pipeline, paths: Sequence[Path], gallery_path: Path) -> None:
        def run_identify_command(arguments: Sequence[Path]) -> None:
            with redirect_stdout(io.StringIO()), patch.object(processes, "DEFAULT_WORKER_COUNT", 1):
                status = run_command(["identify", "--json", "--gallery", str(gallery_path), *map(str, arguments)])
            if status:
                raise RuntimeError(f"`identify --json` exited with status {status}.")

        run_identify_command(paths[:1])  # warm-up
        for batch in itertools.batched(paths, BATCH_IMAGE_COUNT, strict=False):
            frames = [ImageSource(path).frame for path in batch]
            durations_ms = [self._process_frame(pipeline, frame) for frame in frames]
            # The difference excludes the command's setup: the models and the gallery load once, as the peer's do.
            setup_ms = measure_cpu_ms(partial(run_identify_command, batch[:1]))
            command_ms = (measure_cpu_ms(partial(run_identify_command, [batch[0], *batch])) - setup_ms) / len(batch)
            yunet_ms, pair_ms = self._measure_peer(frames)
            for total_ms, locating_ms in durations_ms:
                self.frame_ms["Fresh frame"].append((total_ms, pair_ms))
                self.frame_ms["Fresh frame, through identify --json"].append((command_ms, pair_ms))
                self.frame_ms["Locating, with landmarks (peer: YuNet)"].append((locating_ms, yunet_ms))

    def measure_clip(self, pipeline: Pipeline, path: Path) -> None:
        with VideoSource(path) as source:
            frames = list(source)
        pipeline.reset()
        durations_ms = [measure_cpu_ms(partial(pipeline.process, frame)) for frame in frames]
        _, pair_ms = self._measure_peer(frames[::FACE_COUNT_STRIDE])
        self.frame_ms["Video frame"] += [(duration_ms, pair_ms) for duration_ms in durations_ms]

    @staticmethod
    def _process_frame(pipeline: Pipeline, frame: Frame) -> tuple[float, float]:
        """Return the duration of the frame, and the part of it up to the landmarks, which verify a detection."""
        results = []
        total_ms = measure_cpu_ms(lambda: results.append(pipeline.process(frame)))
        stage_ms = results[0].ms
        return total_ms, total_ms * (stage_ms["blocks"] + stage_ms["votes"] + stage_ms["landmarks"]) / stage_ms["total"]

    def _measure_peer(self, frames: Sequence[Frame]) -> tuple[float, float]:
        """Return the mean duration per frame of YuNet, and of YuNet plus one MobileFaceNet pass per face it detects."""
        if unexpected_shapes := {frame.gray.shape for frame in frames} - {FRAME_SHAPE}:
            raise ValueError(f"Expected frames of shape {FRAME_SHAPE}, not {unexpected_shapes}.")
        for name, (model_path, shape) in self._models.items():
            for runtime, time_forward_pass in self._timers.items():
                self.forward_ms[name, runtime].append(time_forward_pass(model_path, shape))
        yunet_ms, network_ms = (
            min(self.forward_ms[name, runtime][-1] for runtime in self._timers) for name in self._models
        )
        mean_face_count = sum(len(self._detector.detect_faces(frame)) for frame in frames) / len(frames)
        return yunet_ms, yunet_ms + mean_face_count * network_ms
