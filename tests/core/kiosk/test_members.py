"""Consent, authentication and erasure, on both database backends."""

import pytest
from support.gallery import make_crop
from support.kiosk import (
    PASSCODE,
    START_TIME,
    dump_all_tables,
    get_validation_message,
    record_check_in,
    register_test_member,
    submit_test_sample,
)

from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import CheckInMethod
from eigenblock.core.kiosk.members import PASSCODE_IN_USE_MESSAGE, authenticate_member, erase_member, set_passcode
from eigenblock.core.kiosk.notices import get_current_notice, publish_notice
from eigenblock.core.kiosk.services import KioskServices


def test_consent_retains_timestamp_and_notice_version(services):
    first = get_current_notice(services)
    register_test_member(services, "Ada")
    assert publish_notice(services, first.text, first.retention_days) == first
    second = publish_notice(services, "Other text", 30)
    assert (second.version, get_current_notice(services)) == (2, second)
    (member,) = dump_all_tables(services.gallery)["members"]
    assert (member.notice_id, member.consented_at) == (first.id, START_TIME.timestamp())
    assert get_validation_message(publish_notice, services, "  ", 30) and get_validation_message(
        publish_notice, services, "Notice text", 0
    )


def test_passcode_distinguishes_members_with_same_name(services):
    first, second = (
        register_test_member(services, "Zoë O'Neil"),
        register_test_member(services, "Zoë O'Neil", passcode="1357"),
    )
    assert authenticate_member(services, "zoe  oneil", PASSCODE) == first
    assert authenticate_member(services, "ZOE\u0308 O\u2019NEIL", "1357") == second
    assert (
        get_validation_message(register_test_member, services, "zoe oneil")
        == get_validation_message(set_passcode, services, second, PASSCODE)
        == PASSCODE_IN_USE_MESSAGE
    )


def test_ambiguous_credentials_are_rejected(services):
    other = register_test_member(services, "Grace")
    register_test_member(services, "Ada")
    with services.begin_transaction() as transaction:
        transaction.rename(other.id, "Ada")
    assert get_validation_message(authenticate_member, services, "Ada", PASSCODE)


def test_erasure_applies_to_all_stations(services, gallery_location, events):
    ada = register_test_member(services, "Ada", identity=1)
    submit_test_sample(services, ada, make_crop(7))
    erase_member(services, ada.id)
    tables = dump_all_tables(services.gallery)
    assert (ada.id,) in tables.pop("tombstones") and ada.id not in repr(tables)
    assert events[-1]["event"] == "forgotten" and "name" not in events[-1]
    with Gallery(gallery_location) as other:
        assert get_validation_message(authenticate_member, KioskServices(other), "Ada", PASSCODE)
        with pytest.raises(NotFoundError):
            record_check_in(KioskServices(other), ada.id, CheckInMethod.FACE, 60)
