import csv
from datetime import datetime

import pytest
from support.cli import run_cli
from support.gallery import enroll_person

from eigenblock.core.gallery.store import Gallery


@pytest.fixture
def person():
    return enroll_person(Gallery(), "=Ada", sample_count=0)


def add_entry(direction, time):
    """Return the id prefix that the command prints."""
    result = run_cli("attendance", "add", "=Ada", "--direction", direction, "--time", time, "--reason", "Paper list")
    assert result.status == 0, result.stderr
    return result.stdout.split()[1]


def test_mode(person):
    assert "is off" in run_cli("attendance", "mode").stdout
    assert "is on. A visit lasts at most 20 h" in run_cli("attendance", "mode", "on", "--max-hours", 20).stdout
    assert run_cli("attendance", "mode", "off", "--max-hours", 0).status == 1
    assert run_cli("attendance", "add", "=Ada", "--time", "2026-03-02 09:00", "--reason", "Paper list").status == 2
    assert "is off. A visit lasts at most 20 h" in run_cli("attendance", "mode", "off").stdout


def test_missing_check_out_is_flagged_and_corrected(person, tmp_path):
    entry_id = add_entry("in", "2026-03-02 09:00+01:00")
    result = run_cli("attendance", "hours")
    assert '"0.00","0","1","0"' in result.stdout
    assert "Unpaired entries" in result.stderr
    assert entry_id in run_cli("attendance", "unpaired").stdout
    assert entry_id in run_cli("checkins", "list").stdout
    add_entry("out", "2026-03-02T16:00:00Z")
    assert (
        run_cli("attendance", "correct", entry_id, "--time", "2026-03-02 09:30+01:00", "--reason", "Late").status == 0
    )
    assert run_cli("attendance", "void", add_entry("in", "2026-03-04 09:00"), "--reason", "Wrong person").status == 0
    assert run_cli("attendance", "void", entry_id, "--reason", "Replaced already").status == 1

    assert run_cli("attendance", "hours", tmp_path / "hours.csv", "--semicolons", "--since", "2026-03-08").status == 0
    [row] = csv.DictReader((tmp_path / "hours.csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    assert list(row.values()) == ["'=Ada", "", "", "2026-W10", "2026-03-02", "7,50", "1", "0", "0", person.id]
    records = run_cli("attendance", "audit", "--json").json_lines
    assert [record["action"] for record in records] == ["added", "added", "corrected", "added", "voided"]
    assert (records[2]["old"]["time"], records[2]["reason"]) == ("2026-03-02T09:00:00+01:00", "Late")
    assert "Wrong person" in run_cli("attendance", "audit").stdout


def test_here(person, tmp_path):
    assert run_cli("attendance", "here").stdout == "Nobody is here.\n"
    add_entry("in", datetime.now().astimezone().isoformat(timespec="seconds"))
    [record] = run_cli("attendance", "here", "--json", "--html", tmp_path / "here.html").json_lines
    assert (record["status"], record["person_id"]) == ("present", person.id)
    assert "=Ada" in (tmp_path / "here.html").read_text("utf-8")
    assert run_cli("attendance", "here", "--html", Gallery().label).status == 1
    assert "=Ada" in run_cli("attendance", "here").stdout
