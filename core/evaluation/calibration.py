"""Derives an ONNX model's thresholds from the impostor similarities in a directory of people (docs/onnx.md)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.common.processes import map_in_processes
from eigenblock.core.enrollment.file_reader import read_file_samples
from eigenblock.core.errors import EigenblockError
from eigenblock.core.evaluation.protocol import EvaluationPlan, ProgressReporter
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.matching.cosine import normalize_vectors
from eigenblock.core.matching.policy import LARGE_GALLERY_SIZE
from eigenblock.core.methods import Method, load_method
from eigenblock.core.methods.onnx_config import Thresholds
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import SourceError, list_files_by_person

MIN_PERSON_COUNT = 30
MAX_PAIR_COUNT = 20_000_000  # 80 MB of similarities; above it, the probes are subsampled
# The fraction of impostors that may be identified in a gallery of LARGE_GALLERY_SIZE people.
STRICT_RATE, NORMAL_RATE, LENIENT_RATE, INLIER_RATE = 0.0002, 0.001, 0.005, 0.02
# The fitted standard deviation is multiplied by `TAIL_FACTOR + SMALL_SAMPLE_PEOPLE / person_count`, which allows for
# a tail heavier than the normal distribution's, and for sampling error.
TAIL_FACTOR, SMALL_SAMPLE_PEOPLE = 1.1, 10
MAX_SIMILARITY_THRESHOLD = 0.99


class CalibrationError(EigenblockError):
    """The images do not determine usable thresholds."""


class PersonDescriptors(NamedTuple):
    enrolled: Float32Array  # (n, descriptor_size), unit rows, at least one
    probes: Float32Array  # (m, descriptor_size), possibly none


@dataclass(frozen=True)
class Calibration:
    thresholds: Thresholds
    person_count: int
    impostor_pair_count: int
    probe_count: int
    accepted_probe_count: int  # those that reach the normal threshold against their own person alone
    closest_people: tuple[str, str]  # the impostor pair of the highest similarity, which may be a labeling error


def read_people(
    method: Method, directory: Path, plan: EvaluationPlan, report_progress: ProgressReporter
) -> tuple[dict[str, PersonDescriptors], list[SourceError]]:
    """Return the descriptors of each subdirectory that has a usable face, and an error for each unusable file."""
    files_by_person, errors = list_files_by_person(directory)
    _check_person_count(len(files_by_person))
    selection_method = load_method()  # so that the previous thresholds cannot affect the new ones
    Pipeline(selection_method).warm_up()  # loads the kernels once, before the workers fork

    def read_person(files: Sequence[Path]) -> tuple[list[Float32Array], list[SourceError]]:
        samples = [read_file_samples(selection_method, file, plan.rotation_degrees) for file in files]
        crops_by_file = [[candidate.crop for candidate in file.candidates] for file in samples if file.candidates]
        file_errors = [SourceError(file.path, file.rejection_reason) for file in samples if file.rejection_reason]
        return [compute_descriptors(method, crops) for crops in crops_by_file], file_errors

    people = {}
    with map_in_processes(read_person, list(files_by_person.values())) as results:
        reported_results = report_progress(results, "Calibrating", len(files_by_person))
        for name, (descriptors_by_file, file_errors) in zip(files_by_person, reported_results, strict=True):
            errors += file_errors
            if descriptors_by_file:
                enrolled_row_count = sum(map(len, plan.split_files(descriptors_by_file)[0]))
                people[name] = PersonDescriptors(*np.split(np.concatenate(descriptors_by_file), [enrolled_row_count]))
    return people, errors


def calibrate_thresholds(people: Mapping[str, PersonDescriptors], model_version: str) -> Calibration:
    """Return thresholds that meet the impostor rates. Raise `CalibrationError` if `people` cannot determine them.

    The rates lie beyond what a few hundred people can show, so the tail of the impostor similarities is extrapolated
    as a normal distribution through its 90th and 99th percentiles. A higher observed quantile takes precedence.
    """
    _check_person_count(len(people))
    templates = normalize_vectors(np.array([person.enrolled.mean(axis=0) for person in people.values()]))
    impostors, closest_people = _compute_impostor_similarities(people, templates)
    rates = np.array([STRICT_RATE, NORMAL_RATE, LENIENT_RATE, INLIER_RATE]) / LARGE_GALLERY_SIZE
    percentile_90, percentile_99, *observed = np.quantile(impostors, [0.9, 0.99, *(1 - rates)]).tolist()
    z_90, z_99, *z_scores = map(NormalDist().inv_cdf, [0.9, 0.99, *(1 - rates)])
    deviation = (percentile_99 - percentile_90) / (z_99 - z_90)
    safety_factor = TAIL_FACTOR + SMALL_SAMPLE_PEOPLE / len(people)
    extrapolated = percentile_99 + safety_factor * deviation * (np.array(z_scores) - z_99)
    strict, normal, lenient, inlier = np.maximum(extrapolated, observed).tolist()
    if not 0 <= percentile_99 < inlier <= normal < MAX_SIMILARITY_THRESHOLD:
        first, second = closest_people
        raise CalibrationError(
            f'The model does not separate these people: a threshold would be {normal:.2f}. Check that "{first}" and '
            f'"{second}" are different people, and that [input] in the model\'s TOML file suits the network.'
        )
    offset = percentile_99 / 2  # what `normalize_scores` subtracts at least
    values = {
        "strict": strict - offset,
        "normal": normal - offset,
        "lenient": lenient - offset,
        "inlier": inlier - offset,
        "min_margin": 0.75 * deviation,
        # The best impostor rises by about 0.55 deviations per decade, and the runners-up offset half of that.
        "increase_per_decade": 0.3 * deviation,
        "same_identity": normal,
        "runner_up_floor": percentile_99,
    }
    thresholds = Thresholds(**{key: round(value, 4) for key, value in values.items()}, model_version=model_version)
    genuine = np.concatenate([person.probes @ row for person, row in zip(people.values(), templates, strict=True)])
    return Calibration(
        thresholds, len(people), len(impostors), len(genuine), int((genuine >= normal).sum()), closest_people
    )


def _compute_impostor_similarities(
    people: Mapping[str, PersonDescriptors], templates: Float32Array
) -> tuple[Float32Array, tuple[str, str]]:
    """Return the similarities of the samples to other people's templates, and the names of the most similar pair."""
    samples = [np.concatenate(person) for person in people.values()]
    owners = np.repeat(np.arange(len(people)), [len(rows) for rows in samples])
    step = math.ceil(len(owners) * len(people) / MAX_PAIR_COUNT)
    owners, similarities = owners[::step], np.concatenate(samples)[::step] @ templates.T
    similarities[np.arange(len(owners)), owners] = -np.inf
    row, column = np.unravel_index(similarities.argmax(), similarities.shape)
    names = list(people)
    return similarities[np.isfinite(similarities)], (names[owners[row]], names[column])


def _check_person_count(person_count: int) -> None:
    if person_count < MIN_PERSON_COUNT:
        raise CalibrationError(
            f"Too few people to calibrate: {person_count}, and at least {MIN_PERSON_COUNT} are needed, each in a "
            "subdirectory with a usable face. They need not be the people you enroll."
        )
