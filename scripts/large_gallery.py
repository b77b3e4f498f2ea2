"""The synthetic SQLite gallery of the measure_*.py scripts: one sample and 100 log entries per member."""

import time
from pathlib import Path

import numpy as np

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.faces.geometry import MEAN_SHAPE
from eigenblock.core.gallery.records import generate_id
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.attendance.hours import SECONDS_PER_WEEK
from eigenblock.core.matching.cosine import normalize_vectors
from eigenblock.core.methods import load_method

MEMBER_COUNT = 10_000
WEEK_COUNT, VISIT_SECONDS = 50, 7200  # one visit per member and week
INSERT_ENTRY = (
    "INSERT INTO check_ins (id, person_id, at, direction, utc_offset, way, station) "
    "VALUES (?, ?, ?, ?, 0, 'face', 'Door')"
)


def prepare_gallery(directory: Path, member_count: int = MEMBER_COUNT) -> Path:
    """Return the path of the gallery in `directory`, and generate it if it is missing. Its log ends at that time."""
    path = directory / f"{member_count}-members.db"
    with Gallery(path) as gallery:
        if not gallery.exists():
            _populate_gallery(gallery, member_count)
    return path


def _populate_gallery(gallery: Gallery, member_count: int) -> None:
    """The samples are noise. The cached descriptors are random unit vectors, so that no two members match."""
    method, generator, now = load_method(), np.random.default_rng(0), time.time()
    crop = FaceCrop(generator.integers(0, 256, (96, 96), np.uint8), (MEAN_SHAPE * 30 + (48, 32)).astype(np.float32))
    shape = member_count, 1, method.embedder.descriptor_size
    descriptors = normalize_vectors(generator.standard_normal(shape, np.float32))
    with gallery.change() as transaction:
        transaction.connection.exec_driver_sql("PRAGMA cache_size = -500000")
        people = transaction.add_people([(f"Member {index}", [crop]) for index in range(member_count)])
        person_ids = [person.id for person in people]
        transaction.descriptors.store_for_people(method, dict(zip(person_ids, descriptors, strict=True)))
        for week in reversed(range(WEEK_COUNT)):
            arrivals = now - VISIT_SECONDS - (week + generator.random(member_count)) * SECONDS_PER_WEEK
            rows = [
                (generate_id(), person_id, timestamp + delay, direction)
                for person_id, timestamp in zip(person_ids, arrivals.tolist(), strict=True)
                for direction, delay in (("in", 0), ("out", VISIT_SECONDS))
            ]
            transaction.connection.exec_driver_sql(INSERT_ENTRY, sorted(rows, key=lambda row: row[2]))
