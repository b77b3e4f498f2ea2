"""The `people` commands for an existing membership."""

import csv

import pytest
from support.cli import run_cli
from support.gallery import enroll_person
from support.kiosk import PASSCODE
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.members import Consent
from eigenblock.core.kiosk.membership.claims import find_by_claim_code
from eigenblock.core.kiosk.membership.registrations import request_registration
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.services import KioskServices


@pytest.fixture
def services():
    with Gallery() as gallery:
        yield KioskServices(gallery)


def list_fields(*keys):
    return [tuple(record[key] for key in keys) for record in run_cli("people", "list", "--json").json_lines]


def test_import_previews_stores_and_exports_claim_codes(services, tmp_path):
    path, codes_path = tmp_path / "members.csv", tmp_path / "codes.csv"
    path.write_text("Name;Member ID;Group\n=1+1;007;Juniors\n;8;\n")
    assert "007" in run_cli("people", "import", path, "--preview").stdout and not services.gallery.exists()
    result = run_cli("people", "import", path)
    assert (result.status, result.stdout) == (1, "New: 1. Updated: 0. Unchanged: 0. Skipped: 1.\n")
    assert "line 3" in result.stderr
    assert list_fields("name", "member_id", "group") == [("=1+1", "007", "Juniors")]
    assert run_cli("people", "claim-codes", codes_path).status == 0
    assert run_cli("people", "claim-codes", tmp_path / "missing" / "codes.csv", "--renew").status == 1
    _, (*cells, code) = csv.reader(codes_path.read_text(encoding="utf-8-sig").splitlines())
    assert cells == ["'=1+1", "'007", "Juniors"]
    assert find_by_claim_code(services, code).member_id == "007"


def test_duplicates_merge_and_withdraw_face(services):
    ada, duplicate = enroll_person(services.gallery, "Ada"), enroll_person(services.gallery, "ADA")
    assert duplicate.id in run_cli("people", "duplicates", "--names-only").stdout
    assert run_cli("people", "merge", "Ada", "ADA").status == 0
    assert list_fields("id", "samples") == [(ada.id, 4)]
    assert run_cli("people", "withdraw-face", "Ada").status == 0
    assert list_fields("id", "samples") == [(ada.id, 0)]


def test_registration_approval(services):
    assert run_cli("people", "registration", "approval").stdout == "Registration: approval.\n"
    consent = Consent(get_current_notice(services), 0)
    ada, grace = (request_registration(services, consent, name, PASSCODE) for name in ("Ada", "Grace"))
    assert ada.id in run_cli("people", "pending").stdout
    commands = (("approve", ada.id), ("reject", grace.id), ("approve", grace.id))
    assert [run_cli("people", *command).status for command in commands] == [0, 0, 1]
    assert list_fields("name") == [("Ada",)]


def test_two_people_under_one_name_suggest_new_option(tmp_path):
    (directory := tmp_path / "people" / "Ada").mkdir(parents=True)
    for file_name in ("astronaut.jpg", "grace_hopper.jpg"):
        (IMAGE_DIRECTORY / file_name).copy_into(directory)
    assert "--new" in run_cli("enroll", "--folder", directory.parent).stderr
