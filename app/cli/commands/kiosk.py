"""`eigenblock kiosk`: the full-screen check-in station."""

import os
import sys
from contextlib import ExitStack
from typing import Annotated

import typer
lazy from wakepy import keep

from eigenblock.app.cli.event_outputs import KioskMqttOption, KioskWebhookOption, create_senders, print_delivery_status
from eigenblock.app.cli.output import print_error, print_line
from eigenblock.app.cli.parameters import SOURCE_METAVAR, GalleryOption, MethodOption, ModelOption, RotationOption
from eigenblock.core.common.text import normalize_name
from eigenblock.core.errors import EigenblockError
from eigenblock.core.events import EventKind
from eigenblock.core.methods import DEFAULT_METHOD_SPEC, MethodName, MethodSpec, load_method
lazy from eigenblock.app.kiosk.window import STILL_IMAGE_CAUSE, KioskWindow
lazy from eigenblock.app.runtime.startup import run_event_loop, start_qt
lazy from eigenblock.core.gallery.backups.scheduler import BackupScheduler
lazy from eigenblock.core.gallery.errors import GalleryUnavailableError
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.operator_pin import set_pin
lazy from eigenblock.core.kiosk.services import KioskServices
lazy from eigenblock.core.outputs.dispatcher import deliver_gallery_events
lazy from eigenblock.core.outputs.json_lines import JsonLinesWriter
lazy from eigenblock.core.sources import CameraSource, ImageSource, Source, SourceError, list_cameras, open_source


def run_kiosk(
    source_location: Annotated[
        str | None,
        typer.Option("--source", metavar=SOURCE_METAVAR, show_default=False, help="By default, the first camera."),
    ] = None,
    write_events: Annotated[
        bool, typer.Option("--events", help="Write each enrollment and check-in as a line of JSON.")
    ] = False,
    webhook_url: KioskWebhookOption = None,
    mqtt_url: KioskMqttOption = None,
    station_name: Annotated[
        str | None,
        typer.Option("--station", metavar="NAME", help="This station's name in the log. By default, the host name."),
    ] = None,
    reset_pin: Annotated[bool, typer.Option("--reset-pin", help="Prompt for a new operator PIN, and exit.")] = False,
    rotation_degrees: RotationOption = 0,
    gallery_location: GalleryOption = None,
    method_name: MethodOption = None,
    model_path: ModelOption = None,
) -> None:
    """Run the full-screen station where visitors register and check in."""
    method_spec = DEFAULT_METHOD_SPEC if reset_pin else _select_method(MethodSpec.from_options(method_name, model_path))
    with (
        Gallery(gallery_location) as gallery,
        BackupScheduler(gallery_location, _print_backup_error),
        ExitStack() as stack,
    ):
        services = (
            KioskServices(gallery, station=normalize_name(station_name)) if station_name else KioskServices(gallery)
        )
        if reset_pin:
            _prompt_for_pin(services)
            return
        senders = create_senders(webhook_url, mqtt_url, services.station, EventKind)
        stack.enter_context(deliver_gallery_events(gallery, services.station, senders, print_delivery_status))
        if write_events:
            writer = stack.enter_context(JsonLinesWriter(sys.stdout, services.station, _handle_event_write_error))
            gallery.events.subscribe(writer.write_event)
        _run_window(services, source_location, rotation_degrees, method_spec)


def _select_method(method_spec: MethodSpec) -> MethodSpec:
    """Raise for an unusable model here, not behind the locked window."""
    if method_spec.name is MethodName.PAPER:
        print_error("eigenblock: the paper method is too inaccurate for check-ins. The kiosk uses the learned method.")
        return DEFAULT_METHOD_SPEC
    if method_spec.name is MethodName.ONNX and (hint := load_method(method_spec).calibration_hint):
        raise EigenblockError(hint)
    return method_spec


def _run_window(
    services: KioskServices, source_location: str | None, rotation_degrees: int, method_spec: MethodSpec
) -> None:
    try:
        services.gallery.get_revision()  # raises for an invalid file here, not behind the locked window
    except GalleryUnavailableError as error:
        print_error(f"eigenblock: {error}\nThe station keeps retrying. Ctrl-C stops it.")
    start_qt()
    source = _open_kiosk_source(source_location, rotation_degrees)
    with keep.presenting(on_fail="pass") as sleep_inhibitor:
        if not sleep_inhibitor.active:
            print_error("eigenblock: cannot inhibit screen sleep. Disable screen blanking in the system settings.")
        run_event_loop(KioskWindow(services, source, method_spec=method_spec))


def _open_kiosk_source(source_location: str | None, rotation_degrees: int) -> Source:
    if source_location:
        source = open_source(source_location, rotation_degrees=rotation_degrees)
        if isinstance(source, ImageSource):
            raise SourceError(source.name, f"is {STILL_IMAGE_CAUSE}. Give --source a camera, a stream or a video.")
        return source
    first_camera_index = next((camera.index for camera in list_cameras()), 0)
    return CameraSource(first_camera_index, rotation_degrees=rotation_degrees)


def _print_backup_error(message: str) -> None:
    print_error(f"eigenblock: the backups were not updated. {message}")


def _prompt_for_pin(services: KioskServices) -> None:
    """Replace the PIN. If it were only deleted, a running station would let its next visitor choose one."""
    set_pin(services, typer.prompt("New operator PIN", hide_input=True, confirmation_prompt=True))
    print_line(f"The operator PIN of {services.gallery.label} is set.")


def _handle_event_write_error(error: OSError) -> None:
    print_error(f"eigenblock: events are no longer written ({error.strerror}). The log still has every check-in.")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # so that the flush at exit does not fail too
