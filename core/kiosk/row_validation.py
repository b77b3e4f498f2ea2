"""Validation of the archived values whose meaning the kiosk defines."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

import pydantic

from eigenblock.core.gallery.schema import MAX_TIMESTAMP, MIN_TIMESTAMP
from eigenblock.core.kiosk.logo import LOGO_DIGEST_KEY, LOGO_KEY
from eigenblock.core.kiosk.notices import CURRENT_NOTICE_KEY, MAX_NOTICE_LENGTH, MAX_RETENTION_DAYS
from eigenblock.core.kiosk.operator_pin import PIN_HASH_KEY
from eigenblock.core.kiosk.retention import LAST_PURGE_CLOCK_KEY, LAST_PURGE_KEY
from eigenblock.core.kiosk.settings import SETTINGS_KEY, KioskSettings

# The costs are those that fit in the memory limit of `verify_passcode`.
SCRYPT_COSTS = "|".join(str(2**exponent) for exponent in range(1, 18))
HASH_PATTERN = rf"^scrypt\$({SCRYPT_COSTS})\$([0-9a-f]{{2}})+\$[0-9a-f]{{64}}$"

# No code reads a key that is not listed here.
SETTING_TYPE_BY_KEY: dict[str, Any] = {
    SETTINGS_KEY: KioskSettings,
    PIN_HASH_KEY: Annotated[str, pydantic.Field(pattern=HASH_PATTERN)],
    CURRENT_NOTICE_KEY: Annotated[str, pydantic.Field(pattern=r"^[^\x00]*$")],
    LAST_PURGE_KEY: Annotated[pydantic.StrictFloat, pydantic.Field(gt=MIN_TIMESTAMP, lt=MAX_TIMESTAMP)],
    LOGO_KEY: Annotated[pydantic.Base64Bytes, pydantic.Field(max_length=2**20)] | None,
    LOGO_DIGEST_KEY: str | None,
    LAST_PURGE_CLOCK_KEY: tuple[str, pydantic.StrictFloat],
}


def validate_kiosk_row(table_name: str, row: Mapping[str, Any]) -> None:
    """Raise ValueError if the kiosk could not use `row`. Pass this to `import_archive`."""
    match table_name:
        case "station_settings" if row["key"] in SETTING_TYPE_BY_KEY:
            try:
                pydantic.TypeAdapter(SETTING_TYPE_BY_KEY[row["key"]]).validate_python(json.loads(row["value"]))
            except pydantic.ValidationError as error:
                details = error.errors()[0]
                key = ".".join(map(str, (row["key"], *details["loc"])))
                raise ValueError(f"the setting {key} is invalid: {details['msg']}") from None
        case "members" if not re.fullmatch(HASH_PATTERN, row["code_hash"]):
            raise ValueError("the field code_hash is not a scrypt hash")
        case "members" if (row["notice_id"] is None) != (row["consented_at"] is None):
            raise ValueError("the fields notice_id and consented_at must both be set or both be null")
        case "notices" if not 1 <= row["keep_days"] <= MAX_RETENTION_DAYS:
            raise ValueError(f"the field keep_days must be 1 to {MAX_RETENTION_DAYS}")
        case "notices" if not 1 <= len(row["text"]) <= MAX_NOTICE_LENGTH:
            raise ValueError(f"the field text must have 1 to {MAX_NOTICE_LENGTH} characters")
