"""In-and-out mode at the station."""

import pytest
from support.kiosk import ADA, PIN, VisitorSimulator, create_services, register_test_member

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.settings import KioskSettings, save_settings


def start_station(services):
    """Return a simulator at which Ada checked in, by registering, five hours earlier."""
    save_settings(services, KioskSettings(in_and_out=True))
    register_test_member(services, "Ada", identity=1)
    services.clock.advance(hours=5)
    return VisitorSimulator(services)


def list_directions(simulator):
    return [check_in.direction for check_in in list_check_ins(simulator.services.gallery)]


def return_after(simulator, seconds):
    simulator.show_faces(seconds=0.2)
    simulator.advance_time(seconds)
    simulator.show_faces(seconds=0.2)
    return simulator.show_faces(ADA)


def test_directions_alternate_except_for_repeats(sqlite_services):
    simulator = start_station(sqlite_services)
    assert simulator.show_faces(ADA).title == "Goodbye, Ada"
    assert return_after(simulator, 30).detail == "You are already checked out."
    assert return_after(simulator, 300).title == "Hello, Ada"
    assert list_directions(simulator) == ["in", "out", "in"]


@pytest.mark.parametrize("uses_passcode", [False, True])
def test_reversal_replaces_entry(sqlite_services, uses_passcode):
    simulator = start_station(sqlite_services)
    simulator.check_in_by_passcode("Ada", face=ADA) if uses_passcode else simulator.show_faces(ADA)
    assert simulator.select_choice(Choice.CHECK_IN).title == "Hello, Ada"
    assert list_directions(simulator) == ["in", "in"]
    simulator.select_choice(Choice.CHECK_OUT)
    assert list_directions(simulator) == ["in", "out"]


def test_sample_is_offered_once_per_cooldown(sqlite_services):
    simulator = start_station(sqlite_services)
    assert simulator.check_in_by_passcode("Ada", face=ADA).step is Step.OFFER
    simulator.advance_time(300)
    assert simulator.check_in_by_passcode("Ada", face=ADA).step is Step.GREETING
    assert list_directions(simulator) == ["in", "out", "in"]


def test_offline_check_out_after_cooldown(tcp_proxy, events):
    with Gallery(tcp_proxy.url) as gallery:
        services = create_services(gallery, events)
        set_pin(services, PIN)
        simulator = start_station(services)
        tcp_proxy.is_connected = False
        assert simulator.show_faces(ADA).title == "Goodbye, Ada" and simulator.state_machine.is_offline
        assert return_after(simulator, 300).title == "Hello, Ada"
        simulator.select_choice(Choice.CHECK_OUT)
        tcp_proxy.is_connected = True
        simulator.reload_snapshot()
        assert list_directions(simulator) == ["in", "out", "out"]
