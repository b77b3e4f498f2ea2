import json
import signal
import subprocess

import pytest
from support.cli import CLI_COMMAND, run_cli
from support.gallery import enroll_person
from support.outputs import WEBHOOK_SECRET, broker, fast_retries, receiver  # noqa: F401
from support.sources import IMAGE_DIRECTORY, create_scene, write_video
from support.waiting import TIMEOUT_SECONDS, wait_until

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.outputs.queues import MemoryQueue

# ruff: noqa: F811

KNOWN_IMAGE, UNKNOWN_IMAGE = IMAGE_DIRECTORY / "orl/s05/01.png", IMAGE_DIRECTORY / "astronaut.jpg"


def test_identify_delivers_to_both_outputs(receiver, broker):
    broker.start()
    messages = broker.subscribe("eigenblock/hall/events")
    assert run_cli("enroll", "Ada", KNOWN_IMAGE).status == 0
    options = "--webhook", receiver.url, "--mqtt", broker.url, "--station", "hall"
    assert run_cli("identify", UNKNOWN_IMAGE, KNOWN_IMAGE, *options).status == 0
    assert [(each["event"], each["name"], each["source"]) for each in receiver.records] == [
        ("unidentified", None, str(UNKNOWN_IMAGE)),
        ("identified", "Ada", str(KNOWN_IMAGE)),
    ]
    wait_until(lambda: len(messages) == 2)
    assert [json.loads(message.payload) for message in messages] == receiver.records


def test_identify_fails_for_undelivered_events_without_printing_secrets(receiver):
    receiver.status = 500
    result = run_cli("identify", "--json", KNOWN_IMAGE, "--webhook", f"{receiver.url}/hidden?a=hidden")
    assert (result.status, len(result.json_lines)) == (1, 1)
    assert f"Undelivered events: 1 for {receiver.url}." in result.stderr
    assert "hidden" not in result.stderr
    assert WEBHOOK_SECRET not in result.stderr


def test_memory_queue_skips_erased_people():
    queue = MemoryQueue(lambda person_id: person_id != "erased")
    for person_id in ("erased", None):
        queue.append({"person_id": person_id})
    assert (queue.get_first(), queue.undelivered_count) == ({"person_id": None}, 1)


@pytest.mark.parametrize("command", [["kiosk"], ["identify", KNOWN_IMAGE], ["autostart", "install"]])
def test_webhook_requires_secret(receiver, monkeypatch, command):
    monkeypatch.delenv("EIGENBLOCK_WEBHOOK_SECRET")
    result = run_cli(*command, "--webhook", receiver.url)
    assert result.status == 1
    assert "EIGENBLOCK_WEBHOOK_SECRET" in result.stderr


def test_kiosk_process_delivers_events_of_other_processes(receiver, broker, tmp_path):
    broker.start()
    statuses, messages = broker.subscribe("eigenblock/door/status"), broker.subscribe("eigenblock/door/events")
    video_path = write_video(tmp_path / "door.avi", [create_scene()] * 2)
    options = "--source", video_path, "--station", "door", "--webhook", receiver.url, "--mqtt", broker.url
    with subprocess.Popen([*CLI_COMMAND, "kiosk", *options]) as process:
        try:
            wait_until(lambda: statuses or process.poll() is not None)
            enroll_person(Gallery(), "Ada", sample_count=0)
            wait_until(lambda: (receiver.records and messages) or process.poll() is not None)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(TIMEOUT_SECONDS)
    assert [record["name"] for record in receiver.records] == ["Ada"]
    assert json.loads(messages[0].payload) == receiver.records[0]
    wait_until(lambda: statuses[-1].payload == b"offline")
