"""Erasure after the retention period, with correct and wrong clocks."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gallery import PatchMethod, enroll_person, make_crop
from support.kiosk import START_TIME, FakeClock, VisitorSimulator, record_check_in, register_test_member

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import CheckInMethod
from eigenblock.core.kiosk.members import set_passcode
from eigenblock.core.kiosk.notices import publish_notice
from eigenblock.core.kiosk.retention import erase_overdue_members, list_overdue_members, purge_expired
from eigenblock.core.kiosk.sample_approval import list_pending_samples, submit_sample
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT


def list_names(services):
    return [person.name for person in services.gallery.people()]


def purge_weekly(services, week_count):
    for _ in range(week_count):
        services.clock.advance(weeks=1)
        purge_expired(services)


@pytest.fixture
def services(services):
    """Services with a retention period of 28 days, after their first purge."""
    publish_notice(services, "Notice text", 28)
    purge_expired(services)
    return services


def test_period_follows_accepted_notice_and_last_check_in(services, events):
    absent, regular = register_test_member(services, "Absent"), register_test_member(services, "Regular")
    enroll_person(services.gallery, "Elsewhere")
    set_passcode(services, enroll_person(services.gallery, "Elsewhere, with a code"), "1357")
    publish_notice(services, "Notice text", 365)
    register_test_member(services, "Later")
    purge_weekly(services, 3)
    record_check_in(services, regular.id, CheckInMethod.PASSCODE, 60)
    assert "Absent" in list_names(services)
    purge_weekly(services, 1)
    assert list_names(services) == ["Elsewhere", "Elsewhere, with a code", "Later", "Regular"]
    assert (events[-1]["event"], events[-1]["person_id"]) == ("forgotten", absent.id)
    purge_weekly(services, 3)
    assert list_names(services) == ["Elsewhere", "Elsewhere, with a code", "Later"]


def test_clock_jump_requires_operator_confirmation(services):
    ada, grace = register_test_member(services, "Ada"), register_test_member(services, "Grace")
    services.clock.wall_time += timedelta(days=3650)
    for _ in range(5):
        assert purge_expired(services) == []
        services.clock.advance(hours=1)
    overdue_ids = list_overdue_members(services)
    assert set(overdue_ids) == {ada.id, grace.id}
    record_check_in(services, grace.id, CheckInMethod.PASSCODE, 60)
    assert erase_overdue_members(services, overdue_ids) == [ada.id]
    assert list_names(services) == ["Grace"]


def test_check_in_with_wrong_clock_expires_normally(services):
    for name, years in (("Past", -50), ("Future", 50)):
        services.clock.wall_time = START_TIME + timedelta(days=365 * years)
        register_test_member(services, name)
        purge_expired(services)
    services.clock.wall_time = START_TIME
    purge_expired(services)
    purge_weekly(services, 3)
    assert list_names(services) == ["Future", "Past"]
    purge_weekly(services, 1)
    assert list_names(services) == []


def test_clock_offset_between_stations_does_not_accumulate(services):
    register_test_member(services, "Ada")
    for days in (6, 0) * 8:
        services.clock.wall_time = START_TIME + timedelta(days=days)
        purge_expired(services)
    services.clock.wall_time = START_TIME.replace(year=2000)  # the real-time clock's battery fails
    purge_expired(services)
    assert list_names(services) == ["Ada"]


@given(st.lists(st.integers(-20_000, 20_000) | st.integers(-40, 40), max_size=3))
def test_three_clock_changes_never_erase_member(tmp_path_factory, days):
    with Gallery(tmp_path_factory.mktemp("clock") / "gallery.db") as gallery:
        services = KioskServices(gallery, FakeClock())
        publish_notice(services, "Notice text", 28)
        purge_expired(services)
        register_test_member(services, "Ada")
        for day in days:
            services.clock.wall_time = START_TIME + timedelta(days=day)
            assert purge_expired(services) == []


def test_pending_samples_expire(services):
    submit_sample(services, register_test_member(services, "Ada").id, make_crop(7), PatchMethod(), EMPTY_SNAPSHOT)
    purge_weekly(services, 1)
    assert list_pending_samples(services)
    purge_weekly(services, 1)
    assert not list_pending_samples(services)


def test_state_machine_purges_hourly(sqlite_services):
    publish_notice(sqlite_services, "Notice text", 1)
    register_test_member(sqlite_services, "Ada")
    visitor = VisitorSimulator(sqlite_services)
    for hour in range(1, 25):
        visitor.advance_time(3600)
        assert list_names(sqlite_services) == ([] if hour == 24 else ["Ada"])


def test_clock_at_1970_erases_nothing(services):
    submit_sample(services, register_test_member(services, "Ada").id, make_crop(7), PatchMethod(), EMPTY_SNAPSHOT)
    for wall_time in (datetime.fromtimestamp(0, UTC), START_TIME.replace(year=2040), START_TIME):
        assert purge_expired(replace(services, clock=FakeClock(wall_time))) == []
        assert len(list_pending_samples(services)) == 1


@pytest.mark.parametrize("is_restarted", [False, True])
@pytest.mark.parametrize(("absent_days", "jump_days"), [(280, 89), (360, 7), (364, 1)])
def test_single_jump_never_erases_early(services, absent_days, jump_days, is_restarted):
    publish_notice(services, "Notice text", 365)
    register_test_member(services, "Ada")
    services.clock.advance(days=absent_days)
    purge_expired(services)
    if is_restarted:
        services = replace(services, clock=FakeClock(services.clock.wall_time))
    services.clock.wall_time += timedelta(days=jump_days)
    assert purge_expired(services) == []
    services.clock.advance(days=365 - absent_days)
    assert len(purge_expired(services)) == 1


def test_station_started_weekly_erases_one_gap_late(services):
    register_test_member(services, "Ada")
    clocks = [FakeClock(START_TIME + timedelta(weeks=week)) for week in range(1, 6)]
    assert [len(purge_expired(replace(services, clock=clock))) for clock in clocks] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("days_ahead", [50, 3650])
def test_future_check_in_does_not_extend_retention(services, days_ahead):
    ada = register_test_member(services, "Ada")
    future_services = replace(services, clock=FakeClock(START_TIME + timedelta(days=days_ahead)))
    record_check_in(future_services, ada.id, CheckInMethod.PASSCODE, 60)
    purge_weekly(services, 3)
    assert (list_names(services), list_overdue_members(services)) == (["Ada"], [])
    purge_weekly(services, 1)
    assert list_names(services) == []
