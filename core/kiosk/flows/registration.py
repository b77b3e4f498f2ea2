"""The registration flow. Its data stays in memory until the last step, so cancelling it stores nothing."""

from collections.abc import Sequence
from functools import partial

from eigenblock.core.enrollment.selection import SampleCandidate, stack_descriptors
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.capture import capture_and_review
from eigenblock.core.kiosk.flows.claim import run_code_claim_flow
from eigenblock.core.kiosk.flows.passcode_check_in import check_in_member
from eigenblock.core.kiosk.flows.prompts import (
    prompt_for_consent,
    prompt_for_member_passcode,
    prompt_for_name,
    prompt_for_passcode,
    show_message,
    show_registered_message,
    submit_new_passcode,
    wait_for_choice,
)
from eigenblock.core.kiosk.members import Consent, find_people_by_folded_name, fold_name, register_member
from eigenblock.core.kiosk.membership.registrations import request_registration
from eigenblock.core.kiosk.screens import Choice, Flow, Screen, Step
from eigenblock.core.kiosk.settings import LivenessCheck, RegistrationMode
from eigenblock.core.kiosk.text import Text
from eigenblock.core.matching.decision import Reason


def run_registration_flow(context: FlowContext) -> Flow[None]:
    consent, uses_face = yield from prompt_for_consent(context.services, Choice.NO_FACE, Choice.USE_CLAIM_CODE)
    name = yield from prompt_for_name(Text("The station will greet you by it."))
    if not (yield from _offer_existing_record(context, name)):
        yield from _register_visitor(context, consent, name, uses_face)


def _offer_existing_record(context: FlowContext, name: str) -> Flow[bool]:
    """Return whether the visitor has taken an existing record of `name`, which needs its passcode or one-time code."""
    with context.services.gallery.read() as repositories:
        person_ids = find_people_by_folded_name(repositories, name)
        claimed_count = len(repositories.members.get_passcode_hashes(person_ids))
    if not person_ids:
        return False
    # It shows only what the visitor has typed: no picture, member ID or stored spelling.
    detail = Text("There is already a record for {name}.", name=name)
    screen = Screen(Step.RECORD, Text("Is this your record?"), detail, (Choice.MY_RECORD, Choice.NEW, Choice.CANCEL))
    while (yield from wait_for_choice(screen)) is Choice.MY_RECORD:
        if not claimed_count:
            yield from run_code_claim_flow(context)
            return True
        extra_choices = [Choice.USE_CLAIM_CODE] if claimed_count < len(person_ids) else []
        if person := (yield from prompt_for_passcode(context.failover, name, *extra_choices)):
            yield from check_in_member(context, person)
            return True
    return False


def _register_visitor(context: FlowContext, consent: Consent, name: str, uses_face: bool) -> Flow[None]:
    passcode = yield from prompt_for_member_passcode()
    is_duplicate = partial(_is_already_enrolled, context, name)
    candidates = (yield from capture_and_review(context, name, is_duplicate)) if uses_face else []
    crops = [candidate.crop for candidate in candidates]
    if context.settings.registration is RegistrationMode.APPROVAL:
        yield from submit_new_passcode(
            passcode, partial(request_registration, context.services, consent, name, crops=crops)
        )
        detail = Text("The operator must approve your registration. Then this visit counts, and you can check in.")
        yield from show_message(Text("Thank you"), detail)
        return
    live = bool(crops) and context.settings.liveness is not LivenessCheck.OFF
    result = yield from submit_new_passcode(
        passcode, partial(register_member, context.services, consent, name, crops=crops, live=live)
    )
    context.presence.mark_handled(result.person.id)
    yield from show_registered_message(name, has_face=bool(crops))


def _is_already_enrolled(context: FlowContext, name: str, candidates: Sequence[SampleCandidate]) -> bool:
    decision = context.method.identify(stack_descriptors(candidates).mean(axis=0), context.get_snapshot())
    # A merely plausible match counts only under the same name. Otherwise many new members would be rejected.
    has_same_name = decision.nearest is not None and fold_name(decision.nearest.name) == fold_name(name)
    return decision.reason in (Reason.MATCH, Reason.AMBIGUOUS) or (decision.is_plausible and has_same_name)
