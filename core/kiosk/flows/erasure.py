"""The flow in which a member erases their record, or only their face."""

from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.flows.prompts import (
    CONFIRMATION_TIMEOUT_SECONDS,
    prompt_for_credentials,
    show_message,
    wait_for_choice,
)
from eigenblock.core.kiosk.members import erase_member
from eigenblock.core.kiosk.screens import Choice, Flow, Screen, Severity, Step
from eigenblock.core.kiosk.text import Text


def run_erasure_flow(context: FlowContext) -> Flow[None]:
    detail = Text("To erase your record, or only your face. No code? Ask the operator.")
    person = yield from prompt_for_credentials(context.failover, detail)
    confirmation = Screen(
        Step.ERASE,
        Text("Erase the record of {name}?", name=person.name),
        Text("Everything means your name, pictures and visits, at every station. This cannot be undone."),
        (Choice.CANCEL, Choice.WITHDRAW_FACE, Choice.ERASE),
        2 * CONFIRMATION_TIMEOUT_SECONDS,
        severity=Severity.WARNING,
    )
    if (yield from wait_for_choice(confirmation)) is Choice.ERASE:
        erase_member(context.services, person.id)
        yield from show_message(Text("Goodbye"), Text("Your record has been erased."))
        return
    with context.services.begin_transaction() as transaction:
        transaction.withdraw_face(person.id)
    context.presence.mark_handled(person.id)  # the snapshot has the face until the next poll
    yield from show_message(Text("Your pictures are erased"), Text("Your visits are kept. Next time, use your code."))
