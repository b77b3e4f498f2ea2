"""Managed backups: the schedule, rotation, erasure and restoring."""

import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import insert
from support.cli import run_cli
from support.gallery import FORMAT1_DIRECTORY, dump_tables, enroll_person
from support.waiting import wait_until

from eigenblock.core.gallery.archive import import_archive
from eigenblock.core.gallery.backups import scheduler
from eigenblock.core.gallery.backups.manager import BackupManager
from eigenblock.core.gallery.crop_codec import encode_crop
from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.schema import merged_people
from eigenblock.core.gallery.store import Gallery

START_TIME = datetime(2027, 3, 1, tzinfo=UTC)


@pytest.fixture
def manager(gallery):
    import_archive(gallery, FORMAT1_DIRECTORY / "archive.zip")
    return BackupManager(gallery)


def read_content(backup):
    with zipfile.ZipFile(backup.path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def delete_gallery(gallery):
    if gallery.is_remote:
        with gallery.change() as transaction:
            gallery.schema.metadata.drop_all(transaction.connection)
    else:
        Path(gallery.label).unlink()


def test_schedule_and_rotation_with_wrong_clock(manager):
    manager.set_schedule(24, 2)
    for hours in (0, 23, 24, 48, -400_000):
        scheduler.maintain_backups(manager.gallery, START_TIME + timedelta(hours=hours))
    assert [backup.number for backup in manager.list_backups()] == [3, 4]
    assert {path.stat().st_mode & 0o077 for path in (manager.directory, *manager.directory.iterdir())} == {0}
    manager.set_schedule(0, 2)
    assert not manager.is_backup_due(START_TIME)


def test_forget_reaches_backups_and_restore_recovers_the_rest(manager, gallery, gallery_location, tmp_path):
    def run_successfully(*arguments):
        result = run_cli(*arguments, "--gallery", gallery_location)
        assert (result.status, result.stderr) == (0, "")
        return result.stdout

    run_successfully("backups", "create")
    run_successfully("backups", "configure", "--directory", tmp_path, "--keep", 3)
    run_successfully("backups", "create")
    assert "Retained: 3" in run_successfully("backups", "list")
    markers = [b"Subject 5", encode_crop(gallery.get_first_crop(gallery.find("Subject 5").id))["picture"]]
    assert [marker in read_content(backup) for backup in manager.list_backups() for marker in markers] == [True] * 4
    run_successfully("people", "forget", "Subject 5")
    assert [marker in read_content(backup) for backup in manager.list_backups() for marker in markers] == [False] * 4
    expected_tables = dump_tables(gallery)
    delete_gallery(gallery)
    run_successfully("backups", "restore", 1)
    assert dump_tables(gallery) == expected_tables


@pytest.mark.parametrize("person_id", ["plain", 'quote " and \\', "Zoë"])
def test_purge_removes_the_rows_of_any_id_and_retains_other_mentions(gallery, tmp_path, person_id):
    """An imported archive can contain ids that JSON escapes."""
    other = enroll_person(gallery, "Other")
    with gallery.change() as transaction:
        transaction.store_people([(person := replace(other, id=person_id, name="Erased"), [])])
        transaction.add_check_in(person, "face", "Door")
        transaction.add_check_in(other, "face", person_id)
    backup = BackupManager(gallery).create_backup(START_TIME)
    with gallery, gallery.change() as transaction:
        transaction.forget(person_id)
    assert import_archive(restored := Gallery(tmp_path / "restored.db"), backup.path).skipped.total() == 0
    assert dump_tables(restored) == dump_tables(gallery)


def test_rotation_retains_backup_of_lost_gallery(manager, gallery):
    manager.set_schedule(24, 1)
    manager.create_backup(START_TIME)
    delete_gallery(gallery)
    assert not manager.is_backup_due(START_TIME + timedelta(days=9))
    enroll_person(gallery, "Ada")
    for _ in range(2):
        manager.create_backup(START_TIME)
    assert [backup.number for backup in manager.list_backups()] == [1, 3]


def test_merged_duplicate_is_purged_only_with_its_person(manager, gallery):
    backup, duplicate, person = manager.create_backup(START_TIME), gallery.find("Subject 5"), gallery.people()[0]
    with gallery, gallery.change() as transaction:
        transaction.forget(duplicate.id)
        transaction.connection.execute(insert(merged_people).values(id=duplicate.id, person_id=person.id))
    assert b"Subject 5" in read_content(backup)
    with gallery, gallery.change() as transaction:
        transaction.forget(person.id)
    assert b"Subject 5" not in read_content(backup)


def test_corrupt_backup_is_reported_and_others_are_purged(manager, gallery):
    first, second, person = (
        manager.create_backup(START_TIME),
        manager.create_backup(START_TIME),
        gallery.find("Subject 5"),
    )
    first.path.write_bytes(b"truncated")
    with pytest.raises(GalleryError, match=first.path.name), gallery, gallery.change() as transaction:
        transaction.forget(person.id)
    assert b"Subject 5" not in read_content(second)


def test_scheduler_creates_and_purges_backups(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "POLL_INTERVAL_SECONDS", 0.02)
    gallery, errors = Gallery(tmp_path / "gallery.db"), []
    person, manager = enroll_person(gallery, "Lovelace"), BackupManager(gallery)
    with scheduler.BackupScheduler(gallery.label, errors.append):
        wait_until(lambda: errors or manager.list_backups())
        (backup,) = manager.list_backups()
        assert b"Lovelace" in read_content(backup)
        with gallery.change() as transaction:
            transaction.forget(person.id)
        wait_until(lambda: errors or b"Lovelace" not in read_content(backup))
    assert not errors
