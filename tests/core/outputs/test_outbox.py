import subprocess
import sys
from pathlib import Path

import pytest
from support.gallery import enroll_person
from support.kiosk import PIN, START_TIME, FakeClock
from support.waiting import wait_until

from eigenblock.core.events import EventRoute
from eigenblock.core.gallery import schema
from eigenblock.core.gallery.errors import GalleryUnavailableError, NotFoundError
from eigenblock.core.gallery.replica import read_replicated_rows
from eigenblock.core.gallery.repositories import outbox
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.membership.merging import merge_people
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.outputs.dispatcher import deliver_gallery_events
from eigenblock.core.outputs.webhook import WebhookSender

KILLED_STATION = """
import os, sys
from eigenblock.core.events import EventRoute
from eigenblock.core.gallery.store import Gallery
gallery = Gallery(sys.argv[1])
gallery.event_route = EventRoute("door", frozenset(["webhook"]))
gallery.events.subscribe(lambda event: os._exit(9))
with gallery.change() as transaction:
    transaction.add_person("Ada")
"""


def create_route(station="door"):
    return EventRoute(station, frozenset(["webhook"]))


def run_station(gallery, receiver, messages=None):
    report_status = (messages if messages is not None else []).append
    return deliver_gallery_events(gallery, "door", [WebhookSender(f"{receiver.url}/token")], report_status)


def list_queued_stations(gallery):
    with gallery.read() as repositories:
        return sorted(row.station for row in repositories.connection.execute(schema.outbox_events.select()))


def get_names(receiver):
    return [record.get("name") for record in receiver.records]


def test_events_survive_outage_and_restart_in_order(gallery, gallery_location, receiver):
    receiver.status, messages, names = 503, [], [f"Person {index}" for index in range(60)]
    with run_station(gallery, receiver, messages):
        with gallery.change() as transaction:
            transaction.add_people([(name, []) for name in names])
        wait_until(lambda: len(receiver.requests) > 2)
    assert messages == [f"cannot deliver events to {receiver.url}: HTTP status 503. Retrying."]
    with Gallery(gallery_location) as restarted, run_station(restarted, receiver, messages):
        enroll_person(restarted, "Last")
        wait_until(lambda: len(messages) == 2)
        receiver.status = 204
        wait_until(lambda: len(messages) == 3)
    assert "has resumed" in messages[2]
    assert get_names(receiver) == [*names, "Last"]
    assert len({record["id"] for record in receiver.records}) == 61
    assert receiver.requests[0][1]["webhook-id"] == receiver.records[0]["id"]
    assert not list_queued_stations(gallery)


def test_event_survives_exit_after_commit(tmp_path, receiver):
    assert subprocess.run([sys.executable, "-c", KILLED_STATION, tmp_path / "gallery.db"]).returncode == 9
    with run_station(Gallery(tmp_path / "gallery.db"), receiver):
        wait_until(lambda: receiver.records)
    assert get_names(receiver) == ["Ada"]


def test_blocked_receiver_does_not_block_transactions(gallery, receiver):
    receiver.can_respond.clear()
    with run_station(gallery, receiver):
        enroll_person(gallery, "Ada")
        wait_until(lambda: receiver.requests)
        enroll_person(gallery, "Grace")
        assert len(receiver.requests) == 1
        receiver.can_respond.set()
        wait_until(lambda: get_names(receiver) == ["Ada", "Grace"])


def test_delivery_resumes_after_gallery_outage(gallery, receiver, monkeypatch):
    def raise_unavailable():
        raise GalleryUnavailableError("Cannot reach the gallery.")

    messages = []
    monkeypatch.setattr(gallery, "read", raise_unavailable)
    with run_station(gallery, receiver, messages):
        enroll_person(gallery, "Ada")
        wait_until(lambda: messages)
        monkeypatch.delattr(gallery, "read")
        wait_until(lambda: get_names(receiver) == ["Ada"])


def test_rollback_queues_nothing(gallery):
    gallery.event_route = create_route()
    enroll_person(gallery, "Ada")
    with pytest.raises(NotFoundError), gallery.change() as transaction:
        transaction.add_person("Grace")
        transaction.forget("missing")
    assert list_queued_stations(gallery) == ["door"]


def test_erasure_reaches_queued_events(gallery, gallery_location, receiver):
    gallery.event_route = create_route()
    person = enroll_person(gallery, "Distinctive Name")
    enroll_person(gallery, "Grace")
    with Gallery(gallery_location) as other_process, other_process.change() as transaction:
        transaction.add_check_in(person, "face", "door")
        transaction.forget(person.id)
    assert gallery.is_remote or b"Distinctive" not in Path(gallery_location).read_bytes()
    with run_station(gallery, receiver):
        wait_until(lambda: len(receiver.records) == 2)
    assert get_names(receiver) == ["Grace", None]
    assert (receiver.records[1]["event"], receiver.records[1]["person_id"]) == ("forgotten", person.id)


def test_stations_receive_own_events_and_all_erasures(gallery):
    gallery.event_route = create_route("back")
    person = enroll_person(gallery, "Ada")
    gallery.event_route = create_route("front")
    enroll_person(gallery, "Grace")
    assert list_queued_stations(gallery) == ["back", "front"]
    with gallery.change() as transaction:
        transaction.forget(person.id)
    assert list_queued_stations(gallery) == ["back", "front", "front"]
    gallery.event_route = None
    enroll_person(gallery, "Enrolled on the command line")
    assert list_queued_stations(gallery) == ["back"] * 2 + ["front"] * 3


def test_outbox_does_not_grow_without_outputs(gallery):
    enroll_person(gallery, "Before")
    assert not list_queued_stations(gallery)
    gallery.event_route = create_route()
    enroll_person(gallery, "Queued")
    with deliver_gallery_events(gallery, "door", [], print):
        enroll_person(gallery, "After")
    gallery.event_route = None
    enroll_person(gallery, "Enrolled on the command line")
    assert list_queued_stations(gallery) == ["door"]


def test_full_queue_discards_oldest(gallery, receiver, monkeypatch, caplog):
    monkeypatch.setattr(outbox, "MAX_QUEUED_EVENTS", 2)
    gallery.event_route = create_route()
    for name in "ABC":
        enroll_person(gallery, name)
    with run_station(gallery, receiver):
        wait_until(lambda: len(receiver.records) == 2)
    assert get_names(receiver) == ["B", "C"]
    assert "is full" in caplog.text


def test_retried_check_in_has_same_event_id(gallery):
    person, events = enroll_person(gallery, "Ada"), []
    gallery.events.subscribe(events.append)
    with gallery.change() as transaction:
        transaction.store_check_in(check_in := transaction.add_check_in(person, "face", "door"))
        transaction.remove_check_in(check_in)
    assert events[0].id == events[1].id != events[2].id


def test_offline_entry_is_sent_with_its_time_and_direction(gallery, receiver):
    person, failover = enroll_person(gallery, "Ada"), GalleryFailover(KioskServices(gallery, FakeClock(), "door"))
    with gallery.read() as repositories:
        rows = read_replicated_rows(repositories, 0, 0)
    failover.replica.store_rows(rows)
    with failover.local_services.begin_transaction() as transaction:
        failover.replica.enqueue_check_in(
            transaction, transaction.add_check_in(person, "face", "door", direction="out")
        )
    set_pin(failover.services, PIN)
    with run_station(gallery, receiver):
        failover.deliver_queue()
        wait_until(lambda: receiver.records)
    assert [(each["event"], each["time"]) for each in receiver.records] == [("checked_out", START_TIME.isoformat())]


def test_queued_events_follow_merge(gallery):
    gallery.event_route = create_route()
    person, duplicate = enroll_person(gallery, "Ada"), enroll_person(gallery, "Ada L.")
    with gallery.change() as transaction:
        merge_people(transaction, person.id, duplicate.id)
    assert len(list_queued_stations(gallery)) == 3
    with gallery.change() as transaction:
        transaction.forget(person.id)
    assert len(list_queued_stations(gallery)) == 2
