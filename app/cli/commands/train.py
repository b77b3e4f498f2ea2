"""`eigenblock train`: learn the paper method's eigen-blocks and template."""

import os
from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.output import print_error, print_line, track_progress
from eigenblock.app.cli.parameters import ParametersOption, parse_existing_directory, parse_local_path
from eigenblock.core.errors import EigenblockError
from eigenblock.core.methods import PAPER_MODEL_SUFFIX
lazy from eigenblock.core.methods.paper_parameters import PaperParameters
lazy from eigenblock.core.training.paper_model import MIN_FACE_COUNT, collect_training_set, train_paper_model


def _parse_model_path(text: str) -> Path:
    """Fail before the long run. The suffix check also keeps a typo from overwriting an image or a gallery."""
    path = parse_local_path(text)
    if path.suffix.lower() != PAPER_MODEL_SUFFIX:
        raise typer.BadParameter(f"The file name must end in {PAPER_MODEL_SUFFIX}.")
    if path.is_dir():
        raise typer.BadParameter(f"{path} is a directory.")
    if not os.access(parse_existing_directory(str(path.parent)), os.W_OK):
        raise typer.BadParameter(f"The directory {path.parent} is not writable.")
    return path


def train_model(
    image_directory: Annotated[
        Path,
        typer.Argument(metavar="DIR", parser=parse_existing_directory, help="Face images, in any subdirectories."),
    ],
    model_path: Annotated[
        Path, typer.Option("--out", metavar="FILE.npz", parser=_parse_model_path, help="The model to write.")
    ],
    parameters_path: ParametersOption = None,
) -> None:
    """Learn the paper method's eigen-blocks and template from your own images."""
    parameters = PaperParameters.load(parameters_path) if parameters_path else PaperParameters()
    training_set = collect_training_set(image_directory, track_progress)
    for error in training_set.errors:
        print_error(error)
    face_count = len(training_set.aligned_faces)
    summary = f"Images read: {training_set.image_count:,}. Frontal faces: {face_count:,}."
    if face_count < MIN_FACE_COUNT:
        raise EigenblockError(f"{image_directory}: training needs at least {MIN_FACE_COUNT} frontal faces. {summary}")
    train_paper_model(training_set.aligned_faces, parameters).save(model_path)
    print_line(summary)
    print_line(f"Wrote {model_path}. Use it with --model.")
    exit_command(len(training_set.errors))
