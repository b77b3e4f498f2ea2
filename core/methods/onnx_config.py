"""The TOML file beside an ONNX model: its input format and its thresholds (docs/onnx.md)."""

import shlex
from pathlib import Path
from typing import Annotated, Literal, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from tomlkit.exceptions import TOMLKitError

from eigenblock.core.errors import EigenblockError

type PositiveFloat = Annotated[float, Field(gt=0)]


class ModelError(EigenblockError):
    """An ONNX model or its TOML file is unusable."""


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class InputFormat(_Table):
    """The network's input is `(pixel - mean) / std`. A list has one value per channel, in the network's order."""

    size: int = Field(default=112, ge=16, le=512)  # the width and height, in pixels
    layout: Literal["nchw", "nhwc"] = "nchw"
    channels: Literal[1, 3] = 3
    mean: float | list[float] = 127.5
    std: PositiveFloat | list[PositiveFloat] = 127.5

    @model_validator(mode="after")
    def _check_channel_count(self) -> Self:
        if any(isinstance(values, list) and len(values) != self.channels for values in (self.mean, self.std)):
            raise ValueError(f"a list for mean or std must have {self.channels} values")
        return self


class Thresholds(_Table):
    """The values of a `MatchPolicy`."""

    strict: PositiveFloat
    normal: PositiveFloat
    lenient: PositiveFloat
    inlier: float
    min_margin: float = Field(ge=0)
    increase_per_decade: float = Field(ge=0)
    same_identity: float = Field(gt=-1, lt=1)
    runner_up_floor: float = Field(ge=0, le=1)
    model_version: str  # of the network and input format that were calibrated

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not self.strict >= self.normal >= self.lenient:
            raise ValueError("expected strict >= normal >= lenient")
        return self


class ModelConfig(_Table):
    input: InputFormat = InputFormat()
    thresholds: Thresholds | None = None


def get_config_path(model_path: Path) -> Path:
    return model_path.with_suffix(".toml")


def load_config(model_path: Path) -> ModelConfig:
    """Return the configuration of `model_path`, or the defaults if it has no TOML file."""
    path = get_config_path(model_path)
    try:
        return ModelConfig.model_validate(_read_document(path).unwrap())
    except ValidationError as error:
        details = error.errors()[0]
        raise ModelError(f"{path}: {'.'.join(map(str, details['loc'][:2]))}: {details['msg']}.") from None


def save_thresholds(model_path: Path, thresholds: Thresholds) -> None:
    """Replace the `thresholds` table atomically, and retain the rest of the file, including its comments."""
    path = get_config_path(model_path).resolve()
    document = _read_document(path)
    document.setdefault("input", InputFormat().model_dump())
    document["thresholds"] = thresholds.model_dump()
    temporary_path = path.with_name(f"{path.name}.part")
    try:
        temporary_path.write_text(tomlkit.dumps(document), "utf-8")
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def format_calibration_hint(model_path: Path) -> str:
    command = f"eigenblock evaluate --calibrate --model {shlex.quote(str(model_path))} DIR"
    return f"{model_path.name} is not calibrated, so it names nobody. Run: {command} (one subdirectory per person)."


def _read_document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return tomlkit.document()
    except (OSError, UnicodeError, TOMLKitError) as error:
        raise ModelError(f"{path} is not a readable TOML file: {error}") from None
