"""The guided capture of a visitor's samples, and its review. It stores nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from eigenblock.core.enrollment.guided_capture import GuidedCapture, Prompt
from eigenblock.core.enrollment.selection import SampleCandidate
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.debounce import DebouncedValue
from eigenblock.core.kiosk.flows.liveness import apply_liveness_prompt
from eigenblock.core.kiosk.flows.prompts import CONFIRMATION_TIMEOUT_SECONDS, MOVE_BACK_TEXT, wait_for_choice
from eigenblock.core.kiosk.liveness import LivenessPrompt
from eigenblock.core.kiosk.screens import Answer, Choice, Flow, Screen, Severity, Step, TurnCue
from eigenblock.core.kiosk.settings import LivenessCheck
from eigenblock.core.kiosk.text import Text, get_error_text

CAPTURE_TIMEOUT_SECONDS = 30.0
NO_FACE_TIMEOUT_SECONDS = 6.0

CAPTURE_SCREEN = Screen(
    Step.CAPTURE,
    Prompt.NO_FACE,
    Text("This takes a few seconds."),
    (Choice.NO_FACE, Choice.CANCEL),
    CAPTURE_TIMEOUT_SECONDS + 5,  # so that the capture times out first, with an explanation
    shows_camera=True,
)
# It does not name the match: the visitor may be a look-alike, or may be holding up a photograph.
ALREADY_REGISTERED_SCREEN = Screen(
    Step.INTERRUPTED,
    Text("This face is already registered"),
    Text("Nothing was changed. If you have never registered, ask the operator, or go on without a face."),
    (Choice.CANCEL, Choice.NO_FACE),
    CONFIRMATION_TIMEOUT_SECONDS,
    severity=Severity.WARNING,
)


class _CaptureError(Exception):
    """The capture was aborted. The message is the title shown to the visitor."""


def capture_and_review(
    context: FlowContext,
    name: str,
    is_duplicate: Callable[[Sequence[SampleCandidate]], bool] = lambda candidates: False,
    is_proof: bool = False,
) -> Flow[list[SampleCandidate]]:
    """Return the candidates that the visitor has accepted, or an empty list if they go on without a face.

    If `is_proof`, the face is the only proof of identity: it cannot be declined, and needs a head turn in any case.
    """
    while True:
        try:
            candidates = yield from _capture_candidates(context, is_proof)
        except _CaptureError as error:
            candidates, screen = [], _build_retry_screen(get_error_text(error))
        else:
            if not candidates:
                return []
            screen = ALREADY_REGISTERED_SCREEN if is_duplicate(candidates) else _build_review_screen(name, candidates)
        choice = yield from wait_for_choice(_restrict_choices(screen, is_proof))
        if choice is Choice.NO_FACE:
            return []
        if choice is Choice.SAVE:
            return candidates


def _capture_candidates(context: FlowContext, is_proof: bool) -> Flow[list[SampleCandidate]]:
    """Return the captured candidates, or an empty list if the visitor declines. Raise `_CaptureError` on failure."""
    presence, clock = context.presence, context.services.clock

    def needs_extra_turn() -> bool:
        is_check_off = context.settings.liveness is LivenessCheck.OFF
        return is_proof and is_check_off and not (presence.face and presence.face.live)

    capture = GuidedCapture(context.method, with_turns=True)
    prompt, start_time = DebouncedValue[str](clock, Prompt.NO_FACE), clock.monotonic()
    while not capture.is_complete:
        screen = replace(CAPTURE_SCREEN, title=prompt.value, progress=capture.progress)
        if presence.face and not presence.liveness.is_satisfied:
            if (liveness_prompt := presence.liveness.request_prompt()) is None:
                raise _CaptureError(Text("The turns did not match"))
            screen = apply_liveness_prompt(screen, liveness_prompt)
        elif presence.face and needs_extra_turn():
            liveness_prompt = LivenessPrompt(TurnCue.SIDE_TO_SIDE, presence.face.liveness_progress)
            screen = apply_liveness_prompt(screen, liveness_prompt)
        if prompt.value == MOVE_BACK_TEXT:
            screen = replace(screen, title=MOVE_BACK_TEXT, cue=None)
        flow_input = yield _restrict_choices(screen, is_proof)
        if isinstance(flow_input, Answer):
            return []
        is_live = presence.liveness.is_satisfied and not needs_extra_turn()
        if flow_input:  # otherwise the faces are removed, so that no print and nobody in the queue is captured
            capture.process_result(flow_input if presence.face and is_live else replace(flow_input, faces=()))
        face_prompt = MOVE_BACK_TEXT if presence.is_face_truncated else capture.prompt
        prompt.request_value(face_prompt if presence.face else presence.hint)
        elapsed_seconds = clock.monotonic() - start_time
        if capture.identity_changed:
            raise _CaptureError(Text("The face changed halfway"))
        if min(elapsed_seconds, presence.seconds_since_visitor) > NO_FACE_TIMEOUT_SECONDS:
            raise _CaptureError(Text("The camera lost sight of you"))
        if elapsed_seconds > CAPTURE_TIMEOUT_SECONDS:
            title = Text("The pictures were not clear enough") if is_live else Text("No head turn was seen")
            raise _CaptureError(title)
    return capture.candidates


def _restrict_choices(screen: Screen, is_proof: bool) -> Screen:
    return replace(screen, choices=tuple(each for each in screen.choices if not (is_proof and each is Choice.NO_FACE)))


def _build_retry_screen(title: str) -> Screen:
    return Screen(
        Step.INTERRUPTED,
        title,
        Text("Nothing was kept. Be alone in the picture, and keep your head level."),
        (Choice.RETRY, Choice.NO_FACE, Choice.CANCEL),
        CONFIRMATION_TIMEOUT_SECONDS,
        severity=Severity.WARNING,
        waits_for_visitor=True,
    )


def _build_review_screen(name: str, candidates: Sequence[SampleCandidate]) -> Screen:
    crop = max(candidates, key=lambda candidate: candidate.quality_score).crop
    title, choices = Text("Is this you?"), (Choice.SAVE, Choice.RETRY, Choice.CANCEL)
    return Screen(Step.REVIEW, title, name, choices, CONFIRMATION_TIMEOUT_SECONDS, crop=crop, waits_for_visitor=True)
