"""The user's choice of match threshold. Imports no numeric library, so that `--help` stays fast."""

from enum import StrEnum


class Strictness(StrEnum):
    STRICT = "strict"
    NORMAL = "normal"
    LENIENT = "lenient"
