import json
import subprocess
from contextlib import closing

import pytest
from support.gallery import enroll_person
from support.waiting import wait_until

from eigenblock.core.outputs import mqtt
from eigenblock.core.outputs.dispatcher import deliver_gallery_events
from eigenblock.core.outputs.mqtt import MqttSender, get_node_id
from eigenblock.core.outputs.sender import DeliveryError, OutputConfigurationError


def create_sender(url):
    return MqttSender(url, "door", ["checked_in"])


def test_events_survive_broker_restart_in_order(gallery, broker, tmp_path):
    broker.start()
    messages, statuses = broker.subscribe("eigenblock/door/events"), []
    with deliver_gallery_events(gallery, "door", [create_sender(broker.url)], statuses.append):
        enroll_person(gallery, "Ada")
        wait_until(lambda: messages)
        broker.stop()
        erased_person = enroll_person(gallery, "Erased")
        enroll_person(gallery, "Grace")
        wait_until(lambda: statuses)
    with gallery.change() as transaction:
        transaction.forget(erased_person.id)
    broker.start()
    messages = broker.subscribe("eigenblock/door/events")
    with deliver_gallery_events(gallery, "door", [create_sender(broker.url)], statuses.append):
        wait_until(lambda: any(b"forgotten" in message.payload for message in messages))
    names = [json.loads(message.payload).get("name") for message in messages]
    assert names in (["Grace", None], ["Ada", "Grace", None])  # the broker may stop before it acknowledges Ada
    assert all(message.qos == 1 for message in messages)


def test_discovery_and_status_are_retained_but_events_are_not(broker):
    broker.start()
    with closing(create_sender(f"{broker.url}/club/hall")) as sender:
        sender.send_record({"id": "1"})
        messages = broker.subscribe("#")
        wait_until(lambda: len(messages) == 2)
    wait_until(lambda: messages[-1].payload == b"offline")
    retained = {message.topic: message.payload for message in messages if message.retain}
    configuration = json.loads(retained.pop("homeassistant/event/eigenblock_door/config"))
    assert retained == {configuration["availability_topic"]: b"online"}
    assert (configuration["state_topic"], configuration["event_types"]) == ("club/hall/door/events", ["checked_in"])


def test_sender_reconnects_and_republishes_discovery(broker):
    broker.start()
    with closing(create_sender(broker.url)) as sender:
        sender.maintain_connection()
        broker.stop()
        broker.start()
        messages = broker.subscribe("homeassistant/#")
        wait_until(lambda: sender.maintain_connection() or messages)


def test_status_is_restored_after_will_of_previous_connection(broker):
    broker.start()
    previous = create_sender(broker.url)
    previous.send_record({"id": "1"})
    with closing(create_sender(broker.url)) as sender:
        sender.send_record({"id": "2"})
        messages = broker.subscribe("eigenblock/door/status")
        previous._discard_client()
        wait_until(lambda: sender.maintain_connection() or len(messages) == 3)
        assert [message.payload for message in messages] == [b"online", b"offline", b"online"]


def test_credentials_and_denied_topic(broker, tmp_path, monkeypatch):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "passwords", "kiosk", "correct"], check=True)
    (tmp_path / "acl").write_text("user kiosk\ntopic write allowed/door/events\n")
    broker.start(f"password_file {tmp_path}/passwords", f"acl_file {tmp_path}/acl")
    monkeypatch.setenv("EIGENBLOCK_MQTT_USERNAME", "kiosk")
    for password, prefix in ("wrong", "allowed"), ("correct", "denied"):
        monkeypatch.setenv("EIGENBLOCK_MQTT_PASSWORD", password)
        with pytest.raises(DeliveryError, match=r"^the broker responded: Not authorized$"):
            create_sender(f"{broker.url}/{prefix}").send_record({"id": "1"})
    with closing(create_sender(f"{broker.url}/allowed")) as sender:
        sender.send_record({"id": "1"})


def test_tls_verifies_certificate(broker, certificate, monkeypatch):
    broker.start("allow_anonymous true", f"certfile {certificate[0]}", f"keyfile {certificate[1]}")
    with closing(create_sender(broker.url.replace("mqtt", "mqtts"))) as sender:
        with pytest.raises(DeliveryError, match="certificate verify failed"):
            sender.send_record({"id": "1"})
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
        sender.send_record({"id": "1"})


@pytest.mark.parametrize("url", ["http://host", "mqtt://u:hidden@host", "mqtt://host/+", "mqtt://host/%00", "mqtt://"])
def test_invalid_url(url):
    with pytest.raises(OutputConfigurationError) as error:
        create_sender(url)
    assert "hidden" not in str(error.value)


def test_missing_extra(monkeypatch):
    monkeypatch.setattr(mqtt, "find_spec", lambda _: None)
    with pytest.raises(OutputConfigurationError, match=r"eigenblock\[mqtt\]"):
        create_sender("mqtt://127.0.0.1")


def test_node_ids_are_distinct_and_have_no_wildcards():
    node_ids = {get_node_id(station) for station in ("a_b", "a/b", "a#b", "正门", "后门")}
    assert len(node_ids) == 5
    assert all(node_id.isascii() and not set("/#") & set(node_id) for node_id in node_ids)
