"""Loads gallery snapshots from the descriptor cache, and rebuilds the entries that are missing or outdated."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import batched

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.common.parallel import map_in_threads
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.database import Database
from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.gallery.repositories.samples import SampleKey, decode_sample
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import Method

type ProgressCallback = Callable[[int, int], object]  # the completed and total person counts; it may raise to cancel
type DescriptorsByPerson = dict[str, Float32Array]

REBUILD_BATCH_SIZE = 100  # people


def compute_descriptors(method: Method, crops: Sequence[FaceCrop]) -> Float32Array:
    """Return the (len(crops), descriptor_size) descriptors of `crops`."""
    return np.array([method.embedder.compute_descriptor(crop.image, crop.landmarks) for crop in crops], np.float32)


def load_snapshot(
    database: Database, method: Method, progress: ProgressCallback | None, update_cache: bool
) -> GallerySnapshot:
    """Implement `Gallery.roster`."""
    descriptor_size = method.embedder.descriptor_size
    person_ids, names, row_offsets, buffer = [], [], [0], bytearray()
    for person_id, name, data in _iterate_entries(database, method, progress, update_cache):
        person_ids.append(person_id)
        names.append(name)
        buffer += data
        row_offsets.append(len(buffer) // (4 * descriptor_size))
    descriptors = np.frombuffer(buffer, "<f4").reshape(-1, descriptor_size)
    return GallerySnapshot(
        method.embedder.model_version, tuple(person_ids), tuple(names), descriptors, np.array(row_offsets, np.int64)
    )


def _iterate_entries(
    database: Database, method: Method, progress: ProgressCallback | None, update_cache: bool
) -> Iterator[tuple[str, str, bytes]]:
    """Yield (id, name, encoded descriptors) for each person who has a sample: cached entries first, then rebuilt."""
    uncached_names = {}
    with database.begin_read() as connection:
        for person_id, name, data in Repositories(connection).descriptors.iterate_entries(method):
            if data is None:
                uncached_names[person_id] = name
            else:
                yield person_id, name, data
    for batch_count, batch in enumerate(_rebuild_batches(database, method, uncached_names, update_cache), 1):
        for person_id, descriptors in batch.items():
            yield person_id, uncached_names[person_id], descriptors.astype("<f4").tobytes()
        if progress:
            progress(min(batch_count * REBUILD_BATCH_SIZE, len(uncached_names)), len(uncached_names))


def _rebuild_batches(
    database: Database, method: Method, person_ids: Collection[str], update_cache: bool
) -> Iterator[DescriptorsByPerson]:
    def compute_batch(batch_ids: Sequence[str]) -> tuple[DescriptorsByPerson, set[SampleKey]]:
        with database.begin_read() as connection:
            rows = Repositories(connection).samples.list_encoded_rows(batch_ids)
        crops_by_person = defaultdict(list)
        for sample in map(decode_sample, rows):  # outside the read transaction, which blocks writers on SQLite
            crops_by_person[sample.person_id].append(sample.crop)
        batch = {person_id: compute_descriptors(method, crops) for person_id, crops in crops_by_person.items()}
        return batch, {(row.person_id, row.id) for row in rows}

    id_batches = batched(person_ids, REBUILD_BATCH_SIZE, strict=False)
    for batch, sample_keys in map_in_threads(compute_batch, id_batches):
        try:
            if update_cache and batch:
                _store_unchanged_entries(database, method, batch, sample_keys)
        except GalleryError:
            update_cache = False  # an unwritable gallery is still usable; only its loading is slower
        yield batch


def _store_unchanged_entries(
    database: Database, method: Method, batch: DescriptorsByPerson, sample_keys: set[SampleKey]
) -> None:
    """Cache `batch`, except for the people whose samples no longer equal `sample_keys`."""
    # No upgrade: a command that only identifies must not lock out the stations that still run an older version.
    with database.begin_write(upgrade=False) as connection:
        repositories = Repositories(connection)
        changed_ids = {person_id for person_id, _ in sample_keys ^ repositories.samples.list_keys(batch)}
        unchanged = {person_id: descriptors for person_id, descriptors in batch.items() if person_id not in changed_ids}
        repositories.descriptors.store_for_people(method, unchanged)
