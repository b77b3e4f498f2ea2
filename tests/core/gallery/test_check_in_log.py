"""Streaming of the check-in log, and its export to standard output."""

import os
import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from support.cli import CLI_COMMAND
from support.gallery import enroll_person

from eigenblock.core.gallery import check_in_log
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.timeouts import limit_database_wait


def add_check_ins(gallery, person, day, count):
    with gallery.change(datetime(2027, 3, day, tzinfo=UTC)) as transaction:
        return [transaction.add_check_in(person, "face", "Door") for _ in range(count)]


@pytest.mark.parametrize("page_size", [1, 2, 3, 100])
def test_pages_hold_each_check_in_once_and_no_lock(gallery, page_size, monkeypatch):
    monkeypatch.setattr(check_in_log, "PAGE_ROWS", page_size)
    ada, grace = enroll_person(gallery, "Ada"), enroll_person(gallery, "Grace")
    expected = [entry for day, count in ((2, 3), (3, 1), (4, 2)) for entry in add_check_ins(gallery, ada, day, count)]
    add_check_ins(gallery, ada, 1, 1)
    entries = []
    for entry in check_in_log.iterate_check_ins(gallery, date(2027, 3, 2), person_id=ada.id):
        entries.append(entry)
        with limit_database_wait(1):
            add_check_ins(gallery, grace, 3, 1)
    assert sorted(entries) == sorted(expected)
    assert [entry.timestamp for entry in entries] == [entry.timestamp for entry in expected]


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
@pytest.mark.parametrize("command", ["export", "list"])
def test_truncated_unbuffered_output_fails(command, tmp_path):
    gallery = Gallery(tmp_path / "gallery.db")
    add_check_ins(gallery, enroll_person(gallery, "Ada"), 1, 40)
    arguments = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *CLI_COMMAND, "checkins", command]
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "EIGENBLOCK_GALLERY": gallery.label}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"  # the limit applies to every file
    with (tmp_path / "output").open("wb") as output:
        result = subprocess.run(arguments, stdout=output, stderr=subprocess.PIPE, env=environment, check=False)
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert b"File too large" in message
