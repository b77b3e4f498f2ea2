"""The operator's flows: setting the first PIN, and unlocking the operator screen."""

from functools import partial

from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.prompts import (
    INPUT_CHOICES,
    prompt_for_new_passcode,
    prompt_until_valid,
    wait_for_answer,
)
from eigenblock.core.kiosk.operator_pin import set_pin, verify_pin
from eigenblock.core.kiosk.passcodes import MIN_PIN_DIGITS
from eigenblock.core.kiosk.screens import Choice, Flow, InputType, Screen, Step
from eigenblock.core.kiosk.text import Text

OPERATOR_IDLE_TIMEOUT_SECONDS = 120.0


def run_first_pin_flow(context: FlowContext) -> Flow[None]:
    detail = Text("It guards the settings, the people and the log.")
    screen = Screen(Step.FIRST_PIN, Text("Set the operator PIN"), detail, (Choice.NEXT,), OPERATOR_IDLE_TIMEOUT_SECONDS)
    pin = yield from prompt_for_new_passcode(screen, MIN_PIN_DIGITS)
    set_pin(context.services, pin, only_if_unset=True)


def run_operator_flow(context: FlowContext) -> Flow[None]:
    screen = Screen(Step.PIN, Text("Operator PIN"), "", INPUT_CHOICES, input_type=InputType.DIGITS)
    yield from prompt_until_valid(screen, lambda pin: context.failover.run_operation(partial(verify_pin, pin=pin)))
    yield from wait_for_answer(Screen(Step.OPERATOR, "Operator", timeout_seconds=OPERATOR_IDLE_TIMEOUT_SECONDS))
