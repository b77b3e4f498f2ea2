"""The check-in by name and passcode, which offers to store a face sample from the visit."""

from collections.abc import Callable
from dataclasses import replace

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest, CheckInResult
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.greeting import REVERSAL_CHOICES, build_greeting_screen, reverse_direction
from eigenblock.core.kiosk.flows.liveness import capture_live_face
from eigenblock.core.kiosk.flows.prompts import (
    CONFIRMATION_TIMEOUT_SECONDS,
    prompt_for_consent,
    prompt_for_credentials,
    show_message,
    wait_for_choice,
)
from eigenblock.core.kiosk.members import Consent, record_consent
from eigenblock.core.kiosk.sample_approval import submit_sample
from eigenblock.core.kiosk.screens import Choice, Flow, Screen, Step
from eigenblock.core.kiosk.text import Text, join_texts


def run_passcode_check_in_flow(context: FlowContext) -> Flow[None]:
    extra_choices = [Choice.USE_CLAIM_CODE] if _can_store_faces(context) else []
    detail = Text("As you typed it when you registered.")
    person = yield from prompt_for_credentials(context.failover, detail, *extra_choices)
    yield from check_in_member(context, person)


def check_in_member(context: FlowContext, person: Person) -> Flow[None]:
    """`person` has just been authenticated by their passcode."""
    presence, failover = context.presence, context.failover
    crop = presence.crop_best_face()
    needs_liveness = presence.face is not None and not presence.liveness.is_satisfied
    request = CheckInRequest(person.id, CheckInMethod.PASSCODE, context.settings.cooldown_minutes)
    result = failover.record_check_in(request)
    presence.mark_handled(person.id)
    # One offer per cooldown. Otherwise an impostor with the passcode could retry until a sample is auto-approved.
    if not (crop or needs_liveness) or result.is_within_cooldown or not _can_store_faces(context):
        yield from _show_greeting(context, result, lambda result: build_greeting_screen(result, Choice.DONE))
    elif crop and person.samples:
        yield from _offer_sample(context, result, crop)
    else:
        result, choice = yield from _show_greeting(
            context, result, lambda result: build_greeting_screen(result, Choice.DONE, Choice.ADD_FACE)
        )
        if choice is Choice.ADD_FACE:
            consent = None if person.samples else (yield from prompt_for_consent(context.services))[0]
            if crop := crop or (yield from capture_live_face(context)):
                yield from _offer_sample(context, result, crop, consent)


def _can_store_faces(context: FlowContext) -> bool:
    return not (context.failover.is_offline or context.is_rebuilding_descriptors)


def _show_greeting(
    context: FlowContext, result: CheckInResult, build_screen: Callable[[CheckInResult], Screen]
) -> Flow[tuple[CheckInResult, Choice]]:
    """Return the result after any reversals of its direction, and the first other choice."""
    while (choice := (yield from wait_for_choice(build_screen(result)))) in REVERSAL_CHOICES:
        result = reverse_direction(context, result)
    return result, choice


def _offer_sample(
    context: FlowContext, result: CheckInResult, crop: FaceCrop, consent: Consent | None = None
) -> Flow[None]:
    def build_screen(result: CheckInResult) -> Screen:
        greeting = build_greeting_screen(result, Choice.KEEP, Choice.NO_THANKS)
        detail = join_texts(greeting.detail, Text("May the station keep this picture, to recognise you next time?"))
        return replace(
            greeting, step=Step.OFFER, detail=detail, timeout_seconds=CONFIRMATION_TIMEOUT_SECONDS, crop=crop
        )

    result, choice = yield from _show_greeting(context, result, build_screen)
    if choice is not Choice.KEEP:
        return
    if consent:
        record_consent(context.services, result.person.id, consent)
    is_added = submit_sample(context.services, result.person.id, crop, context.method, context.get_snapshot())
    detail = Text("The picture is kept.") if is_added else Text("The operator will look at it first.")
    yield from show_message(Text("Thank you"), detail)
