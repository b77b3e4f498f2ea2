"""`eigenblock inspect`: open the inspector, or export its panels."""

from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.factories import REBUILD_DESCRIPTION
from eigenblock.app.cli.output import print_line, show_progress
from eigenblock.app.cli.parameters import (
    GalleryOption,
    MethodOption,
    ModelOption,
    ParametersOption,
    RotationOption,
    StrictnessOption,
)
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodSpec
lazy from eigenblock.app.inspector.export import export_scene
lazy from eigenblock.app.inspector.window import InspectorWindow
lazy from eigenblock.app.runtime.startup import run_event_loop, start_qt
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.inspection.inspector import Inspector
lazy from eigenblock.core.inspection.scene import Scene
lazy from eigenblock.core.sources import open_source


def inspect_source(
    source_location: Annotated[
        str, typer.Argument(metavar="SOURCE", help="An image, video, directory, camera or URL.")
    ],
    output_directory: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", file_okay=False, help="Open no window: save the panels and arrays here."),
    ] = None,
    frame_index: Annotated[int, typer.Option("--frame", min=0, help="With --out: the frame's index, from 0.")] = 0,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
    strictness: StrictnessOption = Strictness.NORMAL,
) -> None:
    """Show every block, vote and histogram behind a decision."""
    if frame_index and output_directory is None:
        raise typer.BadParameter("--frame requires --out; in the window, use the timeline.")
    method_spec = MethodSpec.from_options(method_name, model_path, parameters_path)
    source = open_source(source_location, rotation_degrees=rotation_degrees)
    start_qt(offscreen=output_directory is not None)
    with Gallery(gallery_location) as gallery:
        if output_directory is None:
            window = InspectorWindow(method_spec, gallery, strictness)
            window.open_source(source)
            run_event_loop(window)
        else:
            with show_progress(REBUILD_DESCRIPTION) as report_progress:
                inspector = Inspector(gallery, strictness, report_progress)
                inspector.prepare_pipeline(method_spec)
            with source:
                inspection = inspector.inspect_frame_at(source, frame_index)
            for path in export_scene(Scene(inspection), output_directory):
                print_line(path)
