"""Claiming of imported records and withdrawal of a face, on both database backends."""

import pytest
from support.gallery import PatchMethod, enroll_person, make_crop
from support.kiosk import PASSCODE, dump_all_tables, get_validation_message, register_test_member, submit_test_sample

from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.members import Consent, authenticate_member
from eigenblock.core.kiosk.membership.claims import (
    Claim,
    claim_record,
    find_by_claim_code,
    is_unclaimed,
    issue_claim_codes,
)
from eigenblock.core.kiosk.notices import get_current_notice


def submit_claim(services, person, identity, claim_code=None):
    crops = [] if identity is None else [make_crop(identity, index) for index in (5, 6)]
    consent = Consent(get_current_notice(services), services.clock.now().timestamp())
    method = PatchMethod()
    return claim_record(
        services, Claim(person, consent, PASSCODE, crops, claim_code), method, services.gallery.roster(method)
    )


def issue_codes(services, renew=False):
    with services.begin_transaction() as transaction:
        return [code for _, code in issue_claim_codes(transaction, transaction.people.list_all(), renew)]


def test_claim_by_face_requires_match_and_succeeds_once(services):
    ada = enroll_person(services.gallery, "Ada", person_seed=1, sample_count=1)
    for identity in (7, None):
        assert "do not match" in get_validation_message(submit_claim, services, ada, identity)
    assert is_unclaimed(services, ada.id)
    assert submit_claim(services, ada, 1).samples == 3
    assert authenticate_member(services, "Ada", PASSCODE).id == ada.id
    assert get_validation_message(submit_claim, services, ada, 1) and not is_unclaimed(services, ada.id)


def test_claim_code_is_stable_renewable_and_single_use(services):
    register_test_member(services, "Grace", identity=2)
    ada = enroll_person(services.gallery, "Ada", sample_count=0)
    (old_code,) = issue_codes(services)
    assert issue_codes(services) == [old_code]
    (code,) = issue_codes(services, renew=True)
    assert get_validation_message(find_by_claim_code, services, old_code)
    assert get_validation_message(submit_claim, services, ada, 1, old_code)
    assert find_by_claim_code(services, code.replace("-", "")) == ada
    assert "already registered" in get_validation_message(submit_claim, services, ada, 2, code)
    assert submit_claim(services, ada, 1, code).samples == 2
    assert get_validation_message(find_by_claim_code, services, code)
    assert issue_codes(services) == []


def test_claim_without_face_erases_photo(services):
    ada = enroll_person(services.gallery, "Ada")
    assert submit_claim(services, ada, None, issue_codes(services)[0]).samples == 0


@pytest.mark.parametrize("claim_code", ["", "١٢٣"])
def test_claim_code_guesses_are_throttled(sqlite_services, claim_code):
    enroll_person(sqlite_services.gallery, "Ada", sample_count=0)
    messages = [get_validation_message(find_by_claim_code, sqlite_services, claim_code) for _ in range(22)]
    assert "not valid" in messages[20] and "Too many" in messages[21]


def test_withdrawal_retains_passcode_and_check_ins(services):
    ada = register_test_member(services, "Ada", identity=1)
    submit_test_sample(services, ada, make_crop(7))
    with services.begin_transaction() as transaction:
        transaction.withdraw_face(ada.id)
    tables = dump_all_tables(services.gallery)
    assert not (tables["samples"] or tables["waiting_faces"] or services.gallery.roster(PatchMethod()))
    assert authenticate_member(services, "Ada", PASSCODE).id == ada.id
    assert len(list_check_ins(services.gallery)) == 1
