"""The form that adds or corrects an entry of the log."""

import re
from datetime import date, datetime, time
from functools import partial

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, DateStepper, create_choice_control, create_text_field
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.records import CheckIn, Direction
from eigenblock.core.gallery.repositories.amendments import Amendment
from eigenblock.core.kiosk.attendance.amendments import MAX_REASON_LENGTH, add_entry, correct_entry

LABEL_BY_DIRECTION = {"": "Check-in", "in": "In", "out": "Out"}
HINT = "Enter the time as 17:30. The audit trail keeps the reason, and the original of a corrected entry."


class EntryEditor(AdaptivePage):
    """Corrects `entry` if it is given, or else adds one. A new entry has no default time, so none is guessed."""

    def __init__(
        self, context: ConsoleContext, person_id: str, day: date, direction: str | None, entry: CheckIn | None = None
    ) -> None:
        super().__init__()
        self._context, self._person_id, self._entry = context, person_id, entry
        self._is_saving = False
        self.date_stepper = DateStepper(day)
        self.time_field = create_text_field("Time", f"{entry.local_time:%H:%M}" if entry else "", prefers_digits=True)
        labels = {value: label for value, label in LABEL_BY_DIRECTION.items() if value or not direction}
        self.direction_control = create_choice_control("Direction", labels, direction or "")
        self.reason_field = create_text_field("Reason")
        self.reason_field.setMaxLength(MAX_REASON_LENGTH)
        self.time_field.returnPressed.connect(self.reason_field.setFocus)
        self.reason_field.returnPressed.connect(self._save_entry)
        time_row = create_row(self.date_stepper, create_row(self.time_field, self.direction_control))
        reason_row = create_row(self.reason_field, create_button("Save", self._save_entry, "primary"))
        self.adaptive_rows = [time_row]
        self.setLayout(create_column(time_row, reason_row, create_label(HINT, "caption", wrap=True), STRETCH))

    def _save_entry(self) -> None:
        services, entry, text = self._context.services, self._entry, self.time_field.text().strip()
        try:
            entry_time = datetime.combine(self.date_stepper.day, parse_time(text))
        except ValueError:
            self._context.prompt_bar.show_error("Enter the time as hours and minutes, such as 17:30.")
            return
        direction = Direction(value) if (value := self.direction_control.value) else None
        reason = self.reason_field.text()
        if entry:
            # An unchanged time is not passed, so that it retains its seconds and its station's UTC offset.
            is_unchanged = entry_time == entry.local_time.replace(second=0, microsecond=0, tzinfo=None)
            job = partial(correct_entry, services, entry.id, reason, None if is_unchanged else entry_time, direction)
        else:
            job = partial(add_entry, services, self._person_id, entry_time, direction, reason)
        if not self._is_saving:  # a second tap would add the entry twice
            self._is_saving = True
            self._context.worker.submit_job(job, self._confirm_amendment, self._show_error)

    def _confirm_amendment(self, amendment: Amendment) -> None:
        if self.isVisible():
            self._context.back_requested.emit()
        self._context.prompt_bar.show_info(f"The entry is {amendment.action}.")

    def _show_error(self, message: str) -> None:
        self._is_saving = False
        self._context.prompt_bar.show_error(message)


def parse_time(text: str) -> time:
    """Parse `9:30`, `9.30` or `0930`, with an optional UTC offset such as `+02:00`. Raise ValueError otherwise."""
    if not (match := re.fullmatch(r"([01]?\d|2[0-3])[:.]?(\d\d)([+-]\d\d:\d\d)?", text)):
        raise ValueError(f"Invalid time {text!r}.")
    return time.fromisoformat(f"{match[1]:0>2}:{match[2]}{match[3] or ''}")
