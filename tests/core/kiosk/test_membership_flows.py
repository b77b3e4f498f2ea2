"""Claims, existing names, the registration modes and the withdrawal of a face, through the state machine."""

from dataclasses import replace

import pytest
from support.gallery import enroll_person
from support.kiosk import ADA, IMPOSTOR, PASSCODE, SyntheticFace, dump_all_tables, list_todays_check_ins

from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.membership.claims import is_unclaimed, issue_claim_codes
from eigenblock.core.kiosk.membership.registrations import approve_registration, list_pending_registrations
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.settings import KioskSettings, save_settings

EDITH = SyntheticFace(4)


def apply_settings(simulator, **changes):
    save_settings(simulator.services, KioskSettings(**changes))
    return simulator.show_faces(seconds=2)


def import_member(simulator, name, sample_count=0):
    person = enroll_person(simulator.services.gallery, name, person_seed=4, sample_count=sample_count)
    with simulator.services.begin_transaction() as transaction:
        ((_, code),) = issue_claim_codes(transaction, [person])
    simulator.reload_snapshot()
    return person, code.replace("-", "")


def start_face_claim(simulator, face):
    assert simulator.show_faces(face).title == "Hello, Edith"
    simulator.select_choice(Choice.CLAIM)
    simulator.select_choice(Choice.AGREE)
    assert Choice.NO_FACE not in simulator.enter_text(PASSCODE, PASSCODE).choices


def enter_existing_name(simulator, name):
    simulator.select_choice(Choice.REGISTER)
    simulator.select_choice(Choice.AGREE)
    screen = simulator.enter_text(name)
    assert (screen.title, screen.crop) == ("Is this your record?", None)
    return simulator.select_choice(Choice.MY_RECORD)


@pytest.mark.parametrize(("face", "is_claimed"), [(EDITH, True), (IMPOSTOR, False)])
def test_claim_by_face_needs_matching_capture(simulator, face, is_claimed):
    edith, _ = import_member(simulator, "Edith", sample_count=1)
    start_face_claim(simulator, EDITH)
    simulator.show_faces(face, seconds=10, until=Step.REVIEW)
    assert simulator.select_choice(Choice.SAVE).step is Step.MESSAGE
    assert is_unclaimed(simulator.services, edith.id) is not is_claimed
    assert list_todays_check_ins(simulator) == [("Edith", "face")]


def test_photograph_cannot_claim_with_liveness_off(simulator):
    import_member(simulator, "Edith", sample_count=1)
    apply_settings(simulator, liveness="off")
    photograph = replace(EDITH, liveness_progress=0)
    start_face_claim(simulator, photograph)
    assert simulator.show_faces(photograph, seconds=32, until=Step.INTERRUPTED).title == "No head turn was seen"


def test_claim_by_code_while_registration_is_closed(simulator):
    edith, code = import_member(simulator, "Edith")
    assert Choice.REGISTER not in apply_settings(simulator, registration="closed").choices
    assert "Register" not in simulator.show_faces(EDITH, seconds=3).detail
    simulator.select_choice(Choice.USE_CLAIM_CODE)
    assert "not valid" in simulator.enter_text(code[:-1]).error_message
    assert simulator.enter_text(code).detail == "Edith"
    simulator.select_choice(Choice.MY_RECORD)
    simulator.select_choice(Choice.NO_FACE)
    assert simulator.enter_text(PASSCODE, PASSCODE).title == "Welcome, Edith"
    assert authenticate_member(simulator.services, "Edith", PASSCODE).id == edith.id
    assert list_todays_check_ins(simulator) == [("Edith", "enrollment")]
    simulator.select_choice(Choice.DONE)
    simulator.select_choice(Choice.USE_CLAIM_CODE)
    assert "not valid" in simulator.enter_text(code).error_message


@pytest.mark.parametrize(("sample_count", "method"), [(0, "enrollment"), (1, "face")])
def test_claim_by_code_never_checks_out(simulator, sample_count, method):
    _, code = import_member(simulator, "Edith", sample_count)
    apply_settings(simulator, in_and_out=True)
    simulator.show_faces(EDITH)
    simulator.advance_time(300)
    enter_existing_name(simulator, "Edith")
    simulator.enter_text(code)
    simulator.select_choice(Choice.MY_RECORD)
    simulator.select_choice(Choice.NO_FACE)
    assert "checked in" in simulator.enter_text(PASSCODE, PASSCODE).detail
    assert list_todays_check_ins(simulator) == [("Edith", method)]


def test_existing_name_needs_its_passcode(simulator):
    before = dump_all_tables(simulator.services.gallery)
    enter_existing_name(simulator, "ADA")
    assert "do not match" in simulator.enter_text("1357").error_message
    after = dump_all_tables(simulator.services.gallery)
    assert {table for table in before if before[table] != after[table]} == {"guesses"}
    assert simulator.enter_text(PASSCODE).title == "Hello, Ada"
    assert len(simulator.services.gallery.people()) == 2


def test_existing_unclaimed_name_needs_one_time_code(simulator):
    import_member(simulator, "Edith")
    assert enter_existing_name(simulator, "edith").step is Step.CLAIM_CODE
    assert "not valid" in simulator.enter_text(PASSCODE).error_message


def test_registration_awaits_approval(simulator):
    apply_settings(simulator, registration="approval")
    assert "must approve" in simulator.complete_registration("Edith", identity=4).detail
    simulator.select_choice(Choice.DONE)
    assert simulator.show_faces(EDITH, seconds=3).step is Step.WELCOME and not list_todays_check_ins(simulator)
    approve_registration(simulator.services, *list_pending_registrations(simulator.services))
    assert list_todays_check_ins(simulator) == [("Edith", "enrollment")]


def test_withdrawal_retains_passcode_and_check_ins(simulator):
    simulator.show_faces(ADA)
    simulator.select_choice(Choice.DONE)
    simulator.select_choice(Choice.FORGET_ME)
    simulator.enter_text("Ada", PASSCODE)
    simulator.select_choice(Choice.WITHDRAW_FACE)
    simulator.show_faces(seconds=9)
    assert simulator.show_faces(replace(ADA, track=9), seconds=3).title == "Not recognised"
    assert authenticate_member(simulator.services, "Ada", PASSCODE).samples == 0
    assert list_todays_check_ins(simulator) == [("Ada", "face")]
