"""The paper method's parameters, and the TOML files that store them."""

import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, StrictFloat, StrictInt, TypeAdapter, ValidationError

from eigenblock.core.apidq.bands import BAND_NAMES, BAND_WEIGHTS
from eigenblock.core.errors import EigenblockError
from eigenblock.core.qceb.blocks import BlockSettings
from eigenblock.core.qceb.classification import ClassificationRules

MAX_FEATURE_COUNT = 12
MAX_FILE_BYTES = 2**16
FILE_HEADER = "# Parameters of Eigenblock's paper method, for --parameters. An omitted key has its default value.\n"


def _require_odd(value: int) -> int:
    if value % 2 == 0:
        raise ValueError("the value must be odd")
    return value


@dataclass(frozen=True)
class PaperParameters:
    """The values that the papers do not specify. The match thresholds are calibrated for these defaults.

    The field names are public: they are the keys of a parameter file.
    """

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    block_size: Annotated[StrictInt, Field(ge=4, le=16, multiple_of=4)] = 8
    directions: Annotated[StrictInt, Field(ge=2, le=18)] = 9
    min_contrast: Annotated[StrictFloat, Field(ge=0, le=128)] = 5.0  # a reliable block's standard deviation, in grays
    min_direction: Annotated[StrictFloat, Field(ge=0, le=1)] = 0.3
    mixed_ratio: Annotated[StrictFloat, Field(gt=0, le=100)] = 0.8
    features: Annotated[StrictInt, Field(ge=1, le=MAX_FEATURE_COUNT)] = 8
    sigma: Annotated[StrictFloat, Field(ge=0.01, le=100)] = 0.9
    peak_threshold: Annotated[StrictFloat, Field(gt=0, le=1)] = 0.08
    filter_size: Annotated[StrictInt, Field(ge=1, le=15), AfterValidator(_require_odd)] = 5
    band_weights: Annotated[
        tuple[Annotated[StrictFloat, Field(ge=0, le=100)], ...],
        Field(min_length=len(BAND_NAMES), max_length=len(BAND_NAMES)),
    ] = BAND_WEIGHTS

    @classmethod
    def from_toml(cls, text: str) -> Self:
        """Raise ValueError for invalid syntax, an unknown key, or a value that is out of range."""
        try:
            return TypeAdapter(cls).validate_python(tomllib.loads(text))
        except ValidationError as error:
            details = error.errors()[0]
            is_unknown_key = details["type"] == "unexpected_keyword_argument"
            cause = f"unknown key; the keys are {', '.join(asdict(cls()))}" if is_unknown_key else details["msg"]
            raise ValueError(f"{details['loc'][0]}: {cause}") from None

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Raise EigenblockError if the file is unreadable or invalid."""
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {MAX_FILE_BYTES:,} bytes")
            return cls.from_toml(data.decode("utf-8-sig"))
        except OSError as error:
            raise EigenblockError(f"Cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise EigenblockError(f"{path} is not a valid parameter file: {error}.") from error

    def check_limits(self) -> None:
        """Raise ValueError for a value that a parameter file could not hold."""
        if self != DEFAULT_PARAMETERS:
            self.from_toml(self.format_toml())

    def format_toml(self) -> str:
        values = asdict(self) | {"band_weights": [float(weight) for weight in self.band_weights]}
        return FILE_HEADER + "".join(f"{key} = {value}\n" for key, value in values.items())

    def save(self, path: Path | str) -> None:
        """Raise EigenblockError if the file cannot be written."""
        try:
            Path(path).write_text(self.format_toml(), encoding="utf-8")
        except OSError as error:
            raise EigenblockError(f"Cannot write {path}: {error.strerror}.") from error

    @property
    def block_settings(self) -> BlockSettings:
        size = self.block_size
        rules = ClassificationRules(self.directions, self.min_contrast * size, self.min_direction, self.mixed_ratio)
        return BlockSettings(size, size, size, rules)


DEFAULT_PARAMETERS = PaperParameters()
