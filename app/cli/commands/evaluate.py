"""`eigenblock evaluate`: error rates on a directory of labeled people."""

import os
from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.factories import create_method
from eigenblock.app.cli.output import format_table, print_error, print_json, print_line, print_lines, track_progress
from eigenblock.app.cli.parameters import (
    JsonOption,
    MethodOption,
    ModelOption,
    ParametersOption,
    RotationOption,
    StrictnessOption,
    parse_existing_directory,
)
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, MethodSpec
lazy from eigenblock.app.cli.calibration import run_calibration
lazy from eigenblock.core.evaluation.metrics import RATE_TITLES
lazy from eigenblock.core.evaluation.protocol import EvaluationPlan, run_evaluation
lazy from eigenblock.core.evaluation.recognizer import PipelineRecognizer
lazy from eigenblock.core.evaluation.report import write_report


def _validate_report_path(path: Path | None) -> Path | None:
    """Fail before the long run. The suffix check also keeps a typo from overwriting an image or a gallery."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("The file name must end in .html.")
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise typer.BadParameter(f"The directory {path.parent} does not exist, or is read-only.")
    return path


def evaluate_directory(
    people_directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", parser=parse_existing_directory, help="A directory with a subdirectory per person."
        ),
    ],
    as_json: JsonOption = False,
    report_path: Annotated[
        Path | None,
        typer.Option(
            "--report",
            metavar="FILE.html",
            dir_okay=False,
            callback=_validate_report_path,
            help="Write an HTML report with error curves and the worst errors.",
        ),
    ] = None,
    enrolled_file_count: Annotated[
        int, typer.Option("--enroll", min=1, metavar="N", help="Enroll each person's first N files.")
    ] = 3,
    gallery_size: Annotated[
        int | None,
        typer.Option(
            "--gallery-size", min=1, metavar="N", help="People per gallery. By default, three quarters of them."
        ),
    ] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Instead, write the thresholds of the ONNX model from these people.")
    ] = False,
    rotation_degrees: RotationOption = 0,
    _gallery_location: Annotated[
        str | None, typer.Option("--gallery", metavar="PATH", help="Ignored: your gallery is not opened.")
    ] = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
    strictness: StrictnessOption = Strictness.NORMAL,
) -> None:
    """Measure identification and impostor rejection on your own images."""
    method_spec = MethodSpec.from_options(method_name, model_path, parameters_path)
    plan = EvaluationPlan(enrolled_file_count, gallery_size=gallery_size, rotation_degrees=rotation_degrees)
    if calibrate:
        if method_spec.name is not MethodName.ONNX or method_spec.onnx_path is None:
            raise typer.BadParameter("--calibrate requires the onnx method and --model FILE.onnx.")
        if report_path or gallery_size:
            raise typer.BadParameter("--calibrate takes neither --report nor --gallery-size. Evaluate afterwards.")
        run_calibration(method_spec.onnx_path, people_directory, plan, as_json)
        return
    method = create_method(method_spec)
    recognizer = PipelineRecognizer(method, strictness)
    evaluation = run_evaluation(recognizer, people_directory, plan, track_progress)
    rates = evaluation.metrics.compute_rates()
    settings = f"{method.name.label} method, {strictness} strictness."
    if as_json:
        print_json(
            {
                "source": str(people_directory),
                "method": method.name,
                "strictness": strictness,
                "people": len(evaluation.enrolled_files),
                "gallery_sizes": evaluation.gallery_sizes,
                **{
                    key: {"count": rate.count, "total": rate.total, "percent": rate.percent}
                    for key, rate in rates.items()
                },
                "refused": [{"source": error.source, "error": str(error)} for error in evaluation.errors],
            }
        )
    else:
        for error in evaluation.errors:
            print_error(error)
        print_line(f"{evaluation.summary} {settings}")
        headers = "", "Rate", "Count", "Out of"
        rows = ((RATE_TITLES[key], rate, f"{rate.count:,}", f"{rate.total:,}") for key, rate in rates.items())
        print_lines(["", *format_table(headers, rows, right_aligned=headers[1:])])
    if report_path:
        write_report(report_path, evaluation, people_directory.resolve().name, settings, recognizer.find_face_box)
    exit_command(len(evaluation.errors))
