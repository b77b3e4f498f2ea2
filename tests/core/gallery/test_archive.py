import io
import json
import shutil
import stat
import zipfile

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import insert, update
from support.cli import run_cli
from support.gallery import FORMAT1_DIRECTORY, PatchMethod, dump_tables, enroll_person, make_crop

from eigenblock.core.gallery import schema
from eigenblock.core.gallery.archive import export_archive, exporting, import_archive, importing, reading, writing
from eigenblock.core.gallery.archive.layout import list_archived_tables
from eigenblock.core.gallery.crop_codec import encode_crop
from eigenblock.core.gallery.errors import GalleryError, InvalidArchiveError
from eigenblock.core.gallery.records import generate_id
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.timeouts import limit_database_wait


def add_member_with_all_rows(gallery, name, person_seed):
    """Enroll a person with a row in every kiosk table."""
    person, notice_id = enroll_person(gallery, name, person_seed), generate_id()
    person_key = {"person_id": person.id}
    rows = {
        schema.notices: {
            "id": notice_id,
            "version": person_seed,
            "text": "Kept.\n\u2028Why",
            "keep_days": 9,
            "created_at": 1.5,
        },
        schema.members: person_key
        | {"code_hash": "hash", "notice_id": notice_id, "consented_at": 2.0, "absent_seconds": 0},
        schema.check_ins: person_key
        | {"id": generate_id(), "at": 3.1, "utc_offset": -3600, "way": "face", "station": "Door"},
        schema.pending_samples: person_key | {"id": generate_id(), "at": 4.0} | encode_crop(make_crop(person_seed, 7)),
        schema.station_settings: {"key": f"setting {person_seed}", "value": "1"},
    }
    with gallery.change() as transaction:
        for table, row in rows.items():
            transaction.connection.execute(insert(table), row)
    return person


@pytest.fixture
def source_gallery(tmp_path):
    gallery = Gallery(tmp_path / "source.db")
    add_member_with_all_rows(gallery, "Zoë ../<b>", 1)
    add_member_with_all_rows(gallery, "Ada", 2)
    return gallery


@pytest.fixture
def archive(source_gallery, tmp_path):
    export_archive(source_gallery, tmp_path / "all.zip")
    return tmp_path / "all.zip"


def rewrite_member(path, member, edit):
    with zipfile.ZipFile(path) as original:
        members = {name: original.read(name) for name in original.namelist()}
    members[member] = edit(members[member])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as rewritten:
        for name, content in members.items():
            if content is not None:
                rewritten.writestr(name, content)


def replace_fields(**fields):
    return lambda lines: "\n".join(json.dumps(json.loads(line) | fields) for line in lines.splitlines())


def encode_blank_png(*shape):
    file = io.BytesIO()
    Image.fromarray(np.zeros(shape, np.uint8)).save(file, "PNG")
    return file.getvalue()


def test_round_trip_preserves_all_tables(source_gallery, archive, gallery, tmp_path):
    import_archive(gallery, archive)
    export_archive(gallery, tmp_path / "back.zip")
    import_archive(restored := Gallery(tmp_path / "back.db"), tmp_path / "back.zip")
    assert dump_tables(restored) == dump_tables(gallery) == dump_tables(source_gallery)
    assert all(dump_tables(restored)[table.name] for table in list_archived_tables(restored.schema, 1))
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600


def test_import_is_idempotent_and_keeps_renames(archive, gallery):
    assert import_archive(gallery, archive).inserted["people"] == 2
    ada = gallery.find("Ada")
    with gallery.change() as transaction:
        transaction.rename(ada.id, "Renamed")
    previous_state = dump_tables(gallery), gallery.get_revision()
    assert import_archive(gallery, archive).inserted.total() == 0
    assert (dump_tables(gallery), gallery.get_revision()) == previous_state


def test_imported_samples_invalidate_descriptors(source_gallery, archive, gallery):
    import_archive(gallery, archive)
    assert len(gallery.roster(PatchMethod()).descriptors) == 4
    ada, revision = source_gallery.find("Ada"), gallery.get_revision()
    with source_gallery.change() as transaction:
        transaction.add_samples(ada.id, [make_crop(2, 5)])
    export_archive(source_gallery, archive, replace=True)
    import_archive(gallery, archive)
    assert len(gallery.roster(PatchMethod()).descriptors) == 5
    assert gallery.get_revision() != revision


def test_single_person_export_contains_only_their_rows(gallery, tmp_path):
    ada, other = add_member_with_all_rows(gallery, "Ada", 1), add_member_with_all_rows(gallery, "Other", 2)
    export_archive(gallery, tmp_path / "ada.zip", [ada.id])
    import_archive(single_person_gallery := Gallery(tmp_path / "ada.db"), tmp_path / "ada.zip")
    with gallery.change() as transaction:
        transaction.forget(other.id)
    remaining = dump_tables(gallery)
    assert remaining.pop("tombstones") == {(other.id,)}
    assert other.id not in repr(remaining)
    assert dump_tables(single_person_gallery) == remaining | {
        "station_settings": set(),
        "tombstones": set(),
        "notices": {row for row in remaining["notices"] if row[1] == 1},
    }


@pytest.mark.parametrize(
    ("member", "edit", "message"),
    [
        ("eigenblock.json", lambda _: None, "not an Eigenblock archive"),
        ("eigenblock.json", replace_fields(format=99), "newer Eigenblock"),
        ("eigenblock.json", lambda _: "[]", "corrupt"),
        ("eigenblock.json", replace_fields(format=0), "positive format"),
        ("eigenblock.json", replace_fields(rows={}), "row count of"),
        ("check_ins.jsonl", replace_fields(station="a\0b"), "station"),
        ("check_ins.jsonl", replace_fields(station="\udcff"), "station"),
        ("check_ins.jsonl", replace_fields(at=float("nan")), "field at"),
        ("check_ins.jsonl", replace_fields(utc_offset="0"), "utc_offset"),
        ("check_ins.jsonl", replace_fields(utc_offset=90000), "utc_offset"),
        ("check_ins.jsonl", replace_fields(id="x" * 3000), "field id"),
        ("station_settings.jsonl", replace_fields(value="{"), "expected JSON"),
        ("station_settings.jsonl", replace_fields(value="NaN"), "expected JSON"),
        ("check_ins.jsonl", lambda _: "{}", "exactly the fields"),
        ("check_ins.jsonl", lambda _: "[]", "exactly the fields"),
        ("samples.jsonl", lambda _: None, "corrupt"),
        ("samples.jsonl", lambda lines: lines.splitlines()[0], "expected 4"),
        ("samples.jsonl", replace_fields(person_id="nobody"), "rows that it lacks"),
        ("samples.jsonl", replace_fields(picture="../../outside.png"), "corrupt"),
        ("samples.jsonl", replace_fields(landmarks=[[0, 0]] * 12), "landmarks"),
        ("samples.jsonl", replace_fields(landmarks=[[float("nan"), 0]] * 12), "landmarks"),
        ("samples.jsonl", replace_fields(origin="elsewhere"), "elsewhere"),
        ("samples.jsonl", replace_fields(number=2**40), "number"),
        ("people.jsonl", replace_fields(name="x" * 201), "200 characters"),
        ("people.jsonl", replace_fields(name=None), "name"),
        ("people.jsonl", replace_fields(enrolled_at=1e30), "enrolled_at"),
        ("people.jsonl", replace_fields(age=3), "exactly the fields"),
        ("people.jsonl", lambda _: " " * 2**21, "at most 1 MiB"),
        ("people.jsonl", lambda _: "[" * 10**5, "corrupt"),
        ("pictures/1.png", lambda data: data[:500], "corrupt"),
        ("pictures/1.png", lambda _: encode_blank_png(4000, 4000), "512 pixels"),
        ("pictures/1.png", lambda _: encode_blank_png(9, 9, 3), "gray"),
    ],
)
def test_invalid_archive_changes_nothing(archive, tmp_path, member, edit, message):
    gallery = Gallery(tmp_path / "gallery.db")
    enroll_person(gallery, "Here previous_state")
    previous_state = dump_tables(gallery)
    rewrite_member(archive, member, edit)
    with pytest.raises(InvalidArchiveError, match=message):
        import_archive(gallery, archive)
    assert dump_tables(gallery) == previous_state


def test_invalid_file_creates_no_gallery(archive, gallery):
    archive.write_bytes(archive.read_bytes()[:-100])
    with pytest.raises(InvalidArchiveError, match="truncated"):
        import_archive(gallery, archive)
    with pytest.raises(InvalidArchiveError, match="No such file"):
        import_archive(gallery, archive.with_name("absent.zip"))
    assert not gallery.exists()


def test_oversized_archive_is_rejected(archive, tmp_path, monkeypatch):
    rewrite_member(archive, "people.jsonl", lambda _: bytes(2**20))
    for limit, message in [(2**10, "too large:"), (2**19, "too large when uncompressed")]:
        monkeypatch.setattr(reading, "MAX_ARCHIVE_BYTES", limit)
        with pytest.raises(InvalidArchiveError, match=message):
            import_archive(Gallery(tmp_path / "gallery.db"), archive)


def test_failed_export_modifies_no_file(source_gallery, archive, tmp_path, monkeypatch):
    previous_state = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(GalleryError, match="already exists"):
        export_archive(source_gallery, archive)
    with pytest.raises(GalleryError, match="not an archive"):
        export_archive(source_gallery, source_gallery.label, replace=True)
    monkeypatch.setattr(writing, "MAX_ARCHIVE_BYTES", 100)
    with pytest.raises(GalleryError, match="at most"):
        export_archive(source_gallery, archive, replace=True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == previous_state


def test_blank_lines_are_ignored(source_gallery, archive, gallery):
    rewrite_member(archive, "people.jsonl", lambda lines: b"\n" + lines + b" \r\n\n")
    import_archive(gallery, archive)
    assert dump_tables(gallery) == dump_tables(source_gallery)


def test_stored_impossible_offset_reads_as_utc(archive, gallery, tmp_path):
    import_archive(gallery, archive)
    with gallery.change() as transaction:
        transaction.connection.execute(update(schema.check_ins).values(utc_offset=90000))
        assert [entry.local_time.timestamp() for entry in transaction.check_ins.list_entries()] == [3.1, 3.1]
    assert export_archive(gallery, tmp_path / "repaired.zip")["check_ins"] == 2


def delete_rows_of_each_kind(gallery):
    """Forget Ada, and delete a sample, the check-in and the pending sample of the other person."""
    ada, other = gallery.people()
    with gallery.change() as transaction:
        transaction.forget(ada.id)
        transaction.remove_sample(transaction.samples.list_for_person(other.id)[0].id)
        transaction.remove_check_in(*transaction.check_ins.list_entries())
        transaction.pending_samples.remove(transaction.pending_samples.list_all()[0].id)


def test_deleted_rows_are_restored_only_on_request(source_gallery, archive, gallery):
    import_archive(gallery, archive)
    delete_rows_of_each_kind(gallery)
    previous_state = dump_tables(gallery)
    result = import_archive(gallery, archive)
    assert +result.skipped == {"people": 1, "samples": 3, "members": 1, "check_ins": 2, "waiting_faces": 2}
    assert dump_tables(gallery) == previous_state
    assert import_archive(gallery, archive, restore_deleted=True).inserted == result.skipped
    assert dump_tables(gallery) == dump_tables(source_gallery)


def test_tombstones_are_exported(source_gallery, archive, gallery, tmp_path):
    delete_rows_of_each_kind(source_gallery)
    export_archive(source_gallery, tmp_path / "newer.zip")
    import_archive(gallery, tmp_path / "newer.zip")
    import_archive(gallery, archive)
    assert dump_tables(gallery) == dump_tables(source_gallery)


def test_imported_tombstones_delete_nothing(source_gallery, archive, gallery, tmp_path):
    import_archive(gallery, archive)
    previous_state = dump_tables(gallery)
    delete_rows_of_each_kind(source_gallery)
    export_archive(source_gallery, tmp_path / "newer.zip")
    result = import_archive(gallery, tmp_path / "newer.zip")
    assert +result.retained == {"people": 1, "samples": 1, "check_ins": 1, "waiting_faces": 1}
    assert dump_tables(gallery) == previous_state


@pytest.mark.parametrize("change", ["check in", "register", "forget", "renew consent"])
def test_change_during_export_succeeds_and_archive_is_consistent(archive, gallery, change, tmp_path, monkeypatch):
    import_archive(gallery, archive)
    ada, original_state = gallery.find("Ada"), dump_tables(gallery)
    encode_row, pending_changes = exporting.RowCodec.encode_row, [change]

    def encode_row_after_change(codec, row):
        if "utc_offset" in row and pending_changes:  # after people and notices, and before members and samples
            with limit_database_wait(1), gallery.change() as transaction:
                match pending_changes.pop():
                    case "check in":
                        transaction.add_check_in(ada, "face", "Door")
                    case "register":
                        transaction.add_check_in(transaction.add_person("New", [make_crop(3)]), "enrollment", "Door")
                    case "forget":
                        transaction.forget(ada.id)
                    case "renew consent":
                        transaction.members.set_consent(ada.id, transaction.notices.add("New", 9, 5.0).id, 5.0)
        return encode_row(codec, row)

    monkeypatch.setattr(exporting.RowCodec, "encode_row", encode_row_after_change)
    monkeypatch.setattr(exporting, "PAGE_ROWS", 1)
    export_archive(gallery, tmp_path / "concurrent.zip")
    import_archive(restored := Gallery(tmp_path / "restored.db"), tmp_path / "concurrent.zip")
    assert not pending_changes
    assert dump_tables(restored) in (original_state, dump_tables(gallery))
    assert (ada in restored.people()) == (change != "forget")


def test_import_commits_complete_people_and_releases_the_lock(source_gallery, archive, gallery, monkeypatch):
    sample_counts = []

    def write_as_other_station(_seconds):
        with limit_database_wait(1), gallery.change() as transaction:
            sample_counts.append([person.samples for person in transaction.people.list_all()])

    monkeypatch.setattr(importing, "BATCH_ROWS", 1)
    monkeypatch.setattr(importing, "sleep", write_as_other_station)
    import_archive(gallery, archive)
    assert sample_counts[-2:] == [[], [2]]
    assert dump_tables(gallery) == dump_tables(source_gallery)


@pytest.mark.parametrize(
    ("table_name", "fields", "message"),
    [
        ("station_settings", {"key": "settings", "value": "[1]"}, "setting settings"),
        ("station_settings", {"key": "settings", "value": '{"reach": "moon"}'}, "settings.reach"),
        ("station_settings", {"key": "pin", "value": '"1234"'}, "setting pin"),
        ("station_settings", {"key": "notice", "value": "{}"}, "setting notice"),
        ("station_settings", {"key": "swept_at", "value": '"1"'}, "setting swept_at"),
        ("members", {"code_hash": "scrypt$3$00$" + "0" * 64}, "code_hash"),
        ("members", {"consented_at": None}, "consented_at"),
        ("notices", {"keep_days": 0}, "keep_days"),
    ],
)
def test_command_rejects_values_that_the_kiosk_cannot_use(
    gallery, gallery_location, tmp_path, table_name, fields, message
):
    path = shutil.copy(FORMAT1_DIRECTORY / "archive.zip", tmp_path)
    rewrite_member(path, f"{table_name}.jsonl", replace_fields(**fields))
    result = run_cli("gallery", "import", path, "--gallery", gallery_location)
    assert (result.status, gallery.exists()) == (1, False)
    assert message in result.stderr


def test_command_reports_skipped_rows(gallery, gallery_location):
    arguments = "gallery", "import", FORMAT1_DIRECTORY / "archive.zip", "--gallery", gallery_location
    run_cli(*arguments)
    run_cli("people", "forget", "Subject 5", "--gallery", gallery_location)
    assert "Skipped 7 deleted rows: people 1," in run_cli(*arguments).stdout
    assert len(gallery.people()) == 2
    assert "Imported: people 1," in run_cli(*arguments, "--restore-deleted").stdout
