"""The registration flow."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.gallery import make_crop
from support.kiosk import GOOD_QUALITY, PASSCODE, SyntheticFace, VisitorSimulator, dump_all_tables, register_test_member

from eigenblock.core.enrollment.guided_capture import Prompt
from eigenblock.core.faces.quality import QualityIssue
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.screens import Choice, Step


def compute_sample_similarities(identity, visitor):
    """Return the similarity of `identity` to each stored sample."""
    crop, embedder = make_crop(identity), visitor.method.embedder
    return embedder.compute_similarity(
        embedder.compute_descriptor(crop.image, crop.landmarks), visitor.snapshot.descriptors
    )


def test_registration_stores_member_and_check_in(visitor, sqlite_services, events):
    assert "365 days" in visitor.select_choice(Choice.REGISTER).detail
    visitor.select_choice(Choice.CANCEL)
    assert visitor.complete_registration(" Zoe\u0308 ", identity=1).title == "Welcome, Zoë"
    assert authenticate_member(sqlite_services, "Zoë", PASSCODE).samples > 1
    assert [(event["event"], event["name"]) for event in events] == [("enrolled", "Zoë"), ("checked_in", "Zoë")]
    visitor.show_faces(SyntheticFace(1), seconds=9, until=Step.WELCOME)
    assert visitor.show_faces(SyntheticFace(1), seconds=2).step is Step.WELCOME, (
        "not greeted again while still standing there"
    )


def test_registration_without_face(visitor, sqlite_services):
    visitor.show_faces(SyntheticFace(1))
    assert "name and code" in visitor.start_registration(consent=Choice.NO_FACE).detail
    visitor.select_choice(Choice.DONE)
    visitor.start_registration("Grace")
    visitor.show_faces(SyntheticFace(2))
    visitor.select_choice(Choice.NO_FACE)
    assert [(person.name, person.samples) for person in sqlite_services.gallery.people()] == [("Ada", 0), ("Grace", 0)]


def test_invalid_input_repeats_prompt(visitor, sqlite_services):
    register_test_member(sqlite_services, "Ada")
    visitor.select_choice(Choice.REGISTER)
    visitor.select_choice(Choice.NO_FACE)
    assert "type a name" in visitor.enter_text("   ").error_message
    visitor.enter_text("Ada")
    visitor.select_choice(Choice.NEW)
    assert "easy to guess" in visitor.enter_text("1234").error_message
    assert "differ" in visitor.enter_text("1357", "1358").error_message
    assert "another code" in visitor.enter_text(PASSCODE, PASSCODE).error_message
    assert visitor.enter_text("1357", "1357").title == "Welcome, Ada"


@pytest.mark.parametrize("final_action", ["cancel", "timeout"])
@pytest.mark.parametrize("step_count", range(1, 8))
def test_aborting_at_any_step_stores_nothing(visitor, sqlite_services, events, step_count, final_action):
    before = dump_all_tables(sqlite_services.gallery)
    for step in [
        lambda: visitor.select_choice(Choice.REGISTER),
        lambda: visitor.select_choice(Choice.AGREE),
        *(lambda text=text: visitor.enter_text(text) for text in ("Ada", PASSCODE, PASSCODE)),
        lambda: visitor.show_faces(SyntheticFace(1), seconds=2),
        lambda: visitor.show_faces(SyntheticFace(1), seconds=10, until=Step.REVIEW),
    ][:step_count]:
        assert step().step is not Step.WELCOME
    screen = visitor.select_choice(Choice.CANCEL) if final_action == "cancel" else visitor.advance_time(91)
    assert (screen.step, dump_all_tables(sqlite_services.gallery), events) == (Step.WELCOME, before, [])


def test_activity_resets_idle_timeout(visitor):
    visitor.start_registration(passcode="1234")
    for _ in range(3):
        assert visitor.advance_time(25).step is Step.PASSCODE
        visitor.state_machine.reset_idle_timer()
    assert visitor.advance_time(31).step is Step.WELCOME


def test_no_face_timeout_prevents_capturing_next_visitor(visitor, sqlite_services):
    visitor.start_registration()
    assert "lost sight" in visitor.show_faces(seconds=7).title
    assert visitor.show_faces(SyntheticFace(2), seconds=16).step is Step.WELCOME
    assert sqlite_services.gallery.people() == []


@pytest.mark.parametrize("track", [2, 3], ids=["same track", "new track"])
def test_identity_change_during_capture_is_never_stored(visitor, track):
    visitor.start_registration()
    assert 0 < visitor.show_faces(SyntheticFace(1, track=2), seconds=0.8).progress < 1
    assert "changed" in visitor.show_faces(SyntheticFace(2, track=track), seconds=10, until=Step.INTERRUPTED).title
    visitor.select_choice(Choice.RETRY)
    visitor.show_faces(SyntheticFace(1), seconds=2)
    visitor.show_faces(SyntheticFace(2, track=track), seconds=0.7)
    visitor.show_faces(SyntheticFace(1), seconds=10, until=Step.REVIEW)
    visitor.select_choice(Choice.SAVE)
    visitor.reload_snapshot()
    assert compute_sample_similarities(1, visitor).min() > 0.6


@pytest.mark.parametrize(
    ("faces", "prompt"),
    [
        ([], Prompt.NO_FACE),
        ([SyntheticFace(1, left=60), SyntheticFace(2, left=170)], Prompt.ONE_PERSON),
        ([SyntheticFace(1), SyntheticFace(2, left=160, scale=0.5)], Prompt.ONE_PERSON),
        ([SyntheticFace(1, scale=0.6)], Prompt.CLOSER),
        ([SyntheticFace(1, quality=replace(GOOD_QUALITY, contrast=0.001))], Prompt.MORE_LIGHT),
        ([SyntheticFace(1, quality=replace(GOOD_QUALITY, issue=QualityIssue.BLURRED))], Prompt.HOLD_STILL),
    ],
)
def test_unusable_frames_show_prompt_without_progress(visitor, faces, prompt):
    visitor.start_registration()
    screen = visitor.show_faces(*faces, seconds=2)
    assert (screen.title, screen.progress) == (prompt, 0)


def test_background_face_does_not_block_capture(visitor):
    visitor.start_registration()
    visitor.show_faces(SyntheticFace(1), SyntheticFace(2, left=0, scale=0.5), seconds=10, until=Step.REVIEW)
    visitor.select_choice(Choice.SAVE)
    visitor.reload_snapshot()
    assert compute_sample_similarities(1, visitor).min() > 0.6


@pytest.mark.parametrize("name", ["Ada", "Grace"])
def test_enrolled_face_cannot_modify_or_duplicate_its_record(sqlite_services, name):
    register_test_member(sqlite_services, "Ada", identity=1)
    visitor = VisitorSimulator(sqlite_services)
    before = dump_all_tables(sqlite_services.gallery)
    visitor.start_registration(name, "1357")
    screen = visitor.show_faces(SyntheticFace(1), seconds=10, until=Step.INTERRUPTED)
    assert "already registered" in screen.title and "Ada" not in screen.title + screen.detail
    visitor.state_machine.submit_answer(screen.sequence_number, Choice.SAVE)
    assert dump_all_tables(sqlite_services.gallery) == before


@pytest.mark.parametrize(("name", "step"), [("ada", Step.INTERRUPTED), ("Grace", Step.REVIEW)])
def test_plausible_match_is_rejected_only_under_same_name(sqlite_services, name, step):
    genuine, impostor = make_crop(1), make_crop(8)
    with sqlite_services.begin_transaction() as transaction:
        transaction.add_person(
            "Ada", [replace(genuine, image=(0.42 * genuine.image + 0.58 * impostor.image).astype("uint8"))]
        )
    visitor = VisitorSimulator(sqlite_services)
    visitor.start_registration(name)
    assert visitor.show_faces(SyntheticFace(1), seconds=8).step is step


def test_crash_during_registration_stores_nothing(sqlite_services):
    crash_script = (
        "import os, sys\n"
        "from support.kiosk import register_test_member\n"
        "from eigenblock.core.gallery.transaction import Transaction\n"
        "from eigenblock.core.gallery.store import Gallery\n"
        "from eigenblock.core.kiosk.services import KioskServices\n"
        "Transaction.add_check_in = lambda *_: os._exit(9)\n"
        "register_test_member(KioskServices(Gallery(sys.argv[1])), 'Ada', identity=1)"
    )
    before = dump_all_tables(sqlite_services.gallery)
    command = [sys.executable, "-c", crash_script, sqlite_services.gallery.label]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode == 9
    assert dump_all_tables(sqlite_services.gallery) | {"guesses": set()} == before
