"""Positioning help and the countdown."""

from dataclasses import replace

from support.kiosk import ADA, GRACE, IMPOSTOR

from eigenblock.core.kiosk.screens import Step
from eigenblock.core.kiosk.state_machine import MAX_IN_VIEW_SECONDS


def open_review(visitor):
    visitor.start_registration()
    assert visitor.show_faces(ADA, seconds=10, until=Step.REVIEW).step is Step.REVIEW


def test_truncated_face_gets_positioning_help(simulator):
    low_face = replace(IMPOSTOR, top=144, scale=1.4)
    assert simulator.show_faces(low_face, seconds=3).title == "Move back a little"
    assert simulator.show_faces(IMPOSTOR, seconds=3).title == "Not recognised"
    simulator.start_registration("Edith")
    assert simulator.show_faces(low_face).title == "Move back a little"


def test_review_waits_only_for_its_own_visitor(visitor):
    open_review(visitor)
    screen = visitor.show_faces(ADA, seconds=20)
    assert (screen.step, screen.countdown_seconds) == (Step.REVIEW, None)
    assert visitor.show_faces(GRACE, seconds=8).countdown_seconds == 7
    assert visitor.screen.sequence_number == screen.sequence_number
    assert visitor.show_faces(ADA).countdown_seconds is None
    assert visitor.show_faces(seconds=17).step is Step.WELCOME


def test_waiting_is_limited(visitor):
    open_review(visitor)
    visitor.services.clock.advance(MAX_IN_VIEW_SECONDS - 1)
    assert visitor.show_faces(ADA, seconds=2).step is Step.REVIEW
    assert visitor.show_faces(ADA, seconds=16).step is Step.WELCOME
