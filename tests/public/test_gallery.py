"""The gallery's documented API, stored names, archive layout and event format."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from support.gallery import FORMAT1_DIRECTORY, PatchMethod, enroll_person, make_crop

from eigenblock.core.gallery.archive import export_archive, import_archive
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.outputs.json_lines import JsonLinesWriter

# Later formats may append columns and add tables.
FORMAT1_COLUMNS = {
    "eigenblock": "format revision",
    "people": "id padding name enrolled_at",
    "samples": "id person_id number origin added_at padding landmarks picture",
    "descriptors": "person_id method tag count padding data",
    "notices": "id version text keep_days created_at",
    "members": "person_id notice_id consented_at absent_seconds padding code_hash",
    "check_ins": "id person_id at utc_offset way station",
    "waiting_faces": "id person_id at padding landmarks picture",
    "station_settings": "key value",
    "guesses": "id scope at",
}


def test_documented_api(tmp_path):
    with Gallery(location=tmp_path / "club.db") as gallery:
        ada = enroll_person(gallery, "Ada")
        assert gallery.people() == [gallery.find(id_or_name="Ada")] == [gallery.find(ada.id)]
        assert (
            asdict(ada).items() >= {"id": ada.id, "name": "Ada", "enrolled_at": ada.enrolled_at, "samples": 2}.items()
        )
        with gallery.change() as change:
            change.rename(ada.id, "Grace")
        assert gallery.roster(method=PatchMethod()).names == ("Grace",)
        with gallery.change() as change:
            change.forget(ada.id)
        assert gallery.people() == []


def test_default_location():
    assert Path(Gallery().label).parts[-2:] == ("eigenblock", "gallery.db")


def test_stored_names(tmp_path):
    gallery = Gallery(tmp_path / "gallery.db")
    with gallery.change() as transaction:
        ada = transaction.add_person("Ada", [make_crop(0)])
        transaction.add_confirmed_sample(ada.id, make_crop(0, 1), PatchMethod())
    gallery.roster(PatchMethod("version"))
    with closing(sqlite3.connect(gallery.label)) as connection:
        for table_name, expected_columns in FORMAT1_COLUMNS.items():
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table_name})")]
            assert columns[: len(expected_columns.split())] == expected_columns.split()
        assert set(connection.execute("SELECT origin FROM samples")) == {("enrolled",), ("confirmed",)}
        assert connection.execute("SELECT method, tag FROM descriptors").fetchall() == [("learned", "version")]


def test_archive_layout(tmp_path):
    gallery = Gallery(tmp_path / "gallery.db")
    import_archive(gallery, FORMAT1_DIRECTORY / "archive.zip")
    export_archive(gallery, tmp_path / "archive.zip")
    with zipfile.ZipFile(tmp_path / "archive.zip") as archive:
        manifest = json.loads(archive.read("eigenblock.json"))
        assert (list(manifest), manifest["format"], manifest["rows"]["people"]) == (["format", "rows"], 2, 3)
        assert not manifest["rows"].keys() & {"eigenblock", "descriptors", "guesses"}
        for table_name in FORMAT1_COLUMNS.keys() - {"eigenblock", "descriptors", "guesses"}:
            record = json.loads(archive.read(f"{table_name}.jsonl").splitlines()[0])
            expected_keys = FORMAT1_COLUMNS[table_name].replace("padding", "").split()
            assert list(record)[: len(expected_keys)] == expected_keys
        sample = json.loads(archive.read("samples.jsonl").splitlines()[0])
        assert sample["picture"] == "pictures/1.png"
        assert [len(pair) for pair in sample["landmarks"]] == [2] * 12
        assert archive.read("pictures/1.png").startswith(b"\x89PNG")


def test_event_lines(tmp_path):
    gallery, stream = Gallery(tmp_path / "gallery.db"), io.StringIO()
    with JsonLinesWriter(stream, "door", print) as writer:
        gallery.events.subscribe(writer.write_event)
        with gallery.change(datetime.fromisoformat("2027-03-01T09:30:00.25+01:00")) as transaction:
            person = transaction.add_person("Zoë")
            check_in = transaction.add_check_in(person, "face", "door")
            transaction.remove_check_in(check_in)
            transaction.forget(person.id)
    common_fields = f'"time": "2027-03-01T09:30:00+01:00", "station": "door", "person_id": "{person.id}"'
    check_in_fields = f'"name": "Zo\\u00eb", "check_in_id": "{check_in.id}", "way": "face"'
    assert stream.getvalue().splitlines() == [
        f'{{"event": "enrolled", {common_fields}, "name": "Zo\\u00eb"}}',
        f'{{"event": "checked_in", {common_fields}, {check_in_fields}}}',
        f'{{"event": "undone", {common_fields}, {check_in_fields}}}',
        f'{{"event": "forgotten", {common_fields}}}',
    ]
