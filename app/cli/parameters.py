"""Options and argument parsers that several commands share.

Every option is declared with an explicit string, so renaming a Python parameter cannot change the interface.
"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from eigenblock.core.common.text import InvalidNameError, normalize_name
from eigenblock.core.common.urls import is_url
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName

SOURCE_METAVAR = "CAMERA|VIDEO|FOLDER|URL"


def parse_non_empty(text: str) -> str:
    """Reject "", so that an unset shell variable never selects the current directory or the default gallery."""
    if not text:
        raise typer.BadParameter("The value is empty.")
    return text


def parse_local_path(text: str) -> Path:
    """Reject a URL: `Path` would collapse its "//", and its credentials would then no longer be redacted."""
    if is_url(text):
        raise typer.BadParameter("Expected a file or a directory, not a URL.")
    return Path(parse_non_empty(text))


def parse_existing_directory(text: str) -> Path:
    directory = parse_local_path(text)
    if not directory.is_dir():
        raise typer.BadParameter(f"The directory {directory} does not exist.")
    return directory


def parse_person_name(text: str) -> str:
    try:
        return normalize_name(text)
    except InvalidNameError as error:
        raise typer.BadParameter(str(error)) from None


STRICTNESS_OPTION = typer.Option("--strictness", help="How high a match must score before a face is named.")

MethodOption = Annotated[
    MethodName | None,
    typer.Option(
        "--method",
        envvar="EIGENBLOCK_METHOD",
        show_default=False,
        help="The learned method, the papers' own, or an ONNX network. By default, the method of --model, or learned.",
    ),
]
ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        parser=parse_local_path,
        envvar="EIGENBLOCK_MODEL",
        metavar="FILE",
        show_default=False,
        help="A model from `eigenblock train` (.npz), or the face network of the onnx method.",
    ),
]
ParametersOption = Annotated[
    Path | None,
    typer.Option(
        "--parameters",
        parser=parse_local_path,
        metavar="FILE",
        show_default=False,
        help="The paper method's parameters, as a TOML file that the inspector saves.",
    ),
]
StrictnessOption = Annotated[Strictness, STRICTNESS_OPTION]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON.")]
GalleryOption = Annotated[
    str | None,
    typer.Option(
        "--gallery",
        parser=parse_non_empty,
        envvar="EIGENBLOCK_GALLERY",
        metavar="PATH",
        show_default=False,
        help="The gallery's file, or a postgresql:// URL. By default, the file in your data directory.",
    ),
]
RotationOption = Annotated[
    Literal[0, 90, 180, 270],
    typer.Option("--rotate", help="Rotate each frame clockwise by this many degrees, as for a sideways camera."),
]
