"""Check-in by face: visitor selection, the greeting, and undoing it."""

from dataclasses import replace
from pathlib import Path

import pytest
from support.gallery import enroll_person
from support.kiosk import ADA, GOOD_QUALITY, GRACE, IMPOSTOR, SyntheticFace, list_todays_check_ins

from eigenblock.core.kiosk.members import erase_member
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.matching.decision import Candidate, Decision, Reason


def create_ada_with_decision(visitor, reason, score):
    candidate = Candidate(visitor.services.gallery.find("Ada").id, "Ada", score)
    return replace(ADA, decision=Decision(reason, 0.36, (candidate,)))


def test_member_is_greeted_within_one_second_and_recorded_once(simulator, events):
    screen = simulator.show_faces(ADA, seconds=0.7)
    assert (screen.title, screen.detail) == ("Hello, Ada", "Checked in at 09:30.")
    assert simulator.show_faces(ADA, seconds=10).step is Step.WELCOME
    simulator.show_faces(seconds=5)
    assert "already checked in" in simulator.show_faces(replace(ADA, track=9)).detail
    assert list_todays_check_ins(simulator) == [("Ada", "face")] and len(events) == 1


def test_next_member_replaces_greeting_and_stale_answer_is_ignored(simulator):
    first = simulator.show_faces(ADA)
    assert simulator.show_faces(GRACE).title == "Hello, Grace"
    simulator.state_machine.submit_answer(first.sequence_number, Choice.NOT_ME)
    assert list_todays_check_ins(simulator) == [("Ada", "face"), ("Grace", "face")]


def test_unknown_visitor_ends_greeting(simulator):
    greeting = simulator.show_faces(ADA)
    assert simulator.show_faces(IMPOSTOR, seconds=1.2).step is Step.WELCOME
    simulator.state_machine.submit_answer(greeting.sequence_number, Choice.NOT_ME)
    assert list_todays_check_ins(simulator) == [("Ada", "face")]


@pytest.mark.parametrize(
    "next_faces",
    [[GRACE], [replace(IMPOSTOR, left=60), SyntheticFace(8, left=170)]],
    ids=["already handled", "two faces"],
)
def test_visitors_without_greeting_end_previous_greeting(simulator, next_faces):
    simulator.show_faces(GRACE)
    assert simulator.show_faces(ADA).title == "Hello, Ada"
    assert simulator.show_faces(*next_faces, seconds=1.2).step is Step.WELCOME


@pytest.mark.parametrize(
    "faces",
    [[], [replace(GRACE, scale=0.6)], [replace(ADA, left=60), replace(IMPOSTOR, left=170)]],
    ids=["no face", "background face", "two faces"],
)
def test_greeting_persists_without_other_visitor(simulator, faces):
    simulator.show_faces(ADA)
    assert simulator.show_faces(*faces, seconds=3).title == "Hello, Ada"


def test_identification_timeout_restarts_for_each_visitor(simulator):
    simulator.show_faces(IMPOSTOR, seconds=1.4)
    assert "Look at the camera" in simulator.show_faces(SyntheticFace(8)).detail


@pytest.mark.parametrize(
    "faces",
    [
        [replace(ADA, scale=0.6)],
        [IMPOSTOR, replace(ADA, left=0, scale=0.6)],
        [replace(ADA, left=60), replace(GRACE, left=170)],
        [replace(ADA, left=0)],
        [replace(ADA, quality=replace(GOOD_QUALITY, yaw_degrees=38))],
        [IMPOSTOR],
    ],
    ids=["out of range", "background", "two faces", "off center", "turned away", "impostor"],
)
def test_nothing_is_written_without_identified_visitor(simulator, faces):
    before = Path(simulator.services.gallery.label).read_bytes()
    assert simulator.show_faces(*faces, seconds=3).step is Step.WELCOME
    assert Path(simulator.services.gallery.label).read_bytes() == before


@pytest.mark.parametrize(
    ("quality_score", "expected_check_ins"), [(0.3, [("Ada", "face")]), (0.9, [])], ids=["a print", "a child"]
)
def test_printed_face_is_not_counted_as_second_person(simulator, quality_score, expected_check_ins):
    simulator.show_faces(
        replace(ADA, top=20), replace(IMPOSTOR, top=130, quality=replace(GOOD_QUALITY, quality_score=quality_score))
    )
    assert list_todays_check_ins(simulator) == expected_check_ins


def test_moving_face_is_not_checked_in(simulator):
    for left in range(20, 220, 15):
        simulator.show_faces(replace(ADA, left=left), seconds=0.1)
    assert list_todays_check_ins(simulator) == []


def test_unstable_identity_is_not_checked_in(simulator):
    for face in (ADA, IMPOSTOR, IMPOSTOR, ADA, ADA, GRACE) * 4:
        simulator.show_faces(replace(face, track=5), seconds=0.1)
    assert list_todays_check_ins(simulator) == []


@pytest.mark.parametrize(("clear_seconds", "expect_greeting"), [(0.4, True), (0.2, False)])
def test_held_decision_neither_delays_nor_triggers_greeting(simulator, clear_seconds, expect_greeting):
    simulator.show_faces(ADA, seconds=clear_seconds)
    simulator.show_faces(create_ada_with_decision(simulator, Reason.HELD, 0.6))
    assert bool(list_todays_check_ins(simulator)) == expect_greeting


def test_not_me_undoes_check_in_and_suppresses_track(simulator, events):
    simulator.show_faces(replace(ADA, track=5))
    simulator.select_choice(Choice.NOT_ME)
    simulator.select_choice(Choice.DONE)
    simulator.show_faces(replace(ADA, track=5), seconds=6)
    simulator.show_faces(replace(GRACE, track=5), seconds=2)
    assert list_todays_check_ins(simulator) == [] and [event["event"] for event in events] == ["checked_in", "undone"]


def test_not_me_suggests_passcode_until_checked_in(simulator):
    simulator.show_faces(replace(ADA, track=5))
    simulator.select_choice(Choice.NOT_ME)
    simulator.select_choice(Choice.DONE)
    assert "use your code" in simulator.show_faces(ADA).detail
    simulator.check_in_by_passcode("Ada", face=ADA)
    simulator.select_choice(Choice.NO_THANKS)
    assert "next person" in simulator.show_faces(ADA).detail


def test_misidentified_person_is_not_handled_by_later_registration(simulator):
    look_alike = replace(ADA, track=5)
    simulator.show_faces(look_alike)
    simulator.select_choice(Choice.NOT_ME)
    simulator.select_choice(Choice.DONE)
    simulator.start_registration("Edith", consent=Choice.NO_FACE)
    simulator.select_choice(Choice.DONE)
    assert "next person" in simulator.show_faces(look_alike).detail
    assert "use your code" in simulator.show_faces(ADA).detail


def test_not_me_retains_earlier_check_in(simulator):
    simulator.show_faces(ADA)
    simulator.show_faces(seconds=8)
    simulator.show_faces(replace(ADA, track=9))
    simulator.select_choice(Choice.NOT_ME)
    assert list_todays_check_ins(simulator) == [("Ada", "face")]


def test_erased_member_in_stale_snapshot_is_not_greeted(simulator):
    erase_member(simulator.services, simulator.services.gallery.find("Ada").id)
    assert simulator.show_faces(ADA, seconds=2).step is Step.WELCOME


def test_renamed_person_without_passcode_is_greeted(simulator):
    edith = enroll_person(simulator.services.gallery, "Edit", person_seed=4)
    simulator.reload_snapshot()
    with simulator.services.begin_transaction() as transaction:
        transaction.rename(edith.id, "Edith")
    assert simulator.show_faces(SyntheticFace(4)).title == "Hello, Edith"
