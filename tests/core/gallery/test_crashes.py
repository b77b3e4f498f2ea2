import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import batched

import pytest
from sqlalchemy import func, select
from support.crashes import SAMPLE_COUNT, create_supervisor, run_killed_writer, warm_up_gallery
from support.gallery import PatchMethod, create_postgres_schema, enroll_person

from eigenblock.core.gallery.archive import export_archive
from eigenblock.core.gallery.schema import samples
from eigenblock.core.gallery.store import Gallery

KILL_COUNT = 200
GALLERY_COUNT = 4  # tested concurrently, since a writer spends much of its time waiting for the disk or the server
COLD_KILL_COUNT = 3  # per gallery, before the warm-up; these also interrupt the creation of the database
MAX_LIFETIME_SECONDS = 0.04


@pytest.fixture(params=["sqlite", "postgresql"])
def gallery_locations(request, tmp_path):
    with ExitStack() as stack:
        if request.param == "sqlite":
            yield [str(tmp_path / str(index) / "gallery.db") for index in range(GALLERY_COUNT)]
        else:
            yield [stack.enter_context(create_postgres_schema()) for _ in range(GALLERY_COUNT)]


def read_verified_names(gallery):
    """Assert that every person has all samples and that no sample is orphaned, and return the names."""
    # Acquiring the write lock waits for a commit that the server is still processing.
    with gallery.change() as transaction:
        stored_count = transaction.connection.scalar(select(func.count()).select_from(samples))
    people = gallery.people()
    assert {person.samples for person in people} <= {SAMPLE_COUNT}
    assert stored_count == len(gallery.roster(PatchMethod()).descriptors) == SAMPLE_COUNT * len(people)
    return {person.name for person in people}


def kill_writers(location, archive_path, archived_names, seeds):
    """Kill one writer per seed, verify the gallery after each, and count the interrupted and acknowledged changes."""
    names, interrupted_count, acknowledged_count = set(), 0, 0
    with Gallery(location) as gallery, create_supervisor() as supervisor:
        for index, seed in enumerate(seeds):
            if index == COLD_KILL_COUNT:
                supervisor.submit(warm_up_gallery, location, archive_path).result()
                names = set()
            lifetime_seconds = random.Random(f"lifetime {seed}").uniform(0.0001, MAX_LIFETIME_SECONDS)
            arguments = location, archive_path, archived_names, seed, lifetime_seconds
            pending_names = None
            for message in supervisor.submit(run_killed_writer, *arguments).result():
                names, pending_names = (pending_names, None) if message is None else (names, message)
                acknowledged_count += message is None
            interrupted_count += pending_names is not None
            stored_names = read_verified_names(gallery)
            assert stored_names in (names, pending_names)
            names = stored_names
    return interrupted_count, acknowledged_count


def test_kill_loses_no_acknowledged_change(gallery_locations, tmp_path):
    source_gallery, archive_path = Gallery(tmp_path / "source.db"), tmp_path / "archive.zip"
    archived_names = [enroll_person(source_gallery, f"Archived {seed}", seed, SAMPLE_COUNT).name for seed in range(3)]
    export_archive(source_gallery, archive_path)
    seed_batches = batched(range(KILL_COUNT), KILL_COUNT // GALLERY_COUNT, strict=True)
    with ThreadPoolExecutor(GALLERY_COUNT) as pool:
        futures = [
            pool.submit(kill_writers, location, archive_path, archived_names, seeds)
            for location, seeds in zip(gallery_locations, seed_batches, strict=True)
        ]
    interrupted_count, acknowledged_count = map(sum, zip(*(future.result() for future in futures), strict=True))
    assert interrupted_count > KILL_COUNT // 4
    assert acknowledged_count > KILL_COUNT // 20
