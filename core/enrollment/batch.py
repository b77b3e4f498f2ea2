"""Enrollment from files, which are read in parallel. One transaction stores a batch of complete people."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from eigenblock.core.common.parallel import map_in_threads
from eigenblock.core.common.processes import map_in_processes
from eigenblock.core.common.text import normalize_name
from eigenblock.core.enrollment.consistency import partition_outliers
from eigenblock.core.enrollment.file_reader import FileSamples, read_file_samples
from eigenblock.core.enrollment.selection import (
    DUPLICATE_SIMILARITY,
    SampleCandidate,
    compute_normalized_similarity,
    get_selection_method,
    select_diverse_samples,
    stack_descriptors,
)
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.errors import AmbiguousNameError
from eigenblock.core.gallery.records import Person, SampleOrigin
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.methods import Method, load_method
from eigenblock.core.pipeline import Pipeline

MAX_ENROLLED_SAMPLES = 30  # per person
MAX_BATCH_FILE_COUNT = 200
MAX_BATCH_SECONDS = 1.0
OUTLIER_HINT = "for the same person, enroll with --trust, and for another person of that name with --new"

type ProgressTracker = Callable[[Iterable[FileSamples]], Iterable[FileSamples]]


class EnrollmentRequest(NamedTuple):
    name: str  # or a person's id
    files: list[FileSamples]


@dataclass
class EnrollmentResult:
    """The result for one name. `Enroller.enroll` yields it after its transaction has committed."""

    name: str
    person: Person | None = None  # None if no file was accepted
    created: bool = False
    added: list[SampleCandidate] = field(default_factory=list)
    refused: list[tuple[Path, str]] = field(default_factory=list)  # each rejected file with the reason

    def __repr__(self) -> str:
        return f"<EnrollmentResult {self.name!r}: {len(self.added)} added, {len(self.refused)} refused>"

    def reject_files(self, files: Iterable[FileSamples], reason: str) -> None:
        self.refused += [(file.path, reason) for file in files]


def select_initial_samples(
    method: Method, name: str, files: Sequence[FileSamples], trust: bool = False
) -> EnrollmentResult:
    """Select the samples of a new person without storing them. `trust` disables outlier rejection."""
    result, usable_files = _reject_unusable_files(name, files)
    if not trust:
        usable_files, outliers = partition_outliers(method, usable_files)
        result.reject_files(outliers, f"does not match the other files of this name; {OUTLIER_HINT}")
    result.added = _select_samples(method, usable_files)
    result.created = bool(result.added)
    return result


@dataclass(frozen=True)
class Enroller:
    """Enrolls people from files. All methods share the stored crops, whichever `method` selects them."""

    gallery: Gallery
    new: bool = False  # create a person even if the name is already enrolled
    trust: bool = False  # skip the check that all files of a name show the same person
    rotation_degrees: int = 0  # clockwise, applied to every file
    method: Method = field(default_factory=load_method)

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", get_selection_method(self.method))

    def enroll(
        self, files: Mapping[str, Sequence[Path | str]], track_progress: ProgressTracker = iter
    ) -> Iterator[EnrollmentResult]:
        """Enroll each name or id in `files`. `track_progress` wraps the iterable of files as they are read."""
        paths_by_name = _group_paths_by_name(files)
        all_paths = [path for paths in paths_by_name.values() for path in paths]
        Pipeline(self.method).warm_up()  # load the kernels once, before the workers fork
        read_file = partial(read_file_samples, self.method, rotation_degrees=self.rotation_degrees)

        def iterate_with_progress(file_samples: Iterable[FileSamples]) -> Generator[FileSamples]:
            yield from track_progress(file_samples)

        with (
            map_in_processes(read_file, all_paths) as file_samples,
            closing(iterate_with_progress(file_samples)) as tracked_samples,
        ):
            requests = (
                EnrollmentRequest(name, list(islice(tracked_samples, len(paths))))
                for name, paths in paths_by_name.items()
            )
            for results in map_in_threads(self._store_batch, _batch_requests(requests), worker_count=1):
                yield from results

    def store_request(self, request: EnrollmentRequest) -> EnrollmentResult:
        """Enroll one name whose files have already been read."""
        return self._store_batch([request._replace(name=normalize_name(request.name))])[0]

    def _store_batch(self, batch: list[EnrollmentRequest]) -> list[EnrollmentResult]:
        if not any(file.candidates for request in batch for file in request.files):
            return [_reject_unusable_files(*request)[0] for request in batch]  # a transaction would create the gallery
        with self.gallery.change() as transaction:
            names = [request.name for request in batch]
            people_by_name = {} if self.new else transaction.people.find_by_id_or_name(names)
            results = [
                self._process_request(transaction, request, people_by_name.get(request.name, [])) for request in batch
            ]
            self._create_people(transaction, [result for result in results if result.created])
        return results

    def _process_request(
        self, transaction: Transaction, request: EnrollmentRequest, same_name_people: list[Person]
    ) -> EnrollmentResult:
        if not same_name_people:
            return select_initial_samples(self.method, request.name, request.files, self.trust)
        result, usable_files = _reject_unusable_files(*request)
        if len(same_name_people) > 1:
            error = AmbiguousNameError(request.name, [person.id for person in same_name_people])
            result.reject_files(usable_files, str(error))
        elif usable_files:
            self._add_samples(transaction, result, usable_files, same_name_people[0])
        return result

    def _create_people(self, transaction: Transaction, results: list[EnrollmentResult]) -> None:
        people = transaction.add_people([(result.name, [sample.crop for sample in result.added]) for result in results])
        descriptors_by_person = {}
        for result, person in zip(results, people, strict=True):
            result.person = person
            descriptors_by_person[person.id] = stack_descriptors(result.added)
        transaction.descriptors.store_for_people(self.method, descriptors_by_person)

    def _add_samples(
        self, transaction: Transaction, result: EnrollmentResult, files: list[FileSamples], person: Person
    ) -> None:
        stored_samples = transaction.samples.list_for_person(person.id)
        stored_descriptors = compute_descriptors(self.method, [sample.crop for sample in stored_samples])
        is_enrolled = [sample.origin is SampleOrigin.ENROLLED for sample in stored_samples]
        if not self.trust:
            if not stored_samples and result.name.lower() != person.id:
                result.reject_files(files, f'"{person.name}" is registered without a face; {OUTLIER_HINT}')
                return
            # A confirmed sample may be an impostor's, so it is a reference only if there is no enrolled one.
            references = stored_descriptors[is_enrolled] if any(is_enrolled) else stored_descriptors
            files, outliers = partition_outliers(self.method, files, references if stored_samples else None)
            result.reject_files(outliers, f'does not match the "{person.name}" in the gallery; {OUTLIER_HINT}')

        def is_already_stored(candidate: SampleCandidate) -> bool:
            similarities = compute_normalized_similarity(self.method, candidate.descriptor, stored_descriptors)
            return bool(similarities.max() >= DUPLICATE_SIMILARITY)

        candidates = _select_samples(self.method, files)
        if stored_samples:
            candidates = [candidate for candidate in candidates if not is_already_stored(candidate)]
        remaining_count = max(0, MAX_ENROLLED_SAMPLES - sum(is_enrolled))
        result.added, excess = candidates[:remaining_count], set(candidates[remaining_count:])
        result.reject_files(
            [file for file in files if excess.intersection(file.candidates)],
            f'"{person.name}" has the maximum of {MAX_ENROLLED_SAMPLES} enrolled samples',
        )
        if result.added:
            transaction.add_samples(person.id, [sample.crop for sample in result.added])
        result.person = transaction.get_person(person.id) if files else None


def _group_paths_by_name(files: Mapping[str, Sequence[Path | str]]) -> dict[str, list[Path]]:
    """Merge the keys that normalize to one name, since one batch would otherwise create that person twice."""
    paths_by_name: dict[str, list[Path]] = {}
    for name, paths in files.items():
        if isinstance(paths, str | Path):
            raise TypeError(f"Expected a list of paths for {name!r}, not one path.")
        paths_by_name.setdefault(normalize_name(name), []).extend(map(Path, paths))
    return paths_by_name


def _reject_unusable_files(name: str, files: Sequence[FileSamples]) -> tuple[EnrollmentResult, list[FileSamples]]:
    """Return a result that lists the files without candidates, and the remaining files."""
    rejections = [(file.path, file.rejection_reason) for file in files if file.rejection_reason]
    return EnrollmentResult(name, refused=rejections), [file for file in files if file.candidates]


def _select_samples(method: Method, files: list[FileSamples]) -> list[SampleCandidate]:
    candidates = (candidate for file in files for candidate in file.candidates)
    return select_diverse_samples(method, candidates, MAX_ENROLLED_SAMPLES)


def _batch_requests(requests: Iterable[EnrollmentRequest]) -> Iterator[list[EnrollmentRequest]]:
    """Group requests by file count and elapsed time. A commit per person would take longer than reading the files."""
    batch: list[EnrollmentRequest] = []
    file_count, start_time = 0, time.monotonic()
    for request in requests:
        batch.append(request)
        file_count += len(request.files)
        if file_count >= MAX_BATCH_FILE_COUNT or time.monotonic() - start_time >= MAX_BATCH_SECONDS:
            yield batch
            batch, file_count, start_time = [], 0, time.monotonic()
    if batch:
        yield batch
