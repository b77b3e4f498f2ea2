"""The MQTT discovery message from which Home Assistant creates a device for a station."""

from collections.abc import Iterable

DISCOVERY_PREFIX = "homeassistant"
# An event entity requires the key `event_type`, and stores the other keys as attributes.
VALUE_TEMPLATE = "{{ dict(value_json, event_type=value_json.event) | to_json }}"


def build_discovery_message(
    station: str, node_id: str, event_topic: str, status_topic: str, event_kinds: Iterable[str]
) -> tuple[str, dict[str, object]]:
    """Return the topic and payload that declare one event entity."""
    unique_id = f"eigenblock_{node_id}"
    return f"{DISCOVERY_PREFIX}/event/{unique_id}/config", {
        "name": "Event",
        "unique_id": unique_id,
        "state_topic": event_topic,
        "availability_topic": status_topic,
        "qos": 1,
        "event_types": list(event_kinds),
        "value_template": VALUE_TEMPLATE,
        "device": {"identifiers": [unique_id], "name": f"Eigenblock {station}", "manufacturer": "Eigenblock"},
        "origin": {"name": "Eigenblock"},
    }
