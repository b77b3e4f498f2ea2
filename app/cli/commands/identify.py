"""`eigenblock identify`: detect and identify faces."""

from pathlib import Path
from typing import Annotated

import typer

from eigenblock.app.cli.event_outputs import MqttOption, WebhookOption, create_senders, deliver_sightings
from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.factories import create_method, create_snapshot_watcher
from eigenblock.app.cli.output import print_error, print_json, print_lines, track_progress
from eigenblock.app.cli.parameters import (
    GalleryOption,
    JsonOption,
    MethodOption,
    ModelOption,
    ParametersOption,
    RotationOption,
    StrictnessOption,
    parse_local_path,
    parse_non_empty,
    parse_person_name,
)
from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.events import get_default_station
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodSpec
from eigenblock.core.outputs.sightings import SightingKind
lazy from eigenblock.app.cli.annotation_writer import AnnotationWriter
lazy from eigenblock.app.cli.frame_record import FrameRecord, create_frame_record
lazy from eigenblock.app.cli.summary_table import SummaryTable
lazy from eigenblock.core.identification import expand_directories, identify_sources
lazy from eigenblock.core.pipeline import Pipeline
lazy from eigenblock.core.results import FrameResult
lazy from eigenblock.core.sources import SourceError


def identify_faces(
    source_locations: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE", parser=parse_non_empty, help="Images, videos, directories, URLs or cameras."),
    ],
    as_json: JsonOption = False,
    annotation_directory: Annotated[
        Path | None,
        typer.Option(
            "--annotate", metavar="DIR", parser=parse_local_path, help="Save each frame here, with boxes and names."
        ),
    ] = None,
    webhook_url: WebhookOption = None,
    mqtt_url: MqttOption = None,
    station_name: Annotated[
        str | None,
        typer.Option(
            "--station", metavar="NAME", parser=parse_person_name, help="The name in events. By default, HOST-identify."
        ),
    ] = None,
    as_video: Annotated[
        bool, typer.Option("--as-video", help="With --annotate, save a video as one MP4 file instead of as frames.")
    ] = False,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
    parameters_path: ParametersOption = None,
    strictness: StrictnessOption = Strictness.NORMAL,
) -> None:
    """Detect and identify the faces in images and videos."""
    station = station_name or f"{get_default_station()}-identify"  # distinct from a kiosk on the same host
    senders = create_senders(webhook_url, mqtt_url, station, SightingKind)
    if as_video and not annotation_directory:
        raise typer.BadParameter("It requires --annotate DIR.", param_hint="--as-video")
    sources = expand_directories(source_locations)
    annotation_writer = AnnotationWriter(annotation_directory, sources, as_video) if annotation_directory else None
    method = create_method(MethodSpec.from_options(method_name, model_path, parameters_path))
    watcher = create_snapshot_watcher(gallery_location, method)

    def create_pipeline() -> Pipeline:
        return Pipeline(method, watcher.value, strictness)

    def summarize_result(source: str, result: FrameResult) -> FrameRecord:
        if annotation_writer:
            annotation_writer.save_frame(source, result)
        return create_frame_record(redact_credentials(source), result)

    create_pipeline().warm_up()  # excludes kernel loading from the first frames' timings
    table, error_count = SummaryTable(), 0
    try:
        with (
            identify_sources(
                sources, create_pipeline, summarize_result, rotation_degrees, lambda: watcher.value
            ) as records,
            deliver_sightings(senders, station, lambda person_id: person_id in watcher.value.ids) as send_events,
        ):
            watcher.start()  # after the fork of the image workers
            for record in records if as_json else track_progress(records, "Frames"):
                if isinstance(record, SourceError):
                    error_count += 1
                    if as_json:
                        print_json({"source": record.source, "error": str(record)})
                    else:
                        print_error(record)
                    continue
                send_events(record)
                if as_json:
                    print_json(record)
                else:
                    table.add_record(record)
    finally:  # a live source ends only by KeyboardInterrupt
        watcher.stop()
        watcher.gallery.close()
        if lines := table.format_lines():
            print_lines(lines)
        if annotation_writer:
            annotation_writer.close()
    exit_command(error_count)
