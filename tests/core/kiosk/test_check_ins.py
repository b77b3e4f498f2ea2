"""Recording and listing check-ins, on both database backends."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone

from support.gallery import enroll_person
from support.kiosk import START_TIME, FakeClock, record_check_in

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import (
    CheckInMethod,
    get_last_check_in_times,
    list_check_ins,
    undo_check_in,
)
from eigenblock.core.kiosk.services import KioskServices


def test_cooldown_and_undo(services, events):
    ada = enroll_person(services.gallery, "Ada")
    events.clear()
    first = record_check_in(services, ada.id, CheckInMethod.FACE, 60).check_in
    services.clock.advance(minutes=59)
    assert record_check_in(services, ada.id, CheckInMethod.PASSCODE, 60).check_in is None
    services.clock.advance(minutes=1)
    second = record_check_in(services, ada.id, CheckInMethod.PASSCODE, 60).check_in
    assert list_check_ins(services.gallery) == [first, second]
    undo_check_in(services, second)
    undo_check_in(services, second)
    assert get_last_check_in_times(services.gallery) == {ada.id: first.timestamp}
    assert [(event["event"], event["check_in_id"]) for event in events] == [
        ("checked_in", first.id),
        ("checked_in", second.id),
        ("undone", second.id),
    ]


def test_concurrent_stations_record_one_check_in(services, gallery_location):
    people, barrier = [enroll_person(services.gallery, f"Subject {index}") for index in range(5)], threading.Barrier(4)

    def run_station(index):
        with Gallery(gallery_location) as station_gallery:
            station = KioskServices(station_gallery, FakeClock(START_TIME + timedelta(minutes=index)), f"door {index}")
            for person in people:
                barrier.wait()
                record_check_in(station, person.id, CheckInMethod.FACE, 60)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run_station, range(4)))
    assert sorted(check_in.person_id for check_in in list_check_ins(services.gallery)) == sorted(
        person.id for person in people
    )


def test_day_filter_uses_station_local_time(services):
    ada, grace = enroll_person(services.gallery, "Ada"), enroll_person(services.gallery, "Grace")
    for person, day, hour, offset_hours in ((ada, 1, 23, -8), (grace, 2, 0, 13), (ada, 3, 12, 0)):
        services.clock.wall_time = datetime(2027, 3, day, hour, 30, tzinfo=timezone(timedelta(hours=offset_hours)))
        record_check_in(services, person.id, CheckInMethod.FACE, 1)
    first, second = date(2027, 3, 1), date(2027, 3, 2)
    assert [check_in.local_time.isoformat() for check_in in list_check_ins(services.gallery, first, first)] == [
        "2027-03-01T23:30:00-08:00"
    ]
    assert [check_in.name for check_in in list_check_ins(services.gallery, second, second)] == ["Grace"]
    assert [check_in.local_time.day for check_in in list_check_ins(services.gallery, second, person_id=ada.id)] == [3]
