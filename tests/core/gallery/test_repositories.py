"""The kiosk's queries on both backends, at their boundary values."""

from datetime import UTC, date, datetime

import numpy as np
import pytest
from support.gallery import make_crop

from eigenblock.core.gallery.errors import NotFoundError

DAY = 86400


@pytest.fixture
def transaction(gallery):
    with gallery.change(datetime.fromtimestamp(100 * DAY, UTC)) as opened_transaction:
        yield opened_transaction


def test_check_in_days_use_station_time_zone(gallery):
    with gallery.change(datetime.fromisoformat("2027-03-01T23:30:00-08:00")) as transaction:
        ada = transaction.add_person("Ada")
        check_in = transaction.add_check_in(ada, "face", "door")
    assert check_in.local_time.isoformat() == "2027-03-01T23:30:00-08:00"
    with gallery.read() as repositories:
        check_ins = repositories.check_ins
        assert check_ins.list_entries(date(2027, 3, 1), date(2027, 3, 1), ada.id) == [check_in]
        assert check_ins.list_entries(first_day=date(2027, 3, 2)) == []
        assert check_ins.list_entries(last_day=date(2027, 2, 28)) == []
        assert check_ins.list_entries(person_id="missing") == []
        assert check_ins.get_latest_timestamps() == {ada.id: check_in.timestamp}
        is_near = [check_ins.exists_within(ada.id, check_in.timestamp + offset, 60) for offset in (-60, -59, 59, 60)]
        assert is_near == [False, True, True, False]


def test_expiry_needs_absence_counter_and_date(transaction):
    members, ada = transaction.members, transaction.add_person("Ada")
    members.add(ada.id, "hash", transaction.notices.add("Text", 10, 0).id, 0)
    members.set_passcode_hash(transaction.add_person("No consent").id, "hash")
    assert (members.list_overdue_ids(10 * DAY - 1), members.list_overdue_ids(10 * DAY)) == ([], [ada.id])
    members.add_absence(10 * DAY, min_retention_days=10.5)
    assert members.list_expired_ids(10 * DAY) == []
    members.add_absence(10 * DAY, min_retention_days=10)
    transaction.add_check_in(ada, "face", "door")
    assert [members.list_expired_ids(day * DAY) for day in (90, 100, 110)] == [[ada.id], [], [ada.id]]
    members.reset_absence(ada.id)
    assert members.list_expired_ids(110 * DAY) == []


def test_set_passcode_hash_inserts_or_replaces(transaction):
    ada, other = transaction.add_people([("Ada", []), ("Other", [])])
    for passcode_hash in ("first", "second"):
        transaction.members.set_passcode_hash(ada.id, passcode_hash)
        assert transaction.members.get_passcode_hashes([ada.id, other.id]) == {ada.id: passcode_hash}


def test_pending_samples_are_trimmed_per_person_and_expire(transaction):
    pending_samples = transaction.pending_samples
    ada, other = transaction.add_people([("Ada", []), ("Other", [])])
    for timestamp, person in enumerate([other, ada, ada, ada]):
        pending_samples.add(person.id, make_crop(timestamp), timestamp)
    pending_samples.remove_excess(ada.id, 2)
    assert [pending.timestamp for pending in pending_samples.list_all()] == [0, 2, 3]
    pending_samples.remove_expired(2, 1)
    assert len(pending_samples.list_all()) == 3
    pending_samples.add_age(1, 0)
    pending_samples.remove_expired(2, 1)
    (pending,) = pending_samples.list_all()
    assert np.array_equal(pending_samples.get_crop(pending.id).image, make_crop(2).image)
    assert [pending_samples.remove(pending.id) for _ in range(2)] == [True, False]
    with pytest.raises(NotFoundError):
        pending_samples.get_crop(pending.id)


def test_attempts_are_removed_by_id_scope_and_age(transaction):
    attempts = transaction.attempts
    attempt_ids = [attempts.add(["a", "b"], timestamp) for timestamp in range(4)]
    attempts.remove(attempt_ids[1])
    attempts.remove_scopes(["b"])
    attempts.remove_expired(1, 2)
    assert (sorted(attempts.list_timestamps("a")), attempts.list_timestamps("b")) == ([0, 2], [])


def test_settings_and_notices_round_trip(transaction):
    assert (transaction.settings.get_value("key"), transaction.notices.get(None)) == (None, None)
    for version in (1, 2):
        transaction.settings.set_value("key", {"version": version})
        assert transaction.settings.get_value("key") == {"version": version}
        notice = transaction.notices.add("Text", 30, 1.5)
        assert (transaction.notices.get(notice.id), notice.version) == (notice, version)
