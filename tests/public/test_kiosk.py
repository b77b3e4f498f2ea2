"""The documented and stored names of the kiosk and of enrollment."""

import json
import re

import pytest
from support.gallery import make_crop
from support.kiosk import (  # noqa: F401
    PASSCODE,
    START_TIME,
    dump_all_tables,
    events,
    fast_passcode_hashing,
    get_validation_message,
    long_database_timeouts,
    record_check_in,
    register_test_member,
    sqlite_services,
    submit_test_sample,
)
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.enrollment.batch import Enroller
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import CheckInMethod, list_check_ins, undo_check_in
from eigenblock.core.kiosk.csv_export import save_csv
from eigenblock.core.kiosk.members import authenticate_member, erase_member
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.operator_pin import verify_pin
from eigenblock.core.kiosk.passcodes import verify_passcode
from eigenblock.core.kiosk.retention import purge_expired
from eigenblock.core.kiosk.screens import Choice
from eigenblock.core.kiosk.settings import DetectionRange, KioskSettings, save_settings


@pytest.fixture
def services(sqlite_services):  # noqa: F811
    return sqlite_services


def test_enroller_result_attributes(tmp_path):
    missing_path = tmp_path / "missing.jpg"
    files_by_name = {"Ada": [str(IMAGE_DIRECTORY / "astronaut.jpg")], "Grace": [missing_path]}
    with Gallery(tmp_path / "gallery.db") as gallery:
        ada, grace = Enroller(gallery, new=False, trust=False).enroll(files_by_name)
    assert (ada.person.name, ada.person.samples, ada.refused) == ("Ada", 1, [])
    assert (grace.person, grace.refused) == (None, [(missing_path, "does not exist")])


def test_stored_setting_keys_and_defaults(services):
    save_settings(services, KioskSettings())
    purge_expired(services)
    stored = {key: json.loads(value) for key, value in dump_all_tables(services.gallery)["station_settings"]}
    assert stored.keys() == {"settings", "notice", "pin", "swept_at", "swept_by"}
    assert stored["settings"] == {
        "title": "Welcome",
        "cooldown_minutes": 240,
        "strictness": "normal",
        "reach": "normal",
        "liveness": "turn",
        "registration": "open",
        "in_and_out": False,
        "max_visit_hours": 16,
    }
    assert (stored["notice"], stored["swept_at"]) == (get_current_notice(services).id, START_TIME.timestamp())
    assert re.fullmatch(r"scrypt\$\d+\$[0-9a-f]{32}\$[0-9a-f]{64}", stored["pin"])
    assert get_current_notice(services).retention_days == 365


def test_stored_enum_values():
    assert list(DetectionRange) == ["near", "normal", "far"]
    assert list(CheckInMethod) == ["face", "code", "enrollment"]


def test_stored_passcode_hash_verifies():
    salt = "9cfda3b3da0d3a95607e2696e6045537"
    digest = "a0d191151f5c262275062f245891850c5e5f6bcf6d9477b2f0e628f779e63b9a"
    assert verify_passcode("2580", f"scrypt$16${salt}${digest}")


def test_stored_attempt_scopes(services):
    get_validation_message(authenticate_member, services, "Zoë O'Neil", PASSCODE)
    get_validation_message(verify_pin, services, "135790")
    assert {row.scope for row in dump_all_tables(services.gallery)["guesses"]} == {"name 9262", "station door", "pin"}


def test_documented_button_texts():
    assert {"Register", "Use my code", "Forget me", "Operator", "That\u2019s not me"} <= set(Choice)


def test_csv_format(services, tmp_path):
    person = register_test_member(services, "=1+1")
    expected = (
        '\ufeff"Name","Local time","UTC offset","Way","Station","Person id","Live","Member ID","Group","Direction"\r\n'
        f'"\'=1+1","2027-03-01 09:30:00","UTC+01:00","enrollment","door","{person.id}","no","","",""\r\n'
    )
    check_ins = list_check_ins(services.gallery)
    for semicolons, delimiter in ((False, ","), (True, ";")):
        save_csv(path := tmp_path / "log.csv", check_ins, semicolons)
        assert path.read_bytes().decode() == expected.replace(",", delimiter)


def test_event_records(services, events):  # noqa: F811
    person = register_test_member(services, "Ada", identity=1)
    (first,) = list_check_ins(services.gallery)
    second = record_check_in(services, person.id, CheckInMethod.PASSCODE, 0).check_in
    submit_test_sample(services, person, make_crop(1, 5))
    undo_check_in(services, second)
    erase_member(services, person.id)
    common = {"time": "2027-03-01T09:30:00+01:00", "station": "door", "person_id": person.id}
    assert events == [
        {"event": "enrolled", **common, "name": "Ada"},
        {"event": "checked_in", **common, "name": "Ada", "check_in_id": first.id, "way": "enrollment"},
        {"event": "checked_in", **common, "name": "Ada", "check_in_id": second.id, "way": "code"},
        {"event": "undone", **common, "name": "Ada", "check_in_id": second.id, "way": "code"},
        {"event": "forgotten", **common},
    ]
