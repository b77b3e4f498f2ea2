import os
import time
from datetime import date, datetime
from pathlib import Path

import pytest
from support.gallery import dump_tables, enroll_person
from support.kiosk import FakeClock

from eigenblock.core.errors import EigenblockError
from eigenblock.core.gallery.archive import export_archive, import_archive
from eigenblock.core.gallery.records import Direction
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.attendance import visits
from eigenblock.core.kiosk.attendance.amendments import (
    add_entry,
    correct_entry,
    list_amendments,
    resolve_local_time,
    void_entry,
)
from eigenblock.core.kiosk.attendance.direction import suggest_direction
from eigenblock.core.kiosk.attendance.hours import compute_weekly_hours
from eigenblock.core.kiosk.attendance.roll_call import load_roll_call, render_roll_call
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings

NOW = datetime.fromisoformat("2027-11-10 12:00+01:00")


@pytest.fixture
def services(gallery):
    return KioskServices(gallery, FakeClock(NOW), "office")


@pytest.fixture
def person(gallery):
    return enroll_person(gallery, "Ada", sample_count=0)


def parse_time(text):
    return datetime.fromisoformat(f"2027-{text}" if "+" in text else f"2027-{text}+01:00")


def log_entries(gallery, person, *entries):
    """Each entry is "DIRECTION MM-DDTHH:MM[+OFFSET] [STATION]", where the direction "-" is a plain check-in."""
    check_ins = []
    for entry in entries:
        direction, time_text, station = [*entry.split(), "front"][:3]
        with gallery.change(parse_time(time_text)) as transaction:
            check_ins.append(transaction.add_check_in(person, "face", station, direction=direction.strip("-") or None))
    return check_ins


def summarize_hours(services, *days):
    """Return (hours, missing check-out count, missing check-in count) by the MM-DD of each week's Monday."""
    return {
        f"{row.week_start:%m-%d}": (
            row.total.seconds / 3600,
            len(row.total.missing_check_outs),
            len(row.total.missing_check_ins),
        )
        for row in compute_weekly_hours(services, *days)
    }


HOURS_CASES = {
    "midnight": (["in 03-02T22:00", "out 03-03T06:30"], {"03-01": (8.5, 0, 0)}),
    "end of week": (["in 03-07T22:00", "out 03-08T06:00"], {"03-01": (2, 0, 0), "03-08": (6, 0, 0)}),
    "local Monday in UTC Sunday": (["in 03-08T00:10", "out 03-08T00:40"], {"03-08": (0.5, 0, 0)}),
    "clocks forward": (["in 03-27T22:00", "out 03-28T06:00+02:00"], {"03-22": (7, 0, 0)}),
    "clocks back": (["in 10-31T02:45+02:00", "out 10-31T02:15"], {"10-25": (0.5, 0, 0)}),
    "two stations": (["out 03-02T16:00+00:00 back", "in 03-02T09:00 front"], {"03-01": (8, 0, 0)}),
    "seen by both stations": (
        ["in 03-02T09:00 front", "in 03-02T09:01 back", "out 03-02T10:00 back", "out 03-02T10:01 front"],
        {"03-01": (1, 0, 0)},
    ),
    "missing check-out": (["in 03-02T09:00", "in 03-02T14:00", "out 03-02T15:00"], {"03-01": (1, 1, 0)}),
    "missing last check-out": (["in 03-02T09:00"], {"03-01": (0, 1, 0)}),
    "missing check-in": (["in 03-02T09:00", "out 03-02T10:00", "out 03-02T15:00"], {"03-01": (1, 0, 1)}),
    "check-out a day later": (["in 03-02T09:00", "out 03-03T09:00"], {"03-01": (0, 1, 1)}),
    "in progress": (["in 11-10T09:00"], {}),
    "plain check-ins": (["- 03-01T09:00", "- 03-02T09:00", "out 03-02T10:00", "- 03-09T09:00"], {"03-01": (1, 0, 0)}),
}


@pytest.mark.parametrize(("entries", "expected"), HOURS_CASES.values(), ids=HOURS_CASES)
def test_weekly_hours(services, person, entries, expected):
    log_entries(services.gallery, person, *entries)
    assert summarize_hours(services) == expected
    for week, totals in expected.items():
        day = date.fromisoformat(f"2027-{week}")
        assert summarize_hours(services, day, day) == {week: totals}


def test_departure_precedes_arrival_at_same_time(services, person, monkeypatch):
    monkeypatch.setattr(visits, "PAGE_SIZE", 3)
    for day in range(10, 22):  # the ids are random, so one day could be in order by chance
        entries = f"in 03-{day}T09:00", f"in 03-{day}T12:00", f"out 03-{day}T12:00", f"out 03-{day}T17:00"
        log_entries(services.gallery, person, *entries)
    assert summarize_hours(services) == {"03-08": (40, 0, 0), "03-15": (56, 0, 0)}


def test_pages_with_equal_timestamps_lose_no_entry(services, monkeypatch):
    monkeypatch.setattr(visits, "PAGE_SIZE", 2)
    for name in "CAB":
        log_entries(services.gallery, enroll_person(services.gallery, name), "in 03-02T09:00", "out 03-02T10:00")
    rows = compute_weekly_hours(services)
    assert [(row.person.name, row.total.seconds) for row in rows] == [(name, 3600) for name in "ABC"]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([], ("in", False)),
        (["in 11-09T23:00 back"], ("out", False)),
        (["in 11-09T09:00"], ("in", False)),
        (["in 11-10T11:59"], ("in", True)),
        (["in 11-10T12:03 ahead"], ("in", True)),
        (["in 11-10T09:00", "out 11-10T11:59"], ("out", True)),
        (["in 11-10T09:00", "out 11-10T10:00"], ("in", False)),
    ],
)
def test_suggest_direction(gallery, person, entries, expected):
    log_entries(gallery, person, *entries)
    with gallery.read() as repositories:
        suggestion = suggest_direction(repositories, KioskSettings(), person.id, NOW.timestamp())
    assert (suggestion.direction, suggestion.is_repeat) == expected


def test_roll_call(services):
    entries_by_name = {
        "Night <b>shift</b>": ["in 11-09T23:00"],
        "Returned": ["in 11-10T08:00", "out 11-10T09:00", "in 11-10T10:00 back"],
        "Left": ["in 11-10T08:00", "out 11-10T09:00 back"],
        "No check-out": ["in 11-09T08:00"],
        "Plain today": ["- 11-10T08:00"],
        "Plain yesterday": ["- 11-09T08:00"],
        "Wrong clock": ["in 12-24T08:00"],
    }
    for name, entries in entries_by_name.items():
        log_entries(services.gallery, enroll_person(services.gallery, name), *entries)
    roll_call = load_roll_call(services)
    assert [each.display_name for each in roll_call.present] == ["Night <b>shift</b>", "Plain today", "Returned"]
    assert [each.display_name for each in roll_call.overdue] == ["No check-out"]
    page = render_roll_call(roll_call)
    assert "Night &lt;b&gt;shift" in page
    assert "No check-out: 1" in page


def test_amendments_change_hours_and_retain_originals(services, person, events):
    services.gallery.events.subscribe(events.append)
    arrival, stray = log_entries(services.gallery, person, "in 03-02T09:00", "out 03-04T09:00")
    add_entry(services, person.id, parse_time("03-02T17:00"), Direction.OUT, "Did not check out")
    services.clock.advance(1)
    correct_entry(services, arrival.id[:8], "Queue", parse_time("03-02T08:30"))
    services.clock.advance(1)
    void_entry(services, stray.id, "Walked past")
    assert summarize_hours(services) == {"03-01": (8.5, 0, 0)}
    voided, corrected, added = list_amendments(services.gallery)
    assert (added.old, added.new.method, added.reason) == (None, "manual", "Did not check out")
    assert (corrected.old.local_time, corrected.old.method) == (arrival.local_time, "face")
    assert (voided.old.id, voided.new, voided.station) == (stray.id, None, "office")
    assert [event.kind for event in events] == ["checked_in", "checked_out", "amended", "amended", "amended"]
    assert [event.details["action"] for event in events[2:]] == ["added", "corrected", "voided"]


def test_amendment_events_have_member_id(services, person, events):
    with services.begin_transaction() as transaction:
        transaction.people.update_fields(person.id, member_id="007", group="Seniors")
    services.gallery.events.subscribe(events.append)
    amendment = add_entry(services, person.id, parse_time("03-02T17:00"), Direction.OUT, "Did not check out")
    void_entry(services, amendment.new.id, "Wrong person")
    assert [(event.details["member_id"], event.details["group"]) for event in events] == [("007", "Seniors")] * 2


def test_invalid_amendments_change_nothing(services, person):
    [entry] = log_entries(services.gallery, person, "in 03-02T09:00")
    tables = dump_tables(services.gallery)
    for message, arguments in (
        ("reason", (entry.id, " ", None, Direction.OUT)),
        ("reason", (entry.id, "a\0", None, Direction.OUT)),
        ("must change", (entry.id, "Reason", None, Direction.IN)),
        ("future", (entry.id, "Reason", parse_time("11-11T09:00"))),
        ("year", (entry.id, "Reason", datetime.min)),
        ("first 8", (entry.id[:7], "Reason")),
        ("no entry", ("%" * 8, "Reason")),
    ):
        with pytest.raises(EigenblockError, match=message):
            correct_entry(services, *arguments)
    assert dump_tables(services.gallery) == tables


def test_archives_retain_audit_trail_and_do_not_revert_corrections(services, person, tmp_path):
    [entry] = log_entries(services.gallery, person, "in 03-02T09:00")
    export_archive(services.gallery, tmp_path / "before.zip")
    correct_entry(services, entry.id, "Wrong button", direction=Direction.OUT)
    import_archive(services.gallery, tmp_path / "before.zip")
    assert summarize_hours(services) == {"03-01": (0, 0, 1)}
    export_archive(services.gallery, tmp_path / "after.zip")
    with Gallery(tmp_path / "copy.db") as copy:
        import_archive(copy, tmp_path / "after.zip")
        assert list_amendments(copy) == list_amendments(services.gallery)


def test_erasure_reaches_audit_trail(services, person, gallery_location):
    add_entry(services, person.id, parse_time("03-02T17:00"), None, "Distinctive reason")
    with services.begin_transaction() as transaction:
        transaction.forget(person.id)
    assert not list_amendments(services.gallery)
    assert services.gallery.is_remote or b"Distinctive" not in Path(gallery_location).read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="needs time.tzset")
def test_resolve_local_time_at_clock_changes(monkeypatch, request):
    request.addfinalizer(lambda: (monkeypatch.undo(), time.tzset()))
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    assert resolve_local_time(datetime(2027, 7, 1, 9)).isoformat() == "2027-07-01T09:00:00+02:00"
    with pytest.raises(EigenblockError, match="does not exist"):
        resolve_local_time(datetime(2027, 3, 28, 2, 30))
    with pytest.raises(EigenblockError, match=r"02:30\+02:00 or 2027-10-31 02:30\+01:00"):
        resolve_local_time(datetime(2027, 10, 31, 2, 30))
