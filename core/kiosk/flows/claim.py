"""The flows in which a member claims an imported record, by their face or by a one-time code."""

from dataclasses import replace
from functools import partial

from eigenblock.core.gallery.records import Direction, Person
from eigenblock.core.kiosk.attendance.direction import suggest_direction
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.capture import capture_and_review
from eigenblock.core.kiosk.flows.prompts import (
    INPUT_CHOICES,
    prompt_for_consent,
    prompt_for_member_passcode,
    prompt_until_valid,
    show_message,
    show_registered_message,
    submit_new_passcode,
    wait_for_answer,
)
from eigenblock.core.kiosk.membership.claims import CLAIM_CODE_DIGITS, Claim, claim_record, find_by_claim_code
from eigenblock.core.kiosk.screens import Choice, Flow, InputType, Screen, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, LivenessCheck
from eigenblock.core.kiosk.text import Text

CLAIM_CODE_SCREEN = Screen(
    Step.CLAIM_CODE,
    Text("Your one-time code"),
    Text("It has {count} digits. No code? Ask the operator.", count=CLAIM_CODE_DIGITS),
    INPUT_CHOICES,
    input_type=InputType.DIGITS,
)


def run_code_claim_flow(context: FlowContext) -> Flow[None]:
    match = yield from prompt_until_valid(
        CLAIM_CODE_SCREEN, lambda code: (find_by_claim_code(context.services, code), code)
    )
    assert match  # the screen has no `Choice.BACK`
    person, claim_code = match
    choices = (Choice.MY_RECORD, Choice.CANCEL)
    yield from wait_for_answer(Screen(Step.RECORD, Text("Is this your record?"), person.name, choices))
    has_face = yield from _complete_claim(context, person, claim_code)
    live = has_face and context.settings.liveness is not LivenessCheck.OFF
    request = CheckInRequest(person.id, CheckInMethod.ENROLLMENT, context.settings.cooldown_minutes, live)
    if not context.settings.in_and_out:
        context.failover.record_check_in(request)
    elif not context.failover.run_operation(partial(_has_open_visit, context.settings, person)):  # never a check-out
        context.failover.record_check_in(replace(request, direction=Direction.IN))
    yield from show_registered_message(person.name, has_face)


def run_face_claim_flow(context: FlowContext, person: Person) -> Flow[None]:
    """`person` has just been greeted, so this logs no entry."""
    yield from _complete_claim(context, person, claim_code=None)
    title = Text("Welcome, {name}", name=person.name)
    yield from show_message(title, Text("You are registered. Next time, just look at the camera."))


def _has_open_visit(settings: KioskSettings, person: Person, services: KioskServices) -> bool:
    with services.gallery.read() as repositories:
        suggestion = suggest_direction(repositories, settings, person.id, services.clock.now().timestamp())
    return suggestion.direction is (Direction.IN if suggestion.is_repeat else Direction.OUT)


def _complete_claim(context: FlowContext, person: Person, claim_code: str | None) -> Flow[bool]:
    """Return whether samples were stored. `ClaimError` propagates, and the state machine shows it."""
    consent, uses_face = yield from prompt_for_consent(context.services, *([Choice.NO_FACE] if claim_code else []))
    passcode = yield from prompt_for_member_passcode()
    candidates = (yield from capture_and_review(context, person.name, is_proof=not claim_code)) if uses_face else []
    crops = [candidate.crop for candidate in candidates]

    def store_claim(passcode: str) -> None:
        claim = Claim(person, consent, passcode, crops, claim_code)
        claim_record(context.services, claim, context.method, context.get_snapshot())

    yield from submit_new_passcode(passcode, store_claim)
    context.presence.mark_handled(person.id)
    return bool(crops)
