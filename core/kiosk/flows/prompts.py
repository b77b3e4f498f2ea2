"""The sub-flows and screens that several flows share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from eigenblock.core.common.text import InvalidNameError, normalize_name
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.members import Consent, authenticate_member
from eigenblock.core.kiosk.membership.claims import ClaimError
from eigenblock.core.kiosk.notices import DEFAULT_NOTICE_TEXT, format_retention_period, get_current_notice
from eigenblock.core.kiosk.passcodes import MAX_DIGITS, MIN_PASSCODE_DIGITS, validate_passcode
from eigenblock.core.kiosk.screens import Answer, Choice, Flow, InputType, Screen, Severity, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text, get_error_text, join_texts

INPUT_CHOICES = (Choice.NEXT, Choice.CANCEL)
CONFIRMATION_TIMEOUT_SECONDS = 15.0
MOVE_BACK_TEXT = Text("Move back a little")


def wait_for_answer(screen: Screen) -> Flow[Answer]:
    """Show `screen` until it is answered, ignoring frame results and ticks."""
    while not isinstance(flow_input := (yield screen), Answer):
        pass
    return flow_input


def wait_for_choice(screen: Screen) -> Flow[Choice]:
    return (yield from wait_for_answer(screen)).choice


def show_message(title: str, detail: str, severity: Severity = Severity.SUCCESS) -> Flow[None]:
    yield from wait_for_answer(
        Screen(Step.MESSAGE, title, detail, (Choice.DONE,), timeout_seconds=8, severity=severity)
    )


def prompt_until_valid[T](screen: Screen, validate: Callable[[str], T]) -> Flow[T | None]:
    """Repeat `screen` with the error message until `validate` accepts the text. Return None for `Choice.BACK`."""
    while (answer := (yield from wait_for_answer(screen))).choice is not Choice.BACK:
        try:
            return validate(answer.text)
        except ValidationError as error:
            screen = replace(screen, error_message=get_error_text(error))
        except InvalidNameError:
            screen = replace(screen, error_message=Text("Please type a name."), initial_text=answer.text)
    return None


def prompt_for_name(detail: str, initial_text: str = "") -> Flow[str]:
    screen = Screen(
        Step.NAME, Text("Your name"), detail, INPUT_CHOICES, input_type=InputType.NAME, initial_text=initial_text
    )
    return (yield from prompt_until_valid(screen, normalize_name)) or ""


def prompt_for_new_passcode(screen: Screen, min_digits: int) -> Flow[str]:
    """Prompt twice, because a typing error in masked input would lock its owner out."""
    detail = join_texts(
        Text("Use {minimum} to {maximum} digits.", minimum=min_digits, maximum=MAX_DIGITS), screen.detail
    )
    screen = replace(screen, detail=detail, input_type=InputType.DIGITS)
    repeat_screen = replace(
        screen, step=Step.REPEAT, title=Text("Once more"), detail=Text("Type the same digits again."), error_message=""
    )
    while True:
        passcode = yield from prompt_until_valid(screen, lambda text: validate_passcode(text, min_digits))
        repeated = (yield from wait_for_answer(repeat_screen)).text
        if passcode == repeated:
            return repeated
        screen = replace(screen, error_message=Text("The two differ. Please start again."))


def prompt_for_member_passcode(error_message: str = "") -> Flow[str]:
    detail = Text("It checks you in when your face does not.")
    screen = Screen(Step.PASSCODE, Text("Choose a code"), detail, INPUT_CHOICES, error_message=error_message)
    return prompt_for_new_passcode(screen, MIN_PASSCODE_DIGITS)


def submit_new_passcode[T](passcode: str, store: Callable[[str], T]) -> Flow[T]:
    """Return `store(passcode)`, prompting for another passcode while it is rejected."""
    while True:
        try:
            return store(passcode)
        except ClaimError:
            raise
        except ValidationError as error:
            passcode = yield from prompt_for_member_passcode(get_error_text(error))


def prompt_for_passcode(failover: GalleryFailover, name: str, *extra_choices: Choice) -> Flow[Person | None]:
    """Prompt until the passcode authenticates a member called `name`. Return None for `Choice.BACK`."""

    def authenticate(passcode: str) -> Person:
        return failover.run_operation(partial(authenticate_member, name=name, passcode=passcode))

    choices = (Choice.NEXT, Choice.BACK, Choice.CANCEL, *extra_choices)
    screen = Screen(Step.PASSCODE, Text("Your code"), name, choices, input_type=InputType.DIGITS)
    return prompt_until_valid(screen, authenticate)


def prompt_for_credentials(failover: GalleryFailover, detail: str, *extra_choices: Choice) -> Flow[Person]:
    """Prompt for a name and a passcode until they authenticate a member."""
    name, person = "", None
    while person is None:
        name = yield from prompt_for_name(detail, name)
        person = yield from prompt_for_passcode(failover, name, *extra_choices)
    return person


def prompt_for_consent(services: KioskServices, *extra_choices: Choice) -> Flow[tuple[Consent, bool]]:
    """Show the notice. Return the consent, and whether it includes the face."""
    notice = get_current_notice(services)
    text = DEFAULT_NOTICE_TEXT if notice.text == DEFAULT_NOTICE_TEXT else notice.text  # only the default is translated
    detail = join_texts(text, format_retention_period(notice), "\n\n")
    choices = (Choice.AGREE, *extra_choices, Choice.CANCEL)
    screen = Screen(Step.NOTICE, Text("What is kept"), detail, choices, timeout_seconds=90, waits_for_visitor=True)
    choice = yield from wait_for_choice(screen)
    return Consent(notice, services.clock.now().timestamp()), choice is Choice.AGREE


def show_registered_message(name: str, has_face: bool) -> Flow[None]:
    instruction = (
        Text("Next time, just look at the camera.") if has_face else Text("Next time, use your name and code.")
    )
    detail = join_texts(Text("You are registered and checked in."), instruction)
    return show_message(Text("Welcome, {name}", name=name), detail)
