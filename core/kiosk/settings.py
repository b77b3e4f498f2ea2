"""The operator's settings, which all stations of a gallery share."""

from enum import StrEnum

import pydantic

from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.matching.strictness import Strictness

SETTINGS_KEY = "settings"
DEFAULT_TITLE = "Welcome"
MAX_TITLE_LENGTH = 60


class DetectionRange(StrEnum):
    """The maximum distance from the camera at which a face counts as a visitor."""

    NEAR = "near"
    NORMAL = "normal"
    FAR = "far"


class LivenessCheck(StrEnum):
    """What a face must show before it is checked in or stored."""

    OFF = "off"
    TURN = "turn"
    SEQUENCE = "sequence"


class RegistrationMode(StrEnum):
    """Whether a visitor can register: at once, subject to the operator's approval, or not at all."""

    OPEN = "open"
    APPROVAL = "approval"
    CLOSED = "closed"


class KioskSettings(pydantic.BaseModel, frozen=True):
    """Stored as a JSON object whose keys are the field names, or their aliases. Unknown keys are ignored."""

    model_config = pydantic.ConfigDict(validate_by_name=True, serialize_by_alias=True)

    title: str = pydantic.Field(default=DEFAULT_TITLE, max_length=MAX_TITLE_LENGTH)
    cooldown_minutes: pydantic.NonNegativeInt = 240
    strictness: Strictness = Strictness.NORMAL
    detection_range: DetectionRange = pydantic.Field(
        default=DetectionRange.NORMAL, validation_alias="reach", serialization_alias="reach"
    )
    liveness: LivenessCheck = LivenessCheck.TURN
    registration: RegistrationMode = RegistrationMode.OPEN
    in_and_out: bool = False  # whether visitors also check out
    max_visit_hours: int = pydantic.Field(default=16, ge=1, le=72)  # a later check-out does not end the visit


def load_settings(services: KioskServices) -> KioskSettings:
    """Return the stored settings, with defaults for missing keys. Raise `ValidationError` for an invalid value."""
    with services.gallery.read() as repositories:
        return read_settings(repositories)


def read_settings(repositories: Repositories) -> KioskSettings:
    """Like `load_settings`, within a transaction."""
    settings = _validate_settings(repositories.settings.get_value(SETTINGS_KEY) or {})
    return KioskSettings.model_construct(set(), **dict(settings))  # so that saving a copy stores only its updates


def save_settings(services: KioskServices, settings: KioskSettings) -> KioskSettings:
    """Store the explicitly set fields of `settings`, and return all current settings.

    The other stored keys, which another station may have changed, are retained. Raise `ValidationError` for an invalid
    value.
    """
    changes = {field: getattr(settings, field) for field in settings.model_fields_set}
    validated = _validate_settings(changes)  # `model_copy` does not validate its updates
    with services.begin_transaction() as transaction:
        stored_values = transaction.settings.get_value(SETTINGS_KEY) or KioskSettings().model_dump(mode="json")
        changed_values = validated.model_dump(mode="json", exclude_unset=True)
        transaction.settings.set_value(SETTINGS_KEY, stored_values | changed_values)
        return read_settings(transaction)


def _validate_settings(values: object) -> KioskSettings:
    try:
        return KioskSettings.model_validate(values)
    except pydantic.ValidationError as error:
        first_error = error.errors()[0]
        key = ".".join(map(str, (SETTINGS_KEY, *first_error["loc"])))
        raise ValidationError(f"Invalid value {first_error['input']!r} for {key}: {first_error['msg']}.") from error
