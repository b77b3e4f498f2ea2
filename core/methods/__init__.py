"""The recognition methods. Each one combines a detector, an embedder and a match policy.

Importing this package loads no numeric library, so that `--help` stays fast.
"""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from eigenblock.core.errors import EigenblockError
lazy from eigenblock.core.methods.learned import LearnedMethod
lazy from eigenblock.core.methods.method import Method
lazy from eigenblock.core.methods.onnx import OnnxMethod
lazy from eigenblock.core.methods.paper import PaperMethod, PaperModel
lazy from eigenblock.core.methods.paper_parameters import PaperParameters

__all__ = ["Method", "MethodName", "MethodSpec", "load_method"]

PAPER_MODEL_SUFFIX = ".npz"

type _PaperParameters = PaperParameters  # a dataclass evaluates its annotations, but not the value of an alias


class MethodName(StrEnum):
    """The values of `--method`, which the gallery also stores with each descriptor."""

    LEARNED = "learned"
    PAPER = "paper"
    ONNX = "onnx"

    @property
    def label(self) -> str:
        return "ONNX" if self is MethodName.ONNX else self.capitalize()


@dataclass(frozen=True)
class MethodSpec:
    """Selects a method and its files. Each file belongs to one method, so a window can replace `name` alone."""

    name: MethodName = MethodName.LEARNED
    onnx_path: Path | None = None
    paper_model_path: Path | None = None  # None selects the shipped model
    paper_parameters: _PaperParameters | None = None  # None selects the model's

    def __post_init__(self) -> None:
        if self.name not in self.available_names:
            raise EigenblockError("The onnx method needs a model: give --model FILE.onnx, or set EIGENBLOCK_MODEL.")

    @classmethod
    def from_options(
        cls,
        name: MethodName | str | None = None,
        model: Path | str | None = None,
        parameters: PaperParameters | Path | str | None = None,
    ) -> Self:
        """Interpret `--method`, `--model` and `--parameters`. Without `name`, the other two select the method.

        The paper method's files are read here, so that an invalid one raises EigenblockError before a window opens.
        """
        if not isinstance(name, str | None):
            raise TypeError(f"Expected a method's name, such as 'paper', not {type(name).__name__}.")
        if name and name not in MethodName:
            raise ValueError(f"Expected one of the methods {', '.join(MethodName)}, not {name!r}.")
        if parameters is not None and (name := name or MethodName.PAPER) != MethodName.PAPER:
            raise EigenblockError(f"The parameters belong to the paper method, but the {name} method is selected.")
        if isinstance(parameters, Path | str):
            parameters = PaperParameters.load(parameters)
        if model is None:
            return cls(MethodName(name or MethodName.LEARNED), paper_parameters=parameters)
        if Path(model).suffix.lower() != PAPER_MODEL_SUFFIX:
            return cls(MethodName(name or MethodName.ONNX), onnx_path=Path(model), paper_parameters=parameters)
        model_parameters = PaperModel.load(model).parameters
        name = MethodName(name or MethodName.PAPER)
        return cls(name, paper_model_path=Path(model), paper_parameters=parameters or model_parameters)

    @property
    def model_path(self) -> Path | None:
        """The selected method's model file, or None for a shipped model."""
        return {MethodName.PAPER: self.paper_model_path, MethodName.ONNX: self.onnx_path}.get(self.name)

    @property
    def available_names(self) -> list[MethodName]:
        """The methods that can be loaded with these files."""
        return [name for name in MethodName if name is not MethodName.ONNX or self.onnx_path]


DEFAULT_METHOD_SPEC = MethodSpec()


def load_method(
    name: MethodSpec | MethodName | str | None = None,
    model: Path | str | None = None,
    parameters: PaperParameters | Path | str | None = None,
) -> Method:
    """Load the method of a spec, or that of `MethodSpec.from_options`. Raise `ValueError` for an unknown name."""
    spec = name if isinstance(name, MethodSpec) else MethodSpec.from_options(name, model, parameters)
    match spec.name:
        case MethodName.LEARNED:
            return LearnedMethod()
        case MethodName.PAPER:
            return load_paper_method(spec)
        case MethodName.ONNX:
            assert spec.onnx_path
            return OnnxMethod(spec.onnx_path)


def load_paper_method(spec: MethodSpec) -> PaperMethod:
    """Load the paper method with the model and parameters of `spec`, whichever method `spec` names."""
    return PaperMethod(spec.paper_parameters, PaperModel.load(spec.paper_model_path) if spec.paper_model_path else None)
