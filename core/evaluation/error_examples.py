"""Selects an evaluation's worst trials for the report, and renders their thumbnails."""

import base64
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from eigenblock.core.common.parallel import map_in_threads
from eigenblock.core.evaluation.metrics import EvaluationResult
from eigenblock.core.evaluation.protocol import open_probe_file
from eigenblock.core.evaluation.trials import Box, Trial
from eigenblock.core.frames import Frame
from eigenblock.core.sources import SourceError

MAX_EXAMPLES_PER_CATEGORY = 8
THUMBNAIL_SIZE = 224  # pixels
BACKGROUND_BGR = 38, 26, 21


@dataclass(frozen=True)
class Thumbnail:
    data_url: str
    caption: str


@dataclass(frozen=True)
class ErrorExample:
    person: str
    description: str
    location: str  # the file name, and the frame index for a video
    thumbnails: list[Thumbnail]  # the probe, then the enrolled face; an unreadable one is omitted


def collect_error_examples(
    evaluation: EvaluationResult, find_face_box: Callable[[Frame], Box | None]
) -> dict[str, list[ErrorExample]]:
    """Return the examples of "misnamed", "missed" and "not_found", worst first."""

    @cache
    def render_enrolled_face(person: str) -> Thumbnail | None:
        for file in evaluation.enrolled_files[person]:
            if (frame := _read_frame(file, 0, evaluation.rotation_degrees)) and (box := find_face_box(frame)):
                return _render_thumbnail(frame, box, f"{person}, enrolled")
        return None

    def create_example(trial: Trial) -> ErrorExample:
        is_misidentified = trial.impostor_margin >= 0
        prediction = trial.strongest_impostor if is_misidentified else next(iter(trial.predictions), None)
        frame = _read_frame(trial.file, trial.frame_index, evaluation.rotation_degrees)
        thumbnails = [_render_thumbnail(frame, prediction.box if prediction else None, "asked") if frame else None]
        if prediction and prediction.nearest_name is not None:
            thumbnails.append(render_enrolled_face(prediction.nearest_name if is_misidentified else trial.person))
        location = trial.file.name + ("" if frame and frame.is_still else f", frame {trial.frame_index}")
        return ErrorExample(trial.person, _format_outcome(trial), location, list(filter(None, thumbnails)))

    trials = evaluation.trials
    misidentifications = [trial for trial in trials if trial.impostor_margin >= 0]
    false_rejections = [
        trial
        for trial in trials
        if trial.is_enrolled and trial.predictions and max(trial.genuine_margin, trial.impostor_margin) < 0
    ]
    trials_by_category = {
        "misnamed": sorted(misidentifications, key=lambda trial: -trial.impostor_margin),
        "missed": sorted(false_rejections, key=lambda trial: (trial.is_rank1, trial.predictions[0].margin)),
        "not_found": [trial for trial in trials if not trial.predictions],
    }
    return {
        category: list(map_in_threads(create_example, _select_diverse_trials(category_trials)))
        for category, category_trials in trials_by_category.items()
    }


def _select_diverse_trials(trials: Iterable[Trial]) -> list[Trial]:
    """Select from `trials`, which are sorted worst first: one per file, in round-robin order over people."""
    ranked_by_file: dict[Path, tuple[int, Trial]] = {}
    count_by_person: Counter[str] = Counter()
    for trial in trials:
        if trial.file not in ranked_by_file:
            ranked_by_file[trial.file] = count_by_person[trial.person], trial
            count_by_person[trial.person] += 1
    ranked = sorted(ranked_by_file.values(), key=lambda pair: pair[0])
    return [trial for _, trial in ranked[:MAX_EXAMPLES_PER_CATEGORY]]


def _format_outcome(trial: Trial) -> str:
    if (impostor := trial.strongest_impostor) and trial.impostor_margin >= 0:
        prefix = "Was" if trial.is_enrolled else "As a stranger, was"
        return f"{prefix} named {impostor.nearest_name} ({impostor.margin:+.2f})"
    if not trial.predictions:
        return "No face was found"
    prediction = trial.predictions[0]
    if prediction.nearest_name is None:
        return "Nobody could be enrolled"
    prefix = "Nearest" if trial.is_rank1 else f"{prediction.nearest_name} was nearer"
    suffix = f"; {prediction.rejection_reason}" if prediction.rejection_reason else ""
    return f"{prefix} ({prediction.margin:+.2f}){suffix}"


def _read_frame(file: Path, frame_index: int, rotation_degrees: int) -> Frame | None:
    try:
        with open_probe_file(file, rotation_degrees) as source:
            source.seek(frame_index)
            return source.read()
    except SourceError:
        return None


def _render_thumbnail(frame: Frame, box: Box | None, caption: str) -> Thumbnail:
    """Crop a square around `box`, or around the whole frame if `box` is None."""
    x, y, width, height = box or (0, 0, *frame.picture.shape[1::-1])
    side = max(width, height) * (1.25 if box else 1)
    left, top = x + (width - side) / 2, y + (height - side) / 2
    # 2x supersampling reduces aliasing without copying a large image.
    transform = np.array([[1, 0, -left], [0, 1, -top]]) * 2 * THUMBNAIL_SIZE / side
    crop = cv2.warpAffine(frame.picture, transform, (2 * THUMBNAIL_SIZE,) * 2, borderValue=BACKGROUND_BGR)
    jpeg = cv2.imencode(".jpg", cv2.resize(crop, (THUMBNAIL_SIZE,) * 2), (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    return Thumbnail(f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}", caption)
