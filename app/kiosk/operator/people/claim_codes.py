"""The export of one-time codes, and the display of one person's."""

from functools import partial
from pathlib import Path

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.file_dialog import show_save_dialog, uses_decimal_comma
from eigenblock.app.widgets.formatting import format_count
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.membership.claims import issue_claim_codes, save_claim_codes


def prompt_for_code_export(context: ConsoleContext) -> None:
    def list_people() -> list[Person]:
        with context.services.gallery.read() as repositories:
            return [person for person in repositories.people.list_unclaimed() if not person.samples]

    def show_choices(people: list[Person]) -> None:
        if not people:
            context.prompt_bar.show_info("Nobody needs a one-time code: everyone has a picture or their own code.")
            return
        question = (
            f"Export one-time codes for {format_count(len(people), 'person', 'people')} without a picture? "
            "Renewing stops the codes that you handed out before."
        )
        export_codes = partial(_export_codes, context, people)
        callbacks = {"Export": partial(export_codes, False), "Renew and export": partial(export_codes, True)}
        context.prompt_bar.show_choices(question, callbacks)

    context.worker.submit_job(list_people, show_choices)


def show_claim_code(context: ConsoleContext, person: Person) -> None:
    def show_code(codes: list[tuple[Person, str]]) -> None:
        if codes:
            renew_code = partial(issue_code, True)
            context.prompt_bar.show_choices(f"The one-time code of {person.name}: {codes[0][1]}", {"Renew": renew_code})
        else:
            context.prompt_bar.show_info(f"{person.name} already has their own code. New code replaces it.")

    def issue_code(renew: bool) -> None:
        context.submit_edit(lambda transaction: issue_claim_codes(transaction, [person], renew), show_code)

    issue_code(False)


def _export_codes(context: ConsoleContext, people: list[Person], renew: bool) -> None:
    def write_codes(path: Path) -> None:
        with context.services.begin_transaction() as transaction:  # a failed write leaves the old codes valid
            save_claim_codes(path, issue_claim_codes(transaction, people, renew), uses_decimal_comma())

    show_save_dialog(context, "Save the one-time codes", "one-time-codes.csv", write_codes)
