"""Check-ins while the gallery is unreachable, unresponsive or locked."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from threading import Thread

import pytest
from support.gallery import enroll_person
from support.kiosk import (
    ADA,
    GRACE,
    PIN,
    VisitorSimulator,
    create_services,
    list_todays_check_ins,
    register_test_member,
)

from eigenblock.core.gallery.errors import GalleryUnavailableError
from eigenblock.core.gallery.replica import get_replica_path
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.timeouts import limit_database_wait
from eigenblock.core.kiosk import state_machine, synchronizer
from eigenblock.core.kiosk.attendance.roll_call import load_roll_call
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.members import erase_member
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step


@pytest.fixture
def remote(tcp_proxy, events):
    """A simulator behind `tcp_proxy`, where Ada Lovelace and Grace registered one day earlier."""
    with Gallery(tcp_proxy.url) as gallery:
        services = create_services(gallery, events)
        set_pin(services, PIN)
        register_test_member(services, "Ada Lovelace", identity=1)
        register_test_member(services, "Grace", identity=2)
        services.clock.advance(days=1)
        events.clear()
        yield VisitorSimulator(services)


def read_replica_bytes(simulator):
    return get_replica_path(simulator.services.gallery).read_bytes()


def test_queue_is_delivered_once_with_original_times_after_restart(remote, tcp_proxy, events):
    tcp_proxy.is_connected = False
    assert remote.show_faces(ADA).detail == "Checked in at 09:30." and remote.state_machine.is_offline
    remote.services.clock.advance(minutes=10)
    restarted = VisitorSimulator(remote.services)
    assert restarted.screen.choices == (Choice.USE_PASSCODE, Choice.OPERATOR)
    assert "already" in restarted.show_faces(ADA).detail
    restarted.select_choice(Choice.DONE)
    assert restarted.check_in_by_passcode("Grace", face=GRACE).choices == (Choice.DONE,) and events == []
    tcp_proxy.is_connected = True
    restarted.advance_time(600)
    restarted.advance_time(2)
    assert list_todays_check_ins(restarted) == [("Ada Lovelace", "face"), ("Grace", "code")]
    assert [event["time"][11:16] for event in events] == ["09:30", "09:40"]
    assert not restarted.state_machine.is_offline and Choice.REGISTER in restarted.screen.choices


def test_offline_roll_call_equals_online_one(visitor):
    services = visitor.services
    register_test_member(services, "Ada")
    services.clock.advance(hours=6)  # beyond the cooldown
    visitor.reload_snapshot()
    offline_roll_call = load_roll_call(visitor.synchronizer.failover.local_services)
    assert len(offline_roll_call.present) == 1 and offline_roll_call == load_roll_call(services)


def test_offline_roll_call_includes_arrivals_without_a_check_out(visitor):
    services = visitor.services
    entries_by_name = {"Ada": [(100, "in"), (72, "in")], "Grace": [(72, "in"), (70, "out")], "Edith": [(200, "in")]}
    for name, entries in entries_by_name.items():
        person = enroll_person(services.gallery, name, sample_count=0)
        for hours, direction in entries:
            with services.gallery.change(services.clock.now() - timedelta(hours=hours)) as transaction:
                transaction.add_check_in(person, "face", "door", direction=direction)
    visitor.reload_snapshot()
    local_services = visitor.synchronizer.failover.local_services
    assert load_roll_call(local_services) == load_roll_call(services)
    assert [attendee.display_name for attendee in load_roll_call(local_services).overdue] == ["Ada"]
    assert len(list_check_ins(local_services.gallery)) == 1


def test_cooldown_spans_start_of_outage(remote, tcp_proxy):
    remote.show_faces(ADA)
    remote.show_faces(seconds=8)
    tcp_proxy.is_connected = False
    assert "already" in remote.show_faces(replace(ADA, track=9)).detail


@pytest.mark.parametrize(
    "is_connected_by_step", [(True, False), (False, False), (False, True)], ids=["undo", "both", "check-in"]
)
def test_undo_holds_whichever_step_is_offline(remote, tcp_proxy, is_connected_by_step):
    tcp_proxy.is_connected = is_connected_by_step[0]
    remote.show_faces(ADA, until=Step.GREETING)
    tcp_proxy.is_connected = is_connected_by_step[1]
    remote.select_choice(Choice.NOT_ME)
    tcp_proxy.is_connected = True
    remote.advance_time(2)
    assert list_todays_check_ins(remote) == []


def test_unacknowledged_commit_is_not_logged_twice(simulator, monkeypatch):
    def lose_acknowledgment(_event):
        monkeypatch.undo()
        raise GalleryUnavailableError("Cannot reach the gallery.")

    monkeypatch.setattr(simulator.services.gallery.events, "publish_event", lose_acknowledgment)
    simulator.show_faces(ADA, until=Step.GREETING)
    assert len(simulator.synchronizer.failover.replica.list_queue()) == 1
    simulator.advance_time(2)
    assert list_todays_check_ins(simulator) == [("Ada", "face")]
    assert simulator.synchronizer.failover.replica.list_queue() == []


def test_operator_unlocks_offline_within_rate_limit(remote, tcp_proxy):
    tcp_proxy.is_connected = False
    remote.select_choice(Choice.OPERATOR)
    assert remote.enter_text(PIN).step is Step.OPERATOR
    remote.select_choice(Choice.CANCEL)
    remote.select_choice(Choice.OPERATOR)
    assert "Too many" in remote.enter_text(*["135790"] * 5, PIN).error_message


def test_erasure_elsewhere_reaches_queue_and_replica(remote, tcp_proxy, postgres_url):
    tcp_proxy.is_connected = False
    remote.show_faces(ADA)
    assert b"Lovelace" in read_replica_bytes(remote)
    with Gallery(postgres_url) as gallery:
        ada = gallery.find("Ada Lovelace")
        erase_member(replace(remote.services, gallery=gallery), ada.id)
    tcp_proxy.is_connected = True
    remote.advance_time(2)
    assert list_todays_check_ins(remote) == [] and b"Lovelace" not in read_replica_bytes(remote)
    assert remote.synchronizer.failover.replica.roster(remote.method).names == ("Grace",)


def test_erasure_just_before_outage_holds(remote, tcp_proxy):
    erase_member(remote.services, remote.services.gallery.find("Ada Lovelace").id)
    tcp_proxy.is_connected = False
    remote.advance_time(2)
    assert remote.show_faces(ADA).step is Step.WELCOME and b"Lovelace" not in read_replica_bytes(remote)


def test_erasure_is_applied_once_when_closing_during_synchronization(simulator):
    replica, closing_thread = simulator.synchronizer.failover.replica, Thread(target=simulator.synchronizer.close)
    erase_member(simulator.services, simulator.services.gallery.find("Grace").id)

    def change_after_concurrent_close():
        del replica.change
        closing_thread.start()
        closing_thread.join(0.2)  # times out, because `close` waits for this erasure
        return replica.change()

    replica.change = change_after_concurrent_close
    simulator.synchronizer.synchronize()
    closing_thread.join()
    assert b"Grace" not in read_replica_bytes(simulator)


def test_replica_of_file_is_private_and_cleared_on_exit(simulator):
    path = get_replica_path(simulator.services.gallery)
    assert os.name == "nt" or (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0
    assert b"Grace" in path.read_bytes()
    simulator.synchronizer.close()
    assert b"Grace" not in path.read_bytes()


def test_locked_file_queues_check_in_across_exit(simulator, monkeypatch):
    monkeypatch.setattr(state_machine, "VISITOR_TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(synchronizer, "POLL_TIMEOUT_SECONDS", 0.3)
    with closing(sqlite3.connect(simulator.services.gallery.label)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert simulator.show_faces(ADA, until=Step.GREETING).detail == "Checked in at 09:30."
        simulator.synchronizer.close()
    assert list_todays_check_ins(VisitorSimulator(simulator.services)) == [("Ada", "face")]


def test_queue_is_retained_while_gallery_is_missing(simulator, tmp_path):
    simulator.synchronizer.failover.is_offline = True
    simulator.show_faces(ADA, until=Step.GREETING)
    path = tmp_path / simulator.services.gallery.label
    moved_path = path.rename(tmp_path / "moved.db")
    assert simulator.advance_time(2).step is Step.OUT_OF_SERVICE
    moved_path.replace(path)
    simulator.advance_time(2)
    assert list_todays_check_ins(simulator) == [("Ada", "face")]


@pytest.mark.parametrize("is_in_transaction", [False, True])
def test_unresponsive_server_times_out(remote, tcp_proxy, is_in_transaction):
    gallery = remote.services.gallery
    if not is_in_transaction:
        tcp_proxy.is_responsive.clear()
    with pytest.raises(GalleryUnavailableError, match="no response"), limit_database_wait(0.1), gallery.change():
        tcp_proxy.is_responsive.clear()
    tcp_proxy.is_responsive.set()
    assert len(list_check_ins(gallery)) == 2
