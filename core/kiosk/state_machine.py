"""The kiosk's state machine. Its inputs are frame results, answers and ticks, and its output is the current screen."""

import math
from dataclasses import replace

from eigenblock.core.errors import EigenblockError
from eigenblock.core.gallery.timeouts import limit_database_wait
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.claim import run_code_claim_flow
from eigenblock.core.kiosk.flows.erasure import run_erasure_flow
from eigenblock.core.kiosk.flows.operator import run_first_pin_flow, run_operator_flow
from eigenblock.core.kiosk.flows.passcode_check_in import run_passcode_check_in_flow
from eigenblock.core.kiosk.flows.prompts import show_message, wait_for_answer
from eigenblock.core.kiosk.flows.registration import run_registration_flow
from eigenblock.core.kiosk.flows.welcome import run_welcome_flow
from eigenblock.core.kiosk.presence import PresenceTracker, remove_printed_faces
from eigenblock.core.kiosk.screens import Answer, Choice, Flow, FlowInput, Screen, Severity, Step
from eigenblock.core.kiosk.synchronizer import StationSynchronizer
from eigenblock.core.kiosk.text import Text, get_error_text, join_texts
from eigenblock.core.results import FrameResult

VISITOR_TIMEOUT_SECONDS = 1.5  # the longest wait for the gallery; a check-in is then queued
COUNTDOWN_SECONDS = 10  # shown before the timeout of a prompt
MAX_IN_VIEW_SECONDS = 300.0  # the limit of `Screen.waits_for_visitor`, which a poster would satisfy forever
IN_VIEW_TIMEOUT_SECONDS = 1.0
FLOW_BY_CHOICE = {
    Choice.REGISTER: run_registration_flow,
    Choice.USE_PASSCODE: run_passcode_check_in_flow,
    Choice.FORGET_ME: run_erasure_flow,
    Choice.OPERATOR: run_operator_flow,
}


class KioskStateMachine:
    """Not thread-safe. Call `process_tick` a few times per second, and read `screen` after any call.

    A call may wait for the gallery, so it must not run on the thread that processes frames.
    """

    def __init__(self, synchronizer: StationSynchronizer) -> None:
        """`synchronizer` has synchronized at least once, or has reported the progress of a rebuild."""
        services = self._services = synchronizer.services
        self.context = FlowContext(
            services,
            synchronizer.failover,
            synchronizer.method,
            lambda: synchronizer.status,
            PresenceTracker(services.clock),
        )
        self.screen = Screen(Step.OUT_OF_SERVICE, Text("Starting"))
        self._synchronizer = synchronizer
        self.logo: bytes | None = None  # a PNG file
        self._has_pin = False
        self._error_message = ""  # the reason why the station is out of service
        self._last_activity_time = self._prompt_time = -math.inf
        self._prompt_track: int | None = None  # of the visitor for whom the prompt started
        self._apply_status()
        self._restart_main_flow()

    @property
    def is_offline(self) -> bool:
        """Whether the station is in service, and queues its check-ins."""
        return self.context.failover.is_offline and not self._error_message

    def process_result(self, result: FrameResult) -> None:
        result = remove_printed_faces(result)
        self.context.presence.process_result(result)
        if self.screen.shows_camera:
            self._resume_flow(result)

    def handle_camera_loss(self) -> None:
        self.context.presence.handle_camera_loss()

    def submit_answer(self, sequence_number: int, choice: Choice, text: str = "") -> None:
        """Answer the screen with `sequence_number`. An answer to an earlier screen is ignored."""
        if sequence_number != self.screen.sequence_number:
            return
        if choice is Choice.CANCEL:
            self._restart_main_flow()
        elif choice is Choice.USE_CLAIM_CODE and choice in self.screen.choices:
            self._start_flow(run_code_claim_flow(self.context))
        elif choice in self.screen.choices:
            self._resume_flow(Answer(choice, text))

    def reset_idle_timer(self) -> None:
        self._last_activity_time = self._services.clock.monotonic()

    def process_tick(self) -> None:
        """Adopt the synchronizer's status, and apply the screen's timeout."""
        now = self._services.clock.monotonic()
        has_status_changed = self._apply_status()
        if self.screen.waits_for_visitor and self._is_visitor_in_view():
            self.reset_idle_timer()
        remaining_seconds = self._last_activity_time + self.screen.timeout_seconds - now
        # The operator screen stays open, so that the operator can quit while the gallery is unavailable.
        if remaining_seconds <= 0 or (has_status_changed and self.screen.step is not Step.OPERATOR):
            self._restart_main_flow()
        elif self.screen.shows_camera and self.context.presence.is_camera_lost:
            self._resume_flow(None)
        elif _has_countdown(self.screen):
            countdown_seconds = math.ceil(remaining_seconds) if remaining_seconds <= COUNTDOWN_SECONDS else None
            self._set_screen(replace(self.screen, countdown_seconds=countdown_seconds), is_new_prompt=False)

    def _is_visitor_in_view(self) -> bool:
        presence = self.context.presence
        is_in_view = presence.track == self._prompt_track and presence.seconds_since_visitor < IN_VIEW_TIMEOUT_SECONDS
        return is_in_view and self._services.clock.monotonic() - self._prompt_time < MAX_IN_VIEW_SECONDS

    def _apply_status(self) -> bool:
        """Adopt the synchronizer's status. Return whether the error or the presence of a PIN changed."""
        previous_state, status = (self._error_message, self._has_pin), self._synchronizer.status
        self.context.settings, self.logo = status.settings, status.logo
        self.context.presence.detection_range = status.settings.detection_range
        self.context.presence.liveness.check = status.settings.liveness
        self._error_message, self._has_pin = status.error_message, self._has_pin or status.has_pin
        return previous_state != (self._error_message, self._has_pin)

    def _restart_main_flow(self) -> None:
        self._start_flow(self._run_main_flow())

    def _start_flow(self, flow: Flow[None]) -> None:
        self._flow = flow
        self._set_screen(next(flow), is_new_prompt=True)

    def _resume_flow(self, flow_input: FlowInput) -> None:
        try:
            with limit_database_wait(VISITOR_TIMEOUT_SECONDS):
                screen = self._flow.send(flow_input)
        except StopIteration:
            self._restart_main_flow()
        except EigenblockError as error:
            self._start_flow(show_message(Text("That did not go through"), get_error_text(error), Severity.WARNING))
        except Exception:
            self._restart_main_flow()  # a generator that has raised cannot be resumed
            raise
        else:
            # Text may change within a step without starting a new prompt, but each greeting is a separate prompt.
            is_new_greeting = screen.step is Step.GREETING and screen != self.screen
            is_new_step = (screen.step, screen.choices) != (self.screen.step, self.screen.choices)
            is_new_prompt = is_new_step or is_new_greeting or isinstance(flow_input, Answer)
            self._set_screen(screen, is_new_prompt)

    def _set_screen(self, screen: Screen, is_new_prompt: bool) -> None:
        if is_new_prompt:
            self.reset_idle_timer()
            self._prompt_time, self._prompt_track = self._last_activity_time, self.context.presence.track
        if is_new_prompt or screen != self.screen:
            self.screen = replace(screen, sequence_number=self.screen.sequence_number + is_new_prompt)

    def _run_main_flow(self) -> Flow[None]:
        if self._error_message:
            detail = join_texts(
                Text("Nothing can be recorded just now. The station keeps trying."), self._error_message, "\n\n"
            )
            choices = (Choice.OPERATOR,) if self._has_pin else ()
            yield from wait_for_answer(
                Screen(
                    Step.OUT_OF_SERVICE, Text("Out of service"), detail, choices, math.inf, severity=Severity.WARNING
                )
            )
            yield from run_operator_flow(self.context)
        elif not self._has_pin:
            yield from run_first_pin_flow(self.context)
            self._has_pin = True
        elif choice := (yield from run_welcome_flow(self.context)):
            yield from FLOW_BY_CHOICE[choice](self.context)


def _has_countdown(screen: Screen) -> bool:
    """Return False for the screens whose timeout discards no input, and for those that time out by themselves."""
    return not screen.shows_camera and screen.step not in (Step.GREETING, Step.MESSAGE, Step.FIRST_PIN, Step.OPERATOR)
