"""The registration modes and the approval of registrations, on both database backends."""

import pytest
from support.gallery import make_crop
from support.kiosk import PASSCODE, START_TIME, dump_all_tables, get_validation_message, register_test_member

from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.members import Consent, RegistrationClosedError, authenticate_member
from eigenblock.core.kiosk.membership.registrations import (
    approve_registration,
    list_pending_registrations,
    load_registration_crops,
    reject_registration,
    request_registration,
)
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.retention import purge_expired
from eigenblock.core.kiosk.settings import KioskSettings, save_settings


def submit_request(services, name="Ada"):
    consent = Consent(get_current_notice(services), services.clock.now().timestamp())
    return request_registration(services, consent, name, PASSCODE, [make_crop(1), make_crop(1, 1)])


def test_mode_is_enforced(services):
    for mode in ("approval", "closed"):
        save_settings(services, KioskSettings(registration=mode))
        with pytest.raises(RegistrationClosedError):
            register_test_member(services, "Ada")
    with pytest.raises(RegistrationClosedError):
        submit_request(services)
    assert services.gallery.people() == list_pending_registrations(services) == []


def test_approval_creates_member_once_with_original_time(services):
    registration = submit_request(services)
    assert get_validation_message(authenticate_member, services, "Ada", PASSCODE)
    assert "another code" in get_validation_message(submit_request, services, "ADA")
    assert len(load_registration_crops(services, registration)) == 2
    services.clock.advance(days=2)
    person = approve_registration(services, *list_pending_registrations(services))
    with pytest.raises(NotFoundError):
        approve_registration(services, registration)
    assert services.gallery.people() == [authenticate_member(services, "Ada", PASSCODE)] == [person]
    assert [entry.local_time.isoformat() for entry in list_check_ins(services.gallery)] == [START_TIME.isoformat()]


def test_rejection_and_expiry_erase_registration(services):
    purge_expired(services)
    reject_registration(services, submit_request(services))
    registration = submit_request(services, "Grace")
    for expected in ([registration], []):
        services.clock.advance(weeks=1)
        purge_expired(services)
        assert list_pending_registrations(services) == expected
    assert not dump_all_tables(services.gallery)["pending_registration_samples"]
