"""The greeting after a check-in or a check-out, and the correction of its direction."""

from dataclasses import replace

from eigenblock.core.gallery.records import Direction, generate_id
from eigenblock.core.kiosk.check_ins import CheckInResult
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.screens import Choice, Screen, Severity, Step
from eigenblock.core.kiosk.text import Text

REVERSAL_CHOICE_BY_DIRECTION = {Direction.IN: Choice.CHECK_OUT, Direction.OUT: Choice.CHECK_IN}
REVERSAL_CHOICES = tuple(REVERSAL_CHOICE_BY_DIRECTION.values())


def build_greeting_screen(result: CheckInResult, *choices: Choice) -> Screen:
    """In in-and-out mode, the second choice reverses the direction. Pass that choice to `reverse_direction`."""
    name, time = result.person.name, result.check_in and f"{result.check_in.local_time:%H:%M}"
    if result.direction is Direction.OUT:
        title = Text("Goodbye, {name}", name=name)
        detail = Text("Checked out at {time}.", time=time) if time else Text("You are already checked out.")
    else:
        title = Text("Hello, {name}", name=name)
        detail = Text("Checked in at {time}.", time=time) if time else Text("You are already checked in.")
    if result.direction:
        choices = (choices[0], REVERSAL_CHOICE_BY_DIRECTION[result.direction], *choices[1:])
    return Screen(Step.GREETING, title, detail, choices, timeout_seconds=7, severity=Severity.SUCCESS)


def reverse_direction(context: FlowContext, result: CheckInResult) -> CheckInResult:
    """Replace the entry of `result`, if it has one, by an entry in the opposite direction."""
    if result.check_in:
        context.failover.undo_check_in(result.check_in)
    direction = Direction.IN if result.direction is Direction.OUT else Direction.OUT
    return context.failover.record_check_in(replace(result.request, direction=direction, check_in_id=generate_id()))
