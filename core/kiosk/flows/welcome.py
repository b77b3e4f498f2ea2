"""The welcome screen, and the check-in by face that starts from it."""

import math
from dataclasses import replace
from functools import partial

from eigenblock.core.enrollment.guided_capture import Prompt
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest, CheckInResult
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.claim import run_face_claim_flow
from eigenblock.core.kiosk.flows.debounce import DEBOUNCE_SECONDS, DebouncedValue
from eigenblock.core.kiosk.flows.greeting import REVERSAL_CHOICES, build_greeting_screen, reverse_direction
from eigenblock.core.kiosk.flows.liveness import apply_liveness_prompt
from eigenblock.core.kiosk.flows.prompts import CONFIRMATION_TIMEOUT_SECONDS, MOVE_BACK_TEXT, show_message
from eigenblock.core.kiosk.liveness import LivenessPrompt
from eigenblock.core.kiosk.membership.claims import is_unclaimed
from eigenblock.core.kiosk.presence import PresenceTracker
from eigenblock.core.kiosk.screens import Answer, Choice, Flow, Screen, Severity, Step
from eigenblock.core.kiosk.settings import DEFAULT_TITLE, RegistrationMode
from eigenblock.core.kiosk.text import Text, join_texts

IDENTIFICATION_TIMEOUT_SECONDS = 1.5  # after which the visitor is shown the alternatives
OTHER_VISITOR_TIMEOUT_SECONDS = 0.8  # after which another visitor ends a greeting
WELCOME_CHOICES = (Choice.REGISTER, Choice.USE_PASSCODE, Choice.FORGET_ME, Choice.OPERATOR)
CLOSED_CHOICES = (Choice.USE_PASSCODE, Choice.USE_CLAIM_CODE, Choice.FORGET_ME, Choice.OPERATOR)
OFFLINE_CHOICES = (Choice.USE_PASSCODE, Choice.OPERATOR)
REBUILD_CHOICES = (Choice.USE_PASSCODE, Choice.FORGET_ME, Choice.OPERATOR)


def run_welcome_flow(context: FlowContext) -> Flow[Choice | None]:
    """Return the visitor's choice, or check in and greet an identified, live visitor and return None."""
    presence = context.presence
    welcome_screen = DebouncedValue(context.services.clock, _build_welcome_screen(context))
    identified_track = None  # retained, because the turn itself interrupts the identification
    while True:
        screen = replace(welcome_screen.value, choices=_get_choices(context))
        if (rebuild_progress := context.get_status().rebuild_progress) is not None:
            presence.restart_unhandled_timer()  # so that the end of the rebuild does not show "Not recognised"
            screen = _build_rebuild_screen(context, screen, rebuild_progress)
        if presence.get_identified_id():
            identified_track = presence.track
        if identified_track is not None and identified_track == presence.track and _needs_liveness(presence):
            presence.restart_unhandled_timer()
            screen = _build_liveness_screen(screen, presence.liveness.request_prompt())
        flow_input = yield screen
        if isinstance(flow_input, Answer):
            return flow_input.choice
        if result := _check_in_visitor(context):
            yield from _show_greeting(context, result)
            return None
        welcome_screen.request_value(_build_welcome_screen(context))


def _needs_liveness(presence: PresenceTracker) -> bool:
    is_present = presence.seconds_since_visitor < DEBOUNCE_SECONDS
    return is_present and not (presence.is_visitor_handled or presence.liveness.is_satisfied)


def _build_liveness_screen(screen: Screen, prompt: LivenessPrompt | None) -> Screen:
    """It does not name the match, since the visitor may be holding up a photograph."""
    screen = replace(screen, severity=Severity.INFO)
    if prompt is None:
        return replace(screen, detail=Text("The turns did not match. Please use your code."))
    return apply_liveness_prompt(replace(screen, detail=Text("Or use your code.")), prompt)


def _build_rebuild_screen(context: FlowContext, screen: Screen, rebuild_progress: float) -> Screen:
    """It omits the hints about the face, since following them would not check anyone in."""
    percent = 5 * int(20 * rebuild_progress)  # coarse, because a screen reader announces each change
    detail = Text("Face recognition is being updated ({percent}%). Please use your code.", percent=percent)
    return replace(screen, title=_get_title(context), detail=detail, severity=Severity.INFO, rebuild_percent=percent)


def _get_title(context: FlowContext) -> str:
    return Text("Welcome") if context.settings.title == DEFAULT_TITLE else context.settings.title


def _get_choices(context: FlowContext) -> tuple[Choice, ...]:
    if context.failover.is_offline:
        return OFFLINE_CHOICES
    if context.is_rebuilding_descriptors:
        return REBUILD_CHOICES
    return CLOSED_CHOICES if context.settings.registration is RegistrationMode.CLOSED else WELCOME_CHOICES


def _get_alternatives(context: FlowContext) -> Text:
    can_register = Choice.REGISTER in _get_choices(context)
    return Text("Register, or use your code.") if can_register else Text("Please use your code.")


def _build_welcome_screen(context: FlowContext) -> Screen:
    presence, settings = context.presence, context.settings
    screen = Screen(Step.WELCOME, _get_title(context), timeout_seconds=math.inf, shows_camera=True)
    if presence.is_camera_lost:
        return replace(screen, detail=Text("The camera is not working. Please use your code."))
    if presence.face is None and presence.hint is not Prompt.NO_FACE:
        return replace(screen, detail=presence.hint)
    if presence.is_face_truncated and not presence.is_visitor_handled:
        detail = Text("The camera cannot see your whole face. You can also use your code.")
        return replace(screen, title=MOVE_BACK_TEXT, detail=detail, severity=Severity.WARNING)
    if presence.is_visitor_misidentified or presence.unhandled_seconds > IDENTIFICATION_TIMEOUT_SECONDS:
        return replace(
            screen, title=Text("Not recognised"), detail=_get_alternatives(context), severity=Severity.WARNING
        )
    if presence.is_visitor_handled:
        return replace(screen, detail=Text("Ready for the next person."))
    if settings.in_and_out:
        return replace(screen, detail=Text("Look at the camera to check in or out."))
    return replace(screen, detail=Text("Look at the camera to check in."))


def _check_in_visitor(context: FlowContext) -> CheckInResult | None:
    person_id, liveness = context.presence.get_identified_id(), context.presence.liveness
    if person_id is None or not liveness.is_satisfied:
        return None
    request = CheckInRequest(person_id, CheckInMethod.FACE, context.settings.cooldown_minutes, liveness.is_passed)
    try:
        result = context.failover.record_check_in(request)
    except NotFoundError:  # erased at another station, and the snapshot is stale
        result = None
    context.presence.mark_handled(person_id)
    return result


def _show_greeting(context: FlowContext, result: CheckInResult) -> Flow[None]:
    """Show the greeting until it is answered or another visitor arrives, who must not read or undo it."""
    clock = context.services.clock
    last_owned_time, screen = clock.monotonic(), _build_face_greeting(context, result)
    while True:
        flow_input = yield screen
        if not isinstance(flow_input, Answer):
            new_result = _check_in_visitor(context)
        elif flow_input.choice in REVERSAL_CHOICES:
            new_result = reverse_direction(context, result)
        else:
            break
        if new_result:
            result, screen = new_result, _build_face_greeting(context, new_result)
        if not context.presence.has_other_visitor(result.person.id):
            last_owned_time = clock.monotonic()
        elif clock.monotonic() - last_owned_time > OTHER_VISITOR_TIMEOUT_SECONDS:
            return
    if flow_input.choice is Choice.CLAIM:
        yield from run_face_claim_flow(context, result.person)
    elif flow_input.choice is Choice.NOT_ME:
        context.presence.mark_handled(result.person.id, is_misidentified=True)
        if result.check_in:  # an earlier check-in may be genuine, and is retained
            context.failover.undo_check_in(result.check_in)
        detail = join_texts(Text("Nothing is recorded for this visit."), _get_alternatives(context))
        yield from show_message(Text("Sorry about that"), detail, Severity.INFO)


def _build_face_greeting(context: FlowContext, result: CheckInResult) -> Screen:
    failover = context.failover
    if failover.run_operation(partial(is_unclaimed, person_id=result.person.id)) and not failover.is_offline:
        screen = build_greeting_screen(result, Choice.CLAIM, Choice.DONE, Choice.NOT_ME)
        return replace(screen, shows_camera=True, timeout_seconds=CONFIRMATION_TIMEOUT_SECONDS)
    return replace(build_greeting_screen(result, Choice.DONE, Choice.NOT_ME), shows_camera=True)
