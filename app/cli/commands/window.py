"""`eigenblock window`, which is the default command, and `eigenblock demo`."""

from typing import Annotated

import typer

from eigenblock.app.cli.parameters import (
    SOURCE_METAVAR,
    STRICTNESS_OPTION,
    GalleryOption,
    MethodOption,
    ModelOption,
    ParametersOption,
    RotationOption,
    StrictnessOption,
)
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodSpec
lazy from eigenblock.app.live.launch import run_live_window
lazy from eigenblock.app.live.settings import WindowSettings, get_settings_path
lazy from eigenblock.app.live.window import LiveWindow
lazy from eigenblock.app.runtime.startup import start_qt
lazy from eigenblock.core.demo.source import DemoSource
lazy from eigenblock.core.sources import open_source


def open_live_window(
    source_location: Annotated[
        str | None,
        typer.Option(
            "--source",
            metavar=SOURCE_METAVAR,
            show_default=False,
            help="By default, the source last selected in the window, or else the first camera.",
        ),
    ] = None,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
    strictness: Annotated[Strictness | None, STRICTNESS_OPTION] = None,
) -> None:
    """Open the live window. This is the default command."""
    method_options = method_name, model_path, parameters_path
    method_spec = MethodSpec.from_options(*method_options) if any(method_options) else None
    start_qt()
    source = None if source_location is None else open_source(source_location, rotation_degrees=rotation_degrees)
    window = LiveWindow(WindowSettings(get_settings_path()), method_spec, strictness)
    run_live_window(window, gallery_location, source, rotation_degrees=rotation_degrees)


def run_demo(
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
    strictness: StrictnessOption = Strictness.NORMAL,
) -> None:
    """Play a synthetic scene that needs no camera, with a temporary gallery."""
    method_spec = MethodSpec.from_options(method_name, model_path, parameters_path)
    start_qt()
    source = DemoSource()
    run_live_window(LiveWindow(WindowSettings(None), method_spec, strictness), gallery_location, source)
