"""The `--webhook` and `--mqtt` options, and the objects that they select."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from eigenblock.app.cli.output import print_error
from eigenblock.core.errors import EigenblockError
lazy from eigenblock.app.cli.frame_record import FrameRecord
lazy from eigenblock.core.events import EventRecord
lazy from eigenblock.core.outputs.dispatcher import Dispatcher
lazy from eigenblock.core.outputs.mqtt import MqttSender
lazy from eigenblock.core.outputs.queues import MemoryQueue
lazy from eigenblock.core.outputs.sender import Sender
lazy from eigenblock.core.outputs.sightings import SightingAggregator
lazy from eigenblock.core.outputs.webhook import WebhookSender

WEBHOOK_HELP = "POST each event to this URL, signed with the secret in EIGENBLOCK_WEBHOOK_SECRET."
MQTT_HELP = "Publish each event to this broker, as mqtt[s]://HOST[:PORT][/PREFIX], with Home Assistant discovery."


def _create_url_option(name: str, help_text: str, variable: str | None = None) -> Any:
    return typer.Option(name, metavar="URL", envvar=variable, show_default=False, help=help_text)


# Only the kiosk reads the variables, so that an `identify` in the same shell sends nothing to the kiosk's receivers.
KioskWebhookOption = Annotated[str | None, _create_url_option("--webhook", WEBHOOK_HELP, "EIGENBLOCK_WEBHOOK")]
KioskMqttOption = Annotated[str | None, _create_url_option("--mqtt", MQTT_HELP, "EIGENBLOCK_MQTT")]
WebhookOption = Annotated[str | None, _create_url_option("--webhook", WEBHOOK_HELP)]
MqttOption = Annotated[str | None, _create_url_option("--mqtt", MQTT_HELP)]


def create_senders(
    webhook_url: str | None, mqtt_url: str | None, station: str, event_kinds: Iterable[str]
) -> list[Sender]:
    senders: list[Sender] = []
    if webhook_url is not None:
        senders.append(WebhookSender(webhook_url))
    if mqtt_url is not None:
        senders.append(MqttSender(mqtt_url, station, event_kinds))
    return senders


def print_delivery_status(message: str) -> None:
    print_error(f"eigenblock: {message}")


@contextmanager
def deliver_sightings(
    senders: Sequence[Sender], station: str, is_enrolled: Callable[[str], bool]
) -> Iterator[Callable[[FrameRecord], None]]:
    """Provide a function that takes each frame's record. On exit, raise if any resulting event is undelivered."""
    if not senders:
        yield lambda _: None
        return
    aggregator, queues = SightingAggregator(station), [MemoryQueue(is_enrolled) for _ in senders]
    with ExitStack() as stack:
        dispatchers = [
            stack.enter_context(Dispatcher(queue, sender, print_delivery_status))
            for queue, sender in zip(queues, senders, strict=True)
        ]

        def queue_events(records: Iterable[EventRecord]) -> None:
            for record in records:
                for queue, dispatcher in zip(queues, dispatchers, strict=True):
                    queue.append(record)
                    dispatcher.notify()

        yield lambda frame: queue_events(aggregator.add_frame(frame["source"], frame["frame"], frame["faces"]))
        queue_events(aggregator.end_source())
    counts = [
        f"{queue.undelivered_count:,} for {sender.label}"
        for queue, sender in zip(queues, senders, strict=True)
        if queue.undelivered_count
    ]
    if counts:
        raise EigenblockError(f"Undelivered events: {', '.join(counts)}.")
