"""`eigenblock bench`: per-stage timings."""

import math
from typing import Annotated

import typer

from eigenblock.app.cli.exit_status import EXIT_FAILURE, exit_command
from eigenblock.app.cli.factories import create_method, load_snapshot
from eigenblock.app.cli.output import format_table, print_error, print_json, print_line, print_lines
from eigenblock.app.cli.parameters import (
    GalleryOption,
    JsonOption,
    MethodOption,
    ModelOption,
    ParametersOption,
    RotationOption,
    parse_non_empty,
)
from eigenblock.core.methods import MethodSpec
lazy from eigenblock.core.demo.people import create_demo_face_crops
lazy from eigenblock.core.demo.source import DemoSource
lazy from eigenblock.core.evaluation.timing import measure_stage_times
lazy from eigenblock.core.matching.snapshot import GallerySnapshot
lazy from eigenblock.core.methods import Method
lazy from eigenblock.core.pipeline import Pipeline
lazy from eigenblock.core.results import FRAME_BUDGET_MS
lazy from eigenblock.core.sources import open_source

DEFAULT_FRAME_COUNT = 300
DEFAULT_MAX_SECONDS = 10


def run_benchmark(
    source_location: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            parser=parse_non_empty,
            help="An image, video, directory, URL or camera. By default, the demo.",
        ),
    ] = None,
    frame_count: Annotated[
        int | None,
        typer.Option(
            "--frames",
            min=1,
            metavar="N",
            help=f"The number of frames. By default {DEFAULT_FRAME_COUNT}, for at most {DEFAULT_MAX_SECONDS} seconds.",
        ),
    ] = None,
    as_json: JsonOption = False,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
) -> None:
    """Time each stage on this machine, against the budget for a frame."""
    is_demo = source_location is None
    if is_demo and rotation_degrees:
        raise typer.BadParameter("--rotate requires a SOURCE.")
    with open_source(source_location, rotation_degrees=rotation_degrees) if source_location else DemoSource() as source:
        method = create_method(MethodSpec.from_options(method_name, model_path, parameters_path))
        uses_demo_people = is_demo and gallery_location is None
        snapshot = _create_demo_snapshot(method) if uses_demo_people else load_snapshot(gallery_location, method)
        benchmark = measure_stage_times(
            source,
            lambda: Pipeline(method, snapshot),
            frame_count or DEFAULT_FRAME_COUNT,
            math.inf if frame_count else DEFAULT_MAX_SECONDS,
        )
    for error in benchmark.errors.values():
        print_error(error)
    if not benchmark.frame_count:
        raise typer.Exit(EXIT_FAILURE)

    percentiles_by_mode = {
        "fresh": benchmark.untracked.compute_percentiles(),
        "tracked": benchmark.tracked.compute_percentiles(),
    }
    faces_per_frame = round(benchmark.face_count / benchmark.frame_count, 2)
    if as_json:
        print_json(
            {
                "source": source.name,
                "method": method.name,
                "frames": benchmark.frame_count,
                "size": benchmark.frame_size,
                "faces_per_frame": faces_per_frame,
                "people": len(snapshot),
                "budget_ms": FRAME_BUDGET_MS,
                **percentiles_by_mode,
            }
        )
    else:
        width, height = benchmark.frame_size
        print_line(f"{source.name}, {width}x{height}, {method.name} method, one thread")
        print_line(
            f"Frames: {benchmark.frame_count}. Faces per frame: {faces_per_frame:g}. People enrolled: {len(snapshot)}."
        )
        for mode, percentiles_by_stage in percentiles_by_mode.items():
            if percentiles_by_stage:
                print_lines(["", *_format_stage_table(mode, percentiles_by_stage)])
    exit_command(len(benchmark.errors))


def _format_stage_table(mode: str, percentiles_by_stage: dict[str, dict[str, float]]) -> list[str]:
    title = f"{mode.capitalize()} frame".ljust(len("Tracked frame"))  # aligns the columns of both tables
    headers = title, "Median ms", "99th ms", f"99th, of the {FRAME_BUDGET_MS:g} ms budget"
    rows = (
        (stage, f"{ms['median']:.2f}", f"{ms['p99']:.2f}", f"{ms['p99'] / FRAME_BUDGET_MS:.1%}")
        for stage, ms in percentiles_by_stage.items()
    )
    return format_table(headers, rows, right_aligned=headers[1:])


def _create_demo_snapshot(method: Method) -> GallerySnapshot:
    people = [
        (name, name, [method.embedder.compute_descriptor(crop.image, crop.landmarks) for crop in crops])
        for name, crops in create_demo_face_crops(method).items()
        if crops
    ]
    return GallerySnapshot.from_people(method.embedder.model_version, people)
