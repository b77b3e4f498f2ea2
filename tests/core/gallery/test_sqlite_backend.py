"""The SQLite backend: permissions, erasure of bytes, corruption and disk failures."""

import os
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from sqlalchemy import update
from support.future_schema import FUTURE_SCHEMA
from support.gallery import FORMAT1_DIRECTORY, LANDMARKS, PatchMethod, dump_tables, enroll_person, make_crop

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.archive import export_archive
from eigenblock.core.gallery.backends import sqlite
from eigenblock.core.gallery.crop_codec import encode_crop
from eigenblock.core.gallery.errors import GalleryError, GalleryUnavailableError
from eigenblock.core.gallery.schema import header
from eigenblock.core.gallery.store import Gallery

NOBODY_UID = 65534
FORMAT1_BYTES = (FORMAT1_DIRECTORY / "gallery.db").read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "gallery.db"


@pytest.fixture
def unprivileged_directory():
    """Root bypasses permissions, so a test that runs as root switches to the uid `nobody`."""
    uid = os.geteuid()
    with tempfile.TemporaryDirectory() as directory:
        enroll_person(Gallery(Path(directory) / "gallery.db"), "Ada")
        for entry in (directory, Path(directory) / "gallery.db"):
            os.chown(entry, uid or NOBODY_UID, -1)
        os.seteuid(uid or NOBODY_UID)
        yield Path(directory)
        os.seteuid(uid)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def assert_rejected_and_unmodified(path, message):
    previous_state = path.read_bytes()
    for operation in (lambda gallery: gallery.roster(PatchMethod()), lambda gallery: enroll_person(gallery, "Ada")):
        with pytest.raises(GalleryError, match=message):
            operation(Gallery(path))
    assert path.read_bytes() == previous_state
    assert list(path.parent.iterdir()) == [path]


def test_default_gallery_and_journal_are_owner_only():
    gallery = Gallery()
    enroll_person(gallery, "Ada")
    path = Path(gallery.label)
    with gallery.change() as transaction:
        transaction.add_person("Other")
        assert {file.name: get_mode(file) for file in path.parent.iterdir()} == {
            "gallery.db": 0o600,
            "gallery.db-journal": 0o600,
        }
    assert get_mode(path.parent) == 0o700


def test_empty_file_becomes_owner_only_gallery(path):
    path.touch(0o644)
    enroll_person(Gallery(path), "Ada")
    assert get_mode(path) == 0o600


def test_file_name_with_uri_characters(tmp_path):
    path = tmp_path / "Zoë's 100% #1?.db"
    ada = enroll_person(Gallery(path), "Ada")
    assert list(tmp_path.iterdir()) == [path]
    assert Gallery(str(path)).people() == [ada]


def test_forget_erases_bytes_from_file(path, monkeypatch):
    """Insert and delete enough rows to rebalance the B-tree, which is when SQLite leaves stale copies."""
    monkeypatch.setattr(sqlite, "PRAGMAS", (*sqlite.PRAGMAS, "synchronous = OFF"))
    gallery, method, rng = Gallery(path), PatchMethod(patch_size=4), np.random.default_rng(0)
    markers_by_person = {}
    for _ in range(6):
        with gallery.change() as transaction:
            for _ in range(200):
                crop = FaceCrop(rng.integers(0, 256, (8, rng.integers(8, 24)), np.uint8), LANDMARKS * 0)
                person = transaction.add_person(rng.bytes(rng.integers(8, 40)).hex(), [crop])
                descriptor = method.embedder.compute_descriptor(crop.image, crop.landmarks).tobytes()
                markers_by_person[person.id] = [
                    person.name.encode()[:16],
                    encode_crop(crop)["picture"][50:66],
                    descriptor[:32],
                ]
        gallery.roster(method)
        bytes_before = path.read_bytes()
        for _ in range(5):
            forgotten_ids = rng.choice(list(markers_by_person), 35, replace=False).tolist()
            with gallery.change() as transaction:
                for person_id in forgotten_ids:
                    transaction.forget(person_id)
            forgotten_markers, bytes_after = (
                [marker for person_id in forgotten_ids for marker in markers_by_person.pop(person_id)],
                path.read_bytes(),
            )
            assert all(marker in bytes_before for marker in forgotten_markers)
            assert not any(marker in bytes_after for marker in forgotten_markers)
    assert list(path.parent.iterdir()) == [path]


def test_rename_and_remove_sample_erase_bytes(path):
    gallery = Gallery(path)
    person = enroll_person(gallery, "A former name")
    png_fragment = encode_crop(make_crop(0, 0))["picture"][200:232]
    assert png_fragment in path.read_bytes()
    first = gallery.list_samples(person.id)[0]
    with gallery.change() as transaction:
        transaction.rename(person.id, "Ada")
        transaction.remove_sample(first.id)
    assert b"former" not in path.read_bytes()
    assert png_fragment not in path.read_bytes()


@pytest.mark.parametrize("content", [b"x", b"name,age\n", b"\x89PNG" * 5000], ids=len)
def test_unrecognized_file_is_not_overwritten(path, content):
    path.write_bytes(content)
    assert_rejected_and_unmodified(path, "not an Eigenblock gallery")


@pytest.mark.parametrize("script", ["CREATE TABLE people (x)", "PRAGMA user_version = 7", "PRAGMA journal_mode = WAL"])
def test_unrecognized_database_is_not_overwritten(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    assert_rejected_and_unmodified(path, "not an Eigenblock gallery")


@pytest.mark.parametrize(
    "corrupt_bytes",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"CREATE TABLE", b"CREATE \xffABLE"),
        lambda data: data[:200] + bytes(len(data) - 200),
    ],
)
def test_corrupt_file_is_not_overwritten(path, corrupt_bytes):
    enroll_person(Gallery(path), "Ada")
    path.write_bytes(corrupt_bytes(path.read_bytes()))
    assert_rejected_and_unmodified(path, "corrupt")


def test_corruption_at_any_offset_raises_gallery_error(path):
    gallery = Gallery(path)
    enroll_person(gallery, "Ada", sample_count=1)
    gallery.roster(PatchMethod())
    original_bytes, rng, error_count = path.read_bytes(), np.random.default_rng(0), 0
    for start in range(0, len(original_bytes), 512):
        path.write_bytes(original_bytes[:start] + rng.bytes(512) + original_bytes[start + 512 :])
        try:
            gallery.roster(PatchMethod())
            for person in gallery.people():
                gallery.list_samples(person.id)
        except GalleryError:
            error_count += 1
    assert error_count > 10


def execute_update(path, assignment):
    enroll_person(Gallery(path), "Ada")
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(f"UPDATE {assignment}")


@pytest.mark.parametrize("assignment", ["name = x'00ff'", "id = x'01'", "enrolled_at = 'soon'", "enrolled_at = 1e300"])
def test_wrong_value_type_is_corruption(path, assignment):
    execute_update(path, f"people SET {assignment}")
    with pytest.raises(GalleryError, match="corrupt"):
        Gallery(path).people()


@pytest.mark.parametrize(
    "assignment", ["picture = substr(picture, 1, 500)", "landmarks = zeroblob(96)", "origin = 'x'"]
)
def test_export_rejects_corrupt_sample(path, assignment):
    execute_update(path, f"samples SET {assignment}")
    with pytest.raises(GalleryError, match="corrupt, so nothing was exported"):
        export_archive(Gallery(path), path.with_name("backup.zip"))
    assert list(path.parent.iterdir()) == [path]


def test_newer_format_is_rejected(gallery):
    with gallery.change() as transaction:
        transaction.connection.execute(update(header).values(format=gallery.schema.latest_format + 1))
    for operation in (gallery.people, lambda: enroll_person(gallery, "Ada")):
        with pytest.raises(GalleryError, match="newer Eigenblock"):
            operation()


def test_directory_is_rejected(tmp_path):
    with pytest.raises(GalleryError, match="is a directory"):
        Gallery(tmp_path).people()


def test_full_disk_rolls_back(path, monkeypatch):
    gallery = Gallery(path)
    enroll_person(gallery, "Ada")
    previous_state = dump_tables(gallery)
    page_count = path.stat().st_size // sqlite.PAGE_SIZE_BYTES
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "PRAGMAS", (*sqlite.PRAGMAS, f"max_page_count = {page_count + 20}"))
        with pytest.raises(GalleryError, match="is full"):
            enroll_person(gallery, "Other", sample_count=8)
    assert dump_tables(gallery) == previous_state
    assert enroll_person(gallery, "Other", sample_count=8) in gallery.people()


def test_read_only_directory_allows_reads_only(unprivileged_directory):
    unprivileged_directory.chmod(0o500)
    gallery = Gallery(unprivileged_directory / "gallery.db")
    assert gallery.roster(PatchMethod()).names == ("Ada",)
    with pytest.raises(GalleryError, match="read-only"):
        enroll_person(gallery, "Other")
    with pytest.raises(GalleryError, match="Permission denied"):
        enroll_person(Gallery(unprivileged_directory / "another.db"), "Other")
    with pytest.raises(GalleryError, match="Permission denied"):
        export_archive(gallery, unprivileged_directory / "backup.zip")


def test_inaccessible_gallery_raises(unprivileged_directory):
    unprivileged_directory.chmod(0)
    with pytest.raises(GalleryError, match="Permission denied"):
        Gallery(unprivileged_directory / "gallery.db").people()


def test_lock_timeout_raises_unavailable(path, monkeypatch):
    monkeypatch.setattr(sqlite, "get_timeout_seconds", lambda: 0.01)
    with Gallery(path).change(), pytest.raises(GalleryUnavailableError, match="locked"):
        enroll_person(Gallery(path), "Ada")


@pytest.mark.parametrize(
    "windows_path", [r"\\server\share\gallery.db", r"\\?\UNC\server\a b\é%41#.db", r"C:\gallery.db"]
)
@pytest.mark.skipif(os.name == "nt", reason="on Windows these paths would name real locations")
def test_sqlite_decodes_uri_to_native_windows_path(windows_path, tmp_path, monkeypatch):
    """On POSIX a Windows path is a relative file name, which shows exactly what SQLite passes to the system."""
    monkeypatch.chdir(tmp_path)
    Path(windows_path).touch()
    with closing(sqlite3.connect(sqlite.build_sqlite_uri(PureWindowsPath(windows_path)), uri=True)) as connection:
        assert Path(connection.execute("PRAGMA database_list").fetchone()[2]).name == windows_path


def test_read_only_format1_gallery_is_readable_with_newer_schema(unprivileged_directory):
    path = unprivileged_directory / "gallery.db"
    path.write_bytes(FORMAT1_BYTES)
    path.chmod(0o400)
    unprivileged_directory.chmod(0o500)
    gallery = Gallery(path, schema=FUTURE_SCHEMA)
    assert len(gallery.roster(PatchMethod())) == 2
    tables = dump_tables(gallery)
    assert (len(tables["check_ins"]), tables["test_teams"]) == (2, set())
    with pytest.raises(GalleryError, match="read-only"):
        enroll_person(gallery, "Ada")
    assert path.read_bytes() == FORMAT1_BYTES
