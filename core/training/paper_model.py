"""Learns the paper method's eigen-blocks and template from face images (QCEB, sections 4 and 5)."""

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.common.parallel import map_in_threads
from eigenblock.core.faces.alignment import align_face
from eigenblock.core.faces.geometry import compute_eye_distance
from eigenblock.core.methods import PAPER_MODEL_SUFFIX, Method, load_method, paper
from eigenblock.core.methods.paper import PaperModel
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS, MAX_FEATURE_COUNT, PaperParameters
from eigenblock.core.numeric.pyramid import build_single_level_pyramid
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.qceb.blocks import fit_eigenblocks
from eigenblock.core.qceb.eigenblocks import EigenBlocks
from eigenblock.core.sources import ImageSource, SourceError, list_files

MIN_FACE_COUNT, MAX_FACE_COUNT = 10, 1000
MAX_NOSE_ASYMMETRY = 0.12  # the difference between the nose's distances to the two eyes, over the eye distance
TEMPLATE_GAIN = 1.5  # averaging reduces contrast, and low-contrast blocks would be unreliable
TRAINING_STEP_PIXELS = 4  # overlapping blocks give more samples per face


@dataclass
class TrainingSet:
    aligned_faces: list[UInt8Array] = field(default_factory=list)
    image_count: int = 0  # the images that were read, with or without a frontal face
    errors: list[SourceError] = field(default_factory=list)  # one per unreadable file


def collect_training_set(
    directory: Path, track_progress: Callable[[Iterable, str, int], Iterable] = lambda items, *_: items
) -> TrainingSet:
    """Align the frontal faces of the images under `directory`, in a seeded random order, up to MAX_FACE_COUNT."""
    paths = [path for path in list_files(directory) if path.suffix.lower() != PAPER_MODEL_SUFFIX]  # an earlier output
    training_set = TrainingSet()
    random.Random(0).shuffle(paths)
    with closing(map_in_threads(partial(_read_frontal_faces, load_method()), paths)) as results:
        for result in track_progress(results, "Reading", len(paths)):
            if isinstance(result, SourceError):
                training_set.errors.append(result)
                continue
            training_set.image_count += 1
            training_set.aligned_faces += result
            if len(training_set.aligned_faces) >= MAX_FACE_COUNT:
                break
    del training_set.aligned_faces[MAX_FACE_COUNT:]
    return training_set


def train_paper_model(
    aligned_faces: Sequence[UInt8Array], parameters: PaperParameters = DEFAULT_PARAMETERS
) -> PaperModel:
    """Return a model with new eigen-blocks and a new template, from the outputs of `align_for_template`.

    The shipped match thresholds are retained, since descriptors depend on neither the eigen-blocks nor the template.
    """
    return replace(
        PaperModel.load(),
        eigenblocks=fit_face_eigenblocks(aligned_faces, parameters),
        template=compute_mean_face(aligned_faces),
        parameters=parameters,
    )


def fit_face_eigenblocks(aligned_faces: Sequence[UInt8Array], parameters: PaperParameters) -> EigenBlocks:
    settings = replace(parameters.block_settings, step=TRAINING_STEP_PIXELS)
    return fit_eigenblocks(map(build_single_level_pyramid, aligned_faces), settings, MAX_FEATURE_COUNT)


def compute_mean_face(aligned_faces: Sequence[UInt8Array]) -> UInt8Array:
    """Return the template: the mean of the faces and their mirror images, with its contrast restored."""
    mean = np.mean(aligned_faces, axis=0)
    mean = (mean + mean[:, ::-1]) / 2
    return np.clip(128 + TEMPLATE_GAIN * (mean - mean.mean()), 0, 255).round().astype(np.uint8)


def is_frontal(landmarks: Float32Array) -> bool:
    nose_to_left_eye, nose_to_right_eye = np.linalg.norm(landmarks[:2] - landmarks[6], axis=1)
    return bool(abs(nose_to_left_eye - nose_to_right_eye) < MAX_NOSE_ASYMMETRY * compute_eye_distance(landmarks))


def align_for_template(image: UInt8Array, landmarks: Float32Array) -> UInt8Array:
    geometry = *paper.TEMPLATE_SIZE, paper.TEMPLATE_EYE_DISTANCE, paper.TEMPLATE_EYE_Y
    return align_face(image, landmarks, *geometry, use_eyes_only=True)


def _read_frontal_faces(method: Method, path: Path) -> list[UInt8Array] | SourceError:
    try:
        frame = ImageSource(path).frame
    except SourceError as error:
        return SourceError(error.source, error.cause)  # drops the traceback, which references the image
    faces = Pipeline(method).process(frame).faces
    return [align_for_template(frame.picture, face.landmarks) for face in faces if is_frontal(face.landmarks)]
