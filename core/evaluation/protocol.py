"""The open-set protocol: enroll each person's first files, probe with the rest, and use everyone as an impostor."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from eigenblock.core.common.parallel import iterate_until_cancelled
from eigenblock.core.common.processes import map_in_processes
from eigenblock.core.evaluation.metrics import EvaluationResult
from eigenblock.core.evaluation.trials import Prediction, Trial
from eigenblock.core.frames import AnalysisResolution, Frame
from eigenblock.core.sources import Source, SourceError, list_files_by_person, open_file

type ProgressReporter = Callable[[Iterable, str, int], Iterable]  # (items, title, item_count) -> the same items


class Recognizer[Sample, Gallery](Protocol):
    """Implemented by Eigenblock and by each baseline, so that the same code scores all of them."""

    worker_count: int | None  # the maximum number of threads or processes that may call it; None for the default

    def extract_samples(
        self, files: Sequence[Path], rotation_degrees: int = 0
    ) -> tuple[list[Sample], list[SourceError]]:
        """Return the samples of the one person in `files`, and an error for each file that gave none."""

    def build_gallery(self, samples_by_person: Mapping[str, Sequence[Sample]]) -> Gallery:
        """Return an in-memory gallery of the given people."""

    def predict_frames(self, frames: Iterable[Frame], galleries: Sequence[Gallery]) -> Iterator[list[list[Prediction]]]:
        """For each frame of one file, yield one list of predictions per gallery, widest face first."""


@dataclass(frozen=True)
class EvaluationPlan:
    enrolled_file_count: int = 3  # the maximum per person; someone with several files always retains one probe
    gallery_count: int = 4
    gallery_size: int | None = None  # by default, each person is excluded from exactly one gallery
    rotation_degrees: int = 0  # clockwise; applied to every file

    def split_files[File](self, files: Sequence[File]) -> tuple[Sequence[File], Sequence[File]]:
        """Return one person's enrollment files and probe files."""
        split_index = min(self.enrolled_file_count, max(1, len(files) - 1))
        return files[:split_index], files[split_index:]

    def assign_gallery_members(self, people: Sequence[str]) -> list[set[str]]:
        """Return the members of each gallery."""
        gallery_count = min(self.gallery_count, len(people))
        if len(people) <= (self.gallery_size or 1):
            return [set(people)]
        if self.gallery_size:
            offsets = (index * len(people) // gallery_count for index in range(gallery_count))
            return [set([*people[offset:], *people][: self.gallery_size]) for offset in offsets]
        return [set(people) - set(people[index::gallery_count]) for index in range(gallery_count)]


def open_probe_file(path: Path, rotation_degrees: int) -> Source:
    """Open `path` at the analysis resolution of `identify`, so that the measured rates apply to that command."""
    return open_file(path, resolution=AnalysisResolution.IDENTIFICATION, rotation_degrees=rotation_degrees)


def run_evaluation(
    recognizer: Recognizer,
    directory: Path,
    plan: EvaluationPlan,
    report_progress: ProgressReporter = lambda items, _title, _item_count: items,
) -> EvaluationResult:
    """Evaluate `recognizer` on `directory`, which has one subdirectory per person.

    Raise `SourceError` if there are no probe files. Unreadable files are listed in the result's `errors`.
    """
    files_by_person, errors = list_files_by_person(directory)
    splits = {person: plan.split_files(files) for person, files in files_by_person.items()}
    enrolled_files = {person: files for person, (files, _) in splits.items()}
    probes = [(person, file) for person, (_, files) in splits.items() for file in files]
    if not probes:
        raise SourceError(
            directory, "needs a subdirectory per person, and at least one of them with two images or videos"
        )

    samples_by_person = {}
    file_groups = list(enrolled_files.values())
    extract_samples = partial(recognizer.extract_samples, rotation_degrees=plan.rotation_degrees)
    extract_samples(file_groups[0][:1])  # loads the models and kernels once, before the workers fork
    with map_in_processes(extract_samples, file_groups, recognizer.worker_count) as extractions:
        reported_extractions = report_progress(extractions, "Enrolling", len(file_groups))
        for person, (samples, file_errors) in zip(enrolled_files, reported_extractions, strict=True):
            errors += file_errors
            if samples:
                samples_by_person[person] = samples
    # A person without samples remains a member, so that their probes count as false rejections.
    members_by_gallery = plan.assign_gallery_members(list(files_by_person))
    galleries = [
        recognizer.build_gallery({name: samples for name, samples in samples_by_person.items() if name in members})
        for members in members_by_gallery
    ]

    def run_trials(probe: tuple[str, Path]) -> list[Trial] | SourceError:
        person, file = probe
        try:
            with open_probe_file(file, plan.rotation_degrees) as source:
                predictions_by_frame = recognizer.predict_frames(iterate_until_cancelled(source), galleries)
                return [
                    Trial(person, file, frame_index, index, person in members_by_gallery[index], predictions)
                    for frame_index, predictions_by_gallery in enumerate(predictions_by_frame)
                    for index, predictions in enumerate(predictions_by_gallery)
                ]
        except SourceError as error:
            return SourceError(error.source, error.cause)  # drops the traceback, which references the image

    trials: list[Trial] = []
    with map_in_processes(run_trials, probes, recognizer.worker_count) as results:
        for result in report_progress(results, "Identifying", len(probes)):
            if isinstance(result, SourceError):
                errors.append(result)
            else:
                trials += result
    gallery_sizes = [len(members & samples_by_person.keys()) for members in members_by_gallery]
    return EvaluationResult(enrolled_files, gallery_sizes, trials, errors, plan.rotation_degrees)
