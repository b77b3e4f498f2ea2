"""Score and time Eigenblock and its peer, YuNet + MobileFaceNet, with the same code and one thread each.

YuNet is from libfacedetection.train, and MobileFaceNet is Espressif's "MFN" from esp-dl, dequantized to ONNX.
`identify` needs MobileFaceNet's calibrated TOML file (docs/onnx.md). `speed` needs a second environment, because
ONNX Runtime has no wheel for Python 3.15:

    python3.14 -m venv .venv-onnxruntime && .venv-onnxruntime/bin/pip install onnxruntime
    python scripts/compare_peers.py speed --help
"""

from eigenblock.app.runtime.process_settings import limit_thread_pools

limit_thread_pools()  # before numpy and OpenCV are imported

# ruff: noqa: E402
import csv
import math
import random
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import cv2
import numpy as np
import typer
from baselines import YunetDetector, YunetMobileFaceNetBaseline
from peer_speed import SpeedBenchmark, create_opencv_timer, open_onnxruntime_timer

from eigenblock.app.cli.output import format_table, print_line, print_lines, track_progress
from eigenblock.core.enrollment.batch import Enroller
from eigenblock.core.evaluation.metrics import Rate
from eigenblock.core.evaluation.protocol import EvaluationPlan, Recognizer, run_evaluation
from eigenblock.core.evaluation.recognizer import PipelineRecognizer
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import Method, MethodName, load_method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import ImageSource, list_files, list_files_by_person

TARGET_FALSE_ACCEPT_RATE = 0.005
GALLERY_SIZE = 100
YUNET_SCORE_THRESHOLD = 0.7


class RecognizerName(StrEnum):
    EIGENBLOCK = "eigenblock"
    PAPER = "paper"
    PEER = "peer"


OnlyOption = Annotated[list[RecognizerName] | None, typer.Option("--only", help="Run only these recognizers.")]
YunetOption = Annotated[Path, typer.Option("--yunet", exists=True, help="YuNet's ONNX file.")]
NetworkOption = Annotated[Path, typer.Option("--mobilefacenet", exists=True, help="MobileFaceNet's ONNX file.")]
ScoreOption = Annotated[float, typer.Option("--yunet-threshold", help="YuNet's minimum score of a face.")]
app = typer.Typer(help=__doc__.partition("\n")[0], add_completion=False, rich_markup_mode=None)


def iterate_recognizers[T](
    selected_names: list[RecognizerName] | None, adapt_method: Callable[[Method], T], create_peer: Callable[[], T]
) -> Iterator[tuple[str, T]]:
    """Yield the title and a new instance of each selected recognizer, or of all of them."""
    factories: dict[RecognizerName, tuple[str, Callable[[], T]]] = {
        RecognizerName.EIGENBLOCK: ("Eigenblock", lambda: adapt_method(load_method())),
        RecognizerName.PAPER: ("Eigenblock, paper method", lambda: adapt_method(load_method(MethodName.PAPER))),
        RecognizerName.PEER: ("YuNet + MobileFaceNet", create_peer),
    }
    for name, (title, create_recognizer) in factories.items():
        if not selected_names or name in selected_names:
            yield title, create_recognizer()


@app.command("identify")
def compare_identification(
    directories: list[Path],
    yunet_path: YunetOption,
    network_path: NetworkOption,
    score_threshold: ScoreOption = YUNET_SCORE_THRESHOLD,
    enrolled_file_count: Annotated[int, typer.Option("--enroll")] = 3,
    gallery_count: Annotated[int, typer.Option("--galleries")] = 4,
    selected_names: OnlyOption = None,
) -> None:
    """Run the protocol of `eigenblock evaluate` on directories with one subdirectory per person.

    The last column tunes the threshold on the test predictions, so it is optimistic for every recognizer.
    """
    rate_keys = "not_found", "rank1", "named", "misnamed", "strangers_named"
    headers = "", *rate_keys, "wrong frames", "names dropped", f"named at {TARGET_FALSE_ACCEPT_RATE:.1%} strangers"
    plan = EvaluationPlan(enrolled_file_count, gallery_count)

    def create_peer() -> Recognizer:
        return YunetMobileFaceNetBaseline(YunetDetector(yunet_path, score_threshold), network_path)

    for directory in directories:
        rows = []
        # The list reports an uncalibrated network before the first evaluation.
        for title, recognizer in list(iterate_recognizers(selected_names, PipelineRecognizer, create_peer)):
            evaluation = run_evaluation(recognizer, directory, plan, track_progress)
            metrics = evaluation.metrics
            rate_at_target = metrics.compute_rates(metrics.find_threshold_offset(TARGET_FALSE_ACCEPT_RATE))["named"]
            rates = metrics.compute_rates(0.0)
            error_count = rates["misnamed"].count + rates["strangers_named"].count
            mean_drops = metrics.count_identity_drops(0.0) / max(1, len(evaluation.gallery_sizes) - 1)
            rows.append([title, *(rates[key] for key in rate_keys), error_count, f"{mean_drops:.1f}", rate_at_target])
        print_line(f"{directory.name}: {evaluation.summary}")
        print_lines([*format_table(headers, rows, right_aligned=headers[1:]), ""])


@app.command("locate")
def compare_detection(
    image_directory: Path,
    eyes_csv: Path,
    negatives_directory: Path,
    yunet_path: YunetOption,
    score_threshold: ScoreOption = YUNET_SCORE_THRESHOLD,
    selected_names: OnlyOption = None,
) -> None:
    """Report the detection rate, the eye localization error and the false positives.

    EYES_CSV has a header and rows of: path relative to IMAGE_DIRECTORY, left x, left y, right x, right y. A face counts
    as detected if the larger of its two eye errors is at most 0.25 of the true eye distance.
    """
    with eyes_csv.open(newline="") as file:
        _, *records = csv.reader(file)
    true_eyes_by_path = {image_directory / path: np.array(values, float).reshape(2, 2) for path, *values in records}
    rows = []
    for title, detect_eyes in iterate_recognizers(
        selected_names,
        lambda method: partial(detect_pipeline_eyes, method),
        lambda: partial(detect_yunet_eyes, YunetDetector(yunet_path, score_threshold)),
    ):
        errors, face_count = [], 0
        for path, true_eyes in true_eyes_by_path.items():
            detections = detect_eyes(ImageSource(path).frame)
            pixel_error = min(
                (max(map(math.dist, eyes, true_eyes, strict=True)) for eyes in detections), default=math.inf
            )
            errors.append(pixel_error / math.dist(*true_eyes))
            face_count += len(detections)
        rates = [Rate.from_outcomes(np.array(errors) <= max_error) for max_error in (0.25, 0.1, 0.05)]
        false_positive_count = sum(
            len(detect_eyes(ImageSource(path).frame)) for path in list_files(negatives_directory)
        )
        rows.append([title, *rates, face_count - rates[0].count, false_positive_count])
    headers = "", "found", "eyes within 0.1", "eyes within 0.05", "extra faces", "false faces"
    print_lines(format_table(headers, rows, right_aligned=headers[1:]))


def detect_pipeline_eyes(method: Method, frame: Frame) -> list[np.ndarray]:
    """Return one (2, 2) array of eye positions per detected face, in the image's pixels."""
    return [face.eyes for face in Pipeline(method).process(frame).faces]


def detect_yunet_eyes(detector: YunetDetector, frame: Frame) -> list[np.ndarray]:
    return [face.points[:2] * frame.scale for face in detector.detect_faces(frame)]


@app.command("speed")
def compare_speed(
    image_directory: Path,
    people_directory: Path,
    clip_directory: Path,
    yunet_path: YunetOption,
    network_path: NetworkOption,
    python_path: Annotated[
        Path, typer.Option("--onnxruntime-python", exists=True, help="A Python interpreter with onnxruntime.")
    ],
    frame_count: Annotated[int, typer.Option("--frames", min=1)] = 300,
) -> None:
    """Report the mean CPU milliseconds per 320x240 image and video frame, with the first 100 people enrolled.

    The peer is charged only for forward passes, each on the faster of OpenCV and ONNX Runtime: one of YuNet per frame,
    and one of MobileFaceNet per face that YuNet detects. `identify --json` includes image decoding, but not startup.
    """
    cv2.setNumThreads(1)
    paths = list_files(image_directory)
    paths = random.Random(0).sample(paths, min(frame_count, len(paths)))
    with TemporaryDirectory() as temporary_directory, open_onnxruntime_timer(python_path) as onnxruntime_timer:
        gallery_path = Path(temporary_directory) / "gallery.db"
        pipeline = create_enrolled_pipeline(people_directory, gallery_path)
        timers = {"OpenCV": create_opencv_timer(), "ONNX Runtime": onnxruntime_timer}
        benchmark = SpeedBenchmark(YunetDetector(yunet_path, YUNET_SCORE_THRESHOLD), yunet_path, network_path, timers)
        benchmark.measure_images(pipeline, paths, gallery_path)
        for path in list_files(clip_directory):
            benchmark.measure_clip(pipeline, path)

    headers = "Task", "frames", "Eigenblock, mean ms", "peer, mean ms", "ratio"
    rows = []
    for task, durations_ms in benchmark.frame_ms.items():
        own_ms, peer_ms = np.mean(durations_ms, axis=0)
        rows.append((task, len(durations_ms), f"{own_ms:.2f}", f"{peer_ms:.2f}", f"{peer_ms / own_ms:.1f}x"))
    print_line(f"{len(pipeline.roster)} people enrolled; CPU time of one thread.")
    print_lines([*format_table(headers, rows, right_aligned=headers[1:]), ""])
    for (network, runtime), forward_ms in benchmark.forward_ms.items():
        print_line(f"{network} on {runtime}: {np.median(forward_ms):.2f} ms per forward pass")


def create_enrolled_pipeline(people_directory: Path, gallery_path: Path) -> Pipeline:
    """Enroll the first file of the first GALLERY_SIZE accepted people, and return a warm pipeline for them."""
    files_by_person, _ = list_files_by_person(people_directory)
    pipeline = Pipeline()
    with Gallery(gallery_path) as gallery:
        enroller = Enroller(gallery)
        for name, files in files_by_person.items():
            if len(pipeline.roster) < GALLERY_SIZE:
                list(enroller.enroll({name: files[:1]}))
                pipeline.roster = gallery.roster(pipeline.method)
    pipeline.warm_up()
    return pipeline


if __name__ == "__main__":
    app()
