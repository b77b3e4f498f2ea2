"""`eigenblock checkins` and `eigenblock kiosk`."""

import csv
import io
import json
import math
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import pytest
from support.cli import CLI_COMMAND, run_cli
from support.faces import render_turning_head
from support.kiosk import record_check_in, register_test_member
from support.kiosk_window import add_subject_samples
from support.sources import IMAGE_DIRECTORY, create_scene, write_video
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.kiosk.check_ins import CheckInMethod, list_check_ins
from eigenblock.core.kiosk.operator_pin import verify_pin

NAMES = ["=1+1", "@SUM(A1)", "-2", "007", 'Zoë "Z", x;=2', "[bold]Ada"]


@pytest.fixture
def run_on_gallery(sqlite_services):
    for name in NAMES:
        sqlite_services.clock.advance(seconds=1)
        person = register_test_member(sqlite_services, name)
    sqlite_services.clock.advance(days=1)
    record_check_in(sqlite_services, person.id, CheckInMethod.FACE, 60)
    return lambda *arguments, stdin=None: run_cli(*arguments, "--gallery", sqlite_services.gallery.label, stdin=stdin)


def test_list_filters_by_day_and_person(run_on_gallery):
    assert all(name in run_on_gallery("checkins", "list").stdout for name in NAMES)
    [record] = run_on_gallery("checkins", "list", "--day", "2027-03-02", "--json").json_lines
    assert record.items() >= {"name": "[bold]Ada", "time": "2027-03-02T09:30:06+01:00", "way": "face"}.items()
    assert len(run_on_gallery("checkins", "list", "--person", "[bold]Ada", "--json").json_lines) == 2
    assert run_on_gallery("checkins", "list", "--until", "2027-02-28").stdout == "No check-ins.\n"
    assert run_on_gallery("checkins", "list", "--day", "2027-03-02", "--since", "2027-03-01").status == 2
    assert run_on_gallery("checkins", "list", "--since", "2027-03-02", "--until", "2027-03-01").status == 2


def test_empty_person_option_does_not_select_everyone(run_on_gallery):
    result = run_on_gallery("checkins", "export", "--person", "")
    assert (result.status, result.stdout) == (1, "")
    assert "empty" in result.stderr


@pytest.mark.parametrize(("options", "delimiter"), [((), ","), (("--semicolons",), ";")])
def test_export_escapes_spreadsheet_formulas(run_on_gallery, tmp_path, options, delimiter):
    path = tmp_path / "log.csv"
    run_on_gallery("checkins", "export", path, *options)
    content = path.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and content.endswith(b"\r\n")
    assert content == run_on_gallery("checkins", "export", *options).stdout_bytes
    text = content.decode("utf-8-sig")
    _, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    assert rows[0][:5] == ["'=1+1", "2027-03-01 09:30:01", "UTC+01:00", "enrollment", "door"]
    assert [row[0].removeprefix("'") for row in rows[:6]] == NAMES
    for assumed_delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=assumed_delimiter) for cell in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_export_rejects_invalid_output_paths(run_on_gallery, sqlite_services, tmp_path):
    gallery_path = Path(sqlite_services.gallery.label)
    original_content = gallery_path.read_bytes()
    for path, expected_message in (
        (gallery_path, "not written"),
        (tmp_path / "log.xlsx", "not written"),
        (tmp_path / "missing" / "log.csv", "Cannot write"),
    ):
        result = run_on_gallery("checkins", "export", path)
        assert result.status == 1 and expected_message in result.stderr
    assert gallery_path.read_bytes() == original_content


def test_reset_pin(run_on_gallery, sqlite_services):
    result = run_on_gallery("kiosk", "--reset-pin", stdin="12\n12\n")
    assert result.status == 1 and "digits" in result.stderr
    result = run_on_gallery("kiosk", "--reset-pin", stdin="135790\n135790\n")
    assert result.status == 0 and "135790" not in result.stdout + result.stderr
    verify_pin(sqlite_services, "135790")


def test_kiosk_rejects_a_still_image(qapp):
    result = run_cli("kiosk", "--source", IMAGE_DIRECTORY / "astronaut.jpg")
    assert result.status == 1 and "astronaut.jpg: is a still image" in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="sends SIGTERM")
def test_kiosk_checks_in_from_video_and_writes_events(sqlite_services, tmp_path):
    gallery = sqlite_services.gallery
    with sqlite_services.begin_transaction() as transaction:
        ada = transaction.add_person("Ada")
    add_subject_samples(sqlite_services, ada, "s05")
    turns = [render_turning_head("s05", 4, 25 * math.sin(index / 8)) for index in range(100)]
    turning_head = [cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image in turns]
    images = [create_scene("s22")] * 25 + [create_scene()] * 5 + turning_head
    video = write_video(tmp_path / "door.avi", images)
    options = ["--gallery", gallery.label, "--source", video, "--events", "--station", "Side door"]
    with (
        subprocess.Popen([*CLI_COMMAND, "kiosk", *options], stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as executor,
    ):
        try:
            event = json.loads(executor.submit(process.stdout.readline).result(TIMEOUT_SECONDS))
        finally:
            process.send_signal(signal.SIGTERM)
    assert event.items() >= {"event": "checked_in", "name": "Ada", "way": "face", "station": "Side door"}.items()
    assert process.returncode == 0
    assert [check_in.id for check_in in list_check_ins(gallery)] == [event["check_in_id"]]
