"""Events as MQTT 5 messages with QoS 1. Unlike MQTT 3, version 5 reports a message that the broker rejects."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote

lazy import paho.mqtt.client as paho_client
lazy from paho.mqtt.enums import CallbackAPIVersion
lazy from paho.mqtt.reasoncodes import ReasonCode

from eigenblock.core.events import EventRecord
from eigenblock.core.outputs.home_assistant import build_discovery_message
from eigenblock.core.outputs.sender import (
    NETWORK_TIMEOUT_SECONDS,
    DeliveryError,
    OutputConfigurationError,
    describe_network_error,
    parse_output_url,
)

USERNAME_VARIABLE = "EIGENBLOCK_MQTT_USERNAME"
PASSWORD_VARIABLE = "EIGENBLOCK_MQTT_PASSWORD"
DEFAULT_PORT_BY_SCHEME = {"mqtt": 1883, "mqtts": 8883}
MAX_TOPIC_PREFIX_LENGTH = 1000
ONLINE, OFFLINE = b"online", b"offline"
CONNECT_MESSAGE_ID = 0  # never the id of a published message


def get_node_id(station: str) -> str:
    """Return `station` in the characters that topics and discovery ids allow. A hash keeps altered names distinct."""
    node_id = re.sub("[^A-Za-z0-9_-]", "_", station)
    return node_id if node_id == station else f"{node_id}-{hashlib.sha256(station.encode()).hexdigest()[:8]}"


class MqttSender:
    """Runs the client's network loop on the calling thread.

    A client is discarded after any failure: it would resend its unacknowledged message, even after an erasure.
    """

    name = "mqtt"

    def __init__(
        self, url: str, station: str, event_kinds: Iterable[str], timeout_seconds: float = NETWORK_TIMEOUT_SECONDS
    ) -> None:
        hint = f"Put credentials in {USERNAME_VARIABLE} and {PASSWORD_VARIABLE}."
        self._url = parse_output_url(url, DEFAULT_PORT_BY_SCHEME, hint)
        self.label = f"{self._url.scheme}://{self._url.netloc}"
        prefix = unquote(self._url.path).strip("/") or "eigenblock"
        if re.search("[+#$?]", prefix + url) or not prefix.isprintable() or len(prefix) > MAX_TOPIC_PREFIX_LENGTH:
            raise OutputConfigurationError(
                f"The path of an MQTT URL is a topic prefix: at most {MAX_TOPIC_PREFIX_LENGTH} printable characters, "
                "without +, #, $ or ?."
            )
        self._username, self._password = os.environ.get(USERNAME_VARIABLE), os.environ.get(PASSWORD_VARIABLE)
        if self._password and not self._username:
            raise OutputConfigurationError(f"{PASSWORD_VARIABLE} is set, but {USERNAME_VARIABLE} is not.")
        if not find_spec("paho"):
            raise OutputConfigurationError("An MQTT output needs: pip install 'eigenblock[mqtt]'")
        node_id = get_node_id(station)
        self._event_topic, self._status_topic = f"{prefix}/{node_id}/events", f"{prefix}/{node_id}/status"
        self._discovery = build_discovery_message(station, node_id, self._event_topic, self._status_topic, event_kinds)
        self._timeout_seconds = timeout_seconds
        self._client: paho_client.Client | None = None
        self._reason_by_message_id: dict[int, ReasonCode] = {}

    def maintain_connection(self) -> None:
        if self._client and self._client.loop(0) != paho_client.MQTT_ERR_SUCCESS:
            self._discard_client()
        with self._use_client():
            pass

    def send_record(self, record: EventRecord) -> None:
        with self._use_client() as client:
            self._wait_for_acknowledgment(client, client.publish(self._event_topic, json.dumps(record), qos=1).mid)

    def close(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.publish(self._status_topic, OFFLINE, retain=True)
                self._client.disconnect()
        self._discard_client()

    @contextmanager
    def _use_client(self) -> Iterator[paho_client.Client]:
        try:
            yield self._client or self._connect_client()
        except OSError as error:
            self._discard_client()
            raise DeliveryError(describe_network_error(error)) from None
        except DeliveryError:
            self._discard_client()
            raise

    def _connect_client(self) -> paho_client.Client:
        client = paho_client.Client(
            CallbackAPIVersion.VERSION2, protocol=paho_client.MQTTv5, reconnect_on_failure=False
        )
        self._client, reasons = client, self._reason_by_message_id
        client.on_connect = lambda _client, _data, _flags, reason, _: reasons.update({CONNECT_MESSAGE_ID: reason})
        client.on_publish = lambda _client, _data, message_id, reason, _: reasons.update({message_id: reason})
        client.on_message = self._restore_status
        client.connect_timeout = self._timeout_seconds
        client.will_set(self._status_topic, OFFLINE, retain=True)
        if self._username:
            client.username_pw_set(self._username, self._password)
        if self._url.scheme == "mqtts":
            client.tls_set()
        client.connect(str(self._url.hostname), self._url.port or DEFAULT_PORT_BY_SCHEME[self._url.scheme])
        self._wait_for_acknowledgment(client, CONNECT_MESSAGE_ID)
        # QoS 0, so that a broker that denies these topics still receives the events.
        discovery_topic, discovery_payload = self._discovery
        client.publish(discovery_topic, json.dumps(discovery_payload), retain=True)
        client.publish(self._status_topic, ONLINE, retain=True)
        client.subscribe(self._status_topic)
        return client

    def _restore_status(self, client: paho_client.Client, _: Any, message: paho_client.MQTTMessage) -> None:
        """After a power failure, the previous connection's will can arrive after this connection's status."""
        if message.payload == OFFLINE and not message.retain:
            client.publish(self._status_topic, ONLINE, retain=True)

    def _wait_for_acknowledgment(self, client: paho_client.Client, message_id: int) -> None:
        deadline, is_connected = time.monotonic() + self._timeout_seconds, True
        while (reason := self._reason_by_message_id.get(message_id)) is None:
            if not is_connected:
                raise DeliveryError("the broker closed the connection")
            if (remaining_seconds := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            is_connected = client.loop(remaining_seconds) == paho_client.MQTT_ERR_SUCCESS
        self._reason_by_message_id.clear()
        if reason.is_failure:
            raise DeliveryError(f"the broker responded: {reason}")

    def _discard_client(self) -> None:
        if self._client and (connection := self._client.socket()):
            connection.close()
        self._client = None
        self._reason_by_message_id.clear()
