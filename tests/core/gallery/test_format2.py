"""Format 2 galleries and archives open without loss. Never regenerate format2/: write a migration instead.

gallery.db and archive.zip are the format 1 gallery after a member import, an erasure, a merge and two manual entries.
pending.db has the rows that archives omit: a pending registration and an outbox. replica.db is its station's replica,
whose queue has two check-ins and the undo of the second.
"""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support.gallery import create_stored_gallery_fixture, make_crop
from support.kiosk import PASSCODE, FakeClock

from eigenblock.core.gallery.archive import export_archive
from eigenblock.core.gallery.replica import get_replica_path
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.membership.registrations import approve_registration, list_pending_registrations
from eigenblock.core.kiosk.services import KioskServices

FORMAT2_DIRECTORY = Path(__file__).parent / "format2"

gallery = create_stored_gallery_fixture(FORMAT2_DIRECTORY)


@pytest.fixture
def services(tmp_path):
    with Gallery(shutil.copy(FORMAT2_DIRECTORY / "pending.db", tmp_path)) as opened_gallery:
        yield KioskServices(opened_gallery, FakeClock(), "door")


def read_rows_by_table(archive_path):
    with zipfile.ZipFile(archive_path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return {name: sorted(archive.read(name).splitlines()) for name in names}


def test_people_are_intact(gallery):
    assert {person.name: (person.member_id, len(gallery.list_samples(person.id))) for person in gallery.people()} == {
        "Subject 5": (None, 3),
        "Subject 6 ü 顔 🙂": (None, 1),
        "Subject 10": ("007", 0),
        "Subject 11": ("008", 0),
    }


def test_every_archived_row_is_intact(gallery, tmp_path):
    export_archive(gallery, tmp_path / "exported.zip")
    expected = read_rows_by_table(FORMAT2_DIRECTORY / "archive.zip")
    assert len(expected["tombstones.jsonl"]) == len(expected["amendments.jsonl"]) == 2
    assert read_rows_by_table(tmp_path / "exported.zip") == expected


def test_pending_registration_can_be_approved(services):
    [registration] = list_pending_registrations(services)
    person = approve_registration(services, registration)
    assert authenticate_member(services, "Subject 3 ü", PASSCODE) == person
    np.testing.assert_array_equal(services.gallery.get_first_crop(person.id).image, make_crop(3).image)
    [check_in] = list_check_ins(services.gallery, person_id=person.id)
    assert (check_in.local_time.isoformat(), check_in.station) == ("2027-03-02T09:30:00+01:00", "door")


def test_outbox_is_intact_and_ordered(services):
    with services.gallery.read() as repositories:
        first = repositories.outbox.get_first("door", "webhook")
        second = repositories.outbox.get_first("door", "webhook", [first["id"]])
        assert repositories.outbox.get_first("door", "webhook", [first["id"], second["id"]]) is None
    assert (first["event"], first["member_id"], second["event"]) == ("checked_in", "007", "forgotten")


def test_replica_queue_is_delivered(services):
    (replica_path := get_replica_path(services.gallery)).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(FORMAT2_DIRECTORY / "replica.db", replica_path)
    GalleryFailover(services).deliver_queue()
    entries = [(each.local_time.day, each.method) for each in list_check_ins(services.gallery)]
    assert entries == [(1, "enrollment"), (2, "face"), (3, "code")]
