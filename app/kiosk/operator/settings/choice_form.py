"""The settings that have a few possible values."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QShowEvent

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, create_choice_control, create_labeled_row
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column
from eigenblock.core.kiosk.settings import DetectionRange, KioskSettings, load_settings, save_settings
from eigenblock.core.matching.strictness import Strictness


class ChoiceSetting(NamedTuple):
    field: str  # of `KioskSettings`
    title: str
    hint: str
    labels: Mapping[str, str]  # by the value's text, which pydantic converts to the field's type
    unit: str = ""  # for a stored value that has no label


VISITOR_SETTINGS = (
    ChoiceSetting(
        "registration",
        "Registration",
        "Whether a new visitor can register",
        {"open": "Open", "approval": "With approval", "closed": "Closed"},
    ),
    ChoiceSetting(
        "in_and_out", "In and out", "Visitors also check out, which gives hours", {"False": "Off", "True": "On"}
    ),
    ChoiceSetting(
        "max_visit_hours",
        "Longest visit",
        "After it, a check-out is flagged as missing",
        {str(hours): f"{hours} h" for hours in (4, 8, 16, 24, 72)},
        "h",
    ),
    ChoiceSetting(
        "cooldown_minutes",
        "Cooldown",
        "Without in and out, nobody is logged twice within it",
        {"5": "5 min", "30": "30 min", "60": "1 h", "240": "4 h", "720": "12 h"},
        "min",
    ),
)
CAMERA_SETTINGS = (
    ChoiceSetting(
        "strictness",
        "Recognition",
        "Lenient names more people, and more strangers",
        {level: level.capitalize() for level in Strictness},
    ),
    ChoiceSetting(
        "detection_range",
        "Detection range",
        "How far away a face counts as a visitor",
        {value: value.capitalize() for value in DetectionRange},
    ),
    ChoiceSetting(
        "liveness",
        "Liveness",
        "How a visitor shows that they are not a photo",
        {"off": "Off", "turn": "Head turn", "sequence": "Random turns"},
    ),
)


class ChoiceForm(AdaptivePage):
    """Saves each change immediately, without a banner: that would shift the rows between two taps."""

    def __init__(self, context: ConsoleContext, settings: Sequence[ChoiceSetting]) -> None:
        super().__init__()
        self._context = context
        self.controls_by_field = {}
        for setting in settings:
            value = str(getattr(context.flow_context.settings, setting.field))
            labels = {**setting.labels, value: setting.labels.get(value, f"{value} {setting.unit}")}
            self.controls_by_field[setting.field] = control = create_choice_control(setting.title, labels, value)
            control.value_changed.connect(partial(self._save_value, setting.field))
            self.adaptive_rows.append(create_labeled_row(setting.title, setting.hint, control))
        footer_label = create_label("Changes are saved at once, for every station.", "caption")
        self.setLayout(create_column(*self.adaptive_rows, STRETCH, footer_label, spacing=14))

    def showEvent(self, event: QShowEvent) -> None:
        self._context.worker.submit_job(partial(load_settings, self._context.services), self._show_settings)

    def _show_settings(self, settings: KioskSettings) -> None:
        """Display the stored settings, which include the changes made at other stations."""
        for field, control in self.controls_by_field.items():
            control.show_value(str(getattr(settings, field)))

    def _save_value(self, field: str, text: str) -> None:
        changes = KioskSettings.model_validate({field: text})
        self._context.worker.submit_job(partial(save_settings, self._context.services, changes), self._show_settings)
