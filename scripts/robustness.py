"""Measure the learned method on rotated and occluded faces, on galleries of every size, and on repeated visits.

DATA contains train/lfw and, in test/, bioid with bioid_eyes.csv, yale, orl, london and clips. Rates are percentages.
"""

import argparse
import csv
import itertools
import math
import operator
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.enrollment.cluster import MAX_CLUSTER_SAMPLES
from eigenblock.core.enrollment.primary_face import find_primary_face
from eigenblock.core.enrollment.selection import create_sample_candidate, select_diverse_samples, stack_descriptors
from eigenblock.core.evaluation.protocol import EvaluationPlan
from eigenblock.core.faces.crop import crop_face
from eigenblock.core.faces.geometry import SimilarityTransform, as_points
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import load_method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import Face
from eigenblock.core.sources import list_files_by_person, open_file, read_picture

METHOD = load_method()
DATASET_NAMES = ("bioid", "yale", "orl", "london", "clips")
GALLERY_SIZES = (1, 2, 3, 5, 10, 100, 5000)
TARGET_TRIAL_COUNT = 100_000  # per dataset and gallery size
FRAMES_PER_VISIT = 3
# The lower, left and right thirds of a face: left, right, top and bottom, in eye distances from the eyes' midpoint.
OCCLUSION_REGIONS = (-1.1, 1.1, 0.95, 1.85), (-1.1, -0.37, -0.85, 1.85), (0.37, 1.1, -0.85, 1.85)

type Rates = Iterator[tuple[str, float]]
type Probe = tuple[str, Float32Array | None]  # the person, and the descriptor if the frame has a usable face


def measure_detection(data_directory: Path) -> Rates:
    """Detect BioID's faces rotated by 30 degrees each way, and with each third of the face filled with gray."""
    outcomes: dict[str, list[bool]] = {"tilted": [], "covered": []}
    with (data_directory / "test" / "bioid_eyes.csv").open(newline="") as csv_file:
        rows = list(csv.reader(csv_file))[1:]
    for file, *coordinates in rows:
        image = read_picture(data_directory / "test" / "bioid" / file)
        eyes = np.array(coordinates, np.float32).reshape(2, 2)
        transform = SimilarityTransform.from_eyes(eyes)
        for angle_degrees in (-30, 30):
            rotation = cv2.getRotationMatrix2D((transform.origin.real, transform.origin.imag), angle_degrees, 1)
            rotated = cv2.warpAffine(image, rotation, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
            outcomes["tilted"].append(is_face_detected(rotated, eyes @ rotation[:, :2].T + rotation[:, 2]))
        gray_level = 0.8 * image[int(transform.center.imag), int(transform.center.real)].mean()
        for left, right, top, bottom in OCCLUSION_REGIONS:
            corners = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
            polygon = as_points(transform.to_image(corners)).astype(np.int32)
            occluded = cv2.fillConvexPoly(image.copy(), polygon, (gray_level,) * 3)
            outcomes["covered"].append(is_face_detected(occluded, eyes))
    return ((f"{name}_found", 100 * float(np.mean(values))) for name, values in outcomes.items())


def is_face_detected(image: np.ndarray, expected_eyes: np.ndarray) -> bool:
    """Return whether a detected face has both eyes within a quarter of the eye distance of `expected_eyes`."""
    faces = Pipeline(METHOD).process(Frame.of_still(image)).faces
    max_error = 0.25 * math.dist(*expected_eyes)
    return any(max(map(math.dist, face.eyes, expected_eyes, strict=True)) <= max_error for face in faces)


def measure_gallery_sizes(data_directory: Path) -> Rates:
    """Draw random galleries from each dataset, padded with LFW's people; the non-members are impostors.

    `named` is BioID's rate, and `strangers_named` is the worst dataset's. Video frames are identified independently.
    """
    distractors = [
        (name, name, samples)
        for name, files in list_files_by_person(data_directory / "train" / "lfw")[0].items()
        if (samples := extract_samples(files[:1]))
    ]
    datasets = {name: split_dataset(data_directory / "test" / name) for name in DATASET_NAMES}
    rng = np.random.default_rng(0)
    for gallery_size in GALLERY_SIZES:
        counts = {name: run_trials(*dataset, gallery_size, distractors, rng) for name, dataset in datasets.items()}
        yield f"named_of_{gallery_size}", 100 * counts["bioid"]["true_accepts"] / counts["bioid"]["genuine"]
        yield (
            f"strangers_named_of_{gallery_size}",
            max(100 * count["false_accepts"] / count["impostors"] for count in counts.values()),
        )


def split_dataset(directory: Path) -> tuple[dict[str, list[Float32Array]], list[Probe]]:
    """Return each person's samples from their first files, and a probe for each frame of the remaining files."""
    plan = EvaluationPlan(enrolled_file_count=1 if directory.name == "clips" else 3)
    splits = {person: plan.split_files(files) for person, files in list_files_by_person(directory)[0].items()}
    probes = [
        (person, face.descriptor if face and not face.quality.issue else None)
        for person, (_, probe_files) in splits.items()
        for file in probe_files
        for _, face in iterate_primary_faces(file)
    ]
    return {person: extract_samples(enrolled_files) for person, (enrolled_files, _) in splits.items()}, probes


def run_trials(
    samples_by_person: dict[str, list[Float32Array]],
    probes: list[Probe],
    gallery_size: int,
    distractors: list[tuple[str, str, list[Float32Array]]],
    rng: np.random.Generator,
) -> Counter[str]:
    """Match `probes` against random galleries, and count genuine and impostor trials and their accepts."""
    member_count = min(gallery_size, len(samples_by_person) * 4 // 5)
    names = list(samples_by_person)
    counts: Counter[str] = Counter()
    for draw_index in range(TARGET_TRIAL_COUNT // len(probes) if gallery_size <= 100 else 4):
        order = np.roll(names, draw_index) if gallery_size == 1 else rng.permutation(names)
        members = set(order[:member_count].tolist())
        people = [(name, name, samples_by_person[name]) for name in sorted(members)]
        people += distractors[: gallery_size - member_count]
        snapshot = GallerySnapshot.from_people(METHOD.embedder.model_version, people)
        for person, descriptor in probes:
            identified = None if descriptor is None else METHOD.identify(descriptor, snapshot).person
            if person in members:
                counts.update(genuine=1, true_accepts=bool(identified and identified.name == person))
            else:
                counts.update(impostors=1, false_accepts=bool(identified))
    return counts


def extract_samples(files: Sequence[Path]) -> list[Float32Array]:
    candidates = (
        create_sample_candidate(METHOD, frame, face)
        for file in files
        for frame, face in iterate_primary_faces(file)
        if face
    )
    return list(stack_descriptors(select_diverse_samples(METHOD, candidates, MAX_CLUSTER_SAMPLES)))


def iterate_primary_faces(file: Path) -> Iterator[tuple[Frame, Face | None]]:
    with open_file(file) as source:
        for frame in source:
            yield frame, find_primary_face(Pipeline(METHOD).process(frame).faces)


def measure_visits(data_directory: Path) -> Rates:
    """Replay BioID in file order. A person's first visit enrolls; each later one is scored and then confirmed."""
    files = sorted((data_directory / "test" / "bioid").glob("*/*"), key=lambda file: file.name)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory, Gallery(str(Path(directory) / "gallery.db")) as gallery:
        for person, session_files in itertools.groupby(files, lambda file: file.parent.name):
            for visit_files in itertools.batched(session_files, FRAMES_PER_VISIT, strict=False):
                pipeline = Pipeline(METHOD, gallery.roster(METHOD))
                frames = [
                    Frame.of_video(read_picture(file), index, index / 10) for index, file in enumerate(visit_files)
                ]
                detections = [(frame, face) for frame in frames for face in pipeline.process(frame).faces[:1]]
                names = {face.decision.person.name for _, face in detections if face.decision.person}
                crops = [crop_face(frame.picture, face.landmarks) for frame, face in detections]
                enrolled = gallery.find_by_name(person)
                counts.update(visits=bool(enrolled), named=names == {person}, misnamed=bool(names - {person}))
                with gallery.change() as transaction:
                    if enrolled and crops:
                        transaction.add_confirmed_sample(enrolled[0].id, crops[-1], METHOD)
                    elif crops:
                        transaction.add_person(person, crops)
    return ((f"visits_{key}", 100 * counts[key] / counts["visits"]) for key in ("named", "misnamed"))


def main() -> int:
    measurements = {"locating": measure_detection, "galleries": measure_gallery_sizes, "visits": measure_visits}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=measurements)
    parser.add_argument("data", type=Path)
    parser.add_argument("--need", nargs="+", default=[], help="bounds such as 'visits_named>=97'; exit 1 if one fails")
    arguments = parser.parse_args()
    rates = dict(measurements[arguments.check](arguments.data))
    print(*(f"{name}={value:.2f}" for name, value in rates.items()))
    failure_count = 0
    for requirement in arguments.need:
        name, comparison, bound = re.split("(<=|>=)", requirement)
        if not (operator.le if comparison == "<=" else operator.ge)(rates[name], float(bound)):
            failure_count += 1
            print("needs", requirement)
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
