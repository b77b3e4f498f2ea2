"""A station while it rebuilds the descriptors after a model change."""

import pytest
from sqlalchemy import update
from support.gallery import PatchMethod, enroll_person
from support.kiosk import (
    ADA,
    GRACE,
    PIN,
    VisitorSimulator,
    create_services,
    list_todays_check_ins,
    register_test_member,
)

from eigenblock.core.gallery import descriptor_cache, schema
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.state_machine import KioskStateMachine
from eigenblock.core.kiosk.synchronizer import StationSynchronizer

PERSON_COUNT = 4


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 1)


def fill_gallery(services):
    """Add Ada, Grace and two others, with the descriptors of an older model."""
    set_pin(services, PIN)
    for identity, name in enumerate(["Ada", "Grace", "Edsger", "Barbara"], 1):
        register_test_member(services, name, identity)
    services.gallery.roster(PatchMethod("old"))
    services.clock.advance(days=1)


@pytest.fixture
def outdated_services(services):
    fill_gallery(services)
    return services


class RebuildSimulator(VisitorSimulator):
    """Runs each of `actions` after one batch, as the state machine's thread would meanwhile."""

    def __init__(self, services, *actions):
        self.services, self.method, self._frame_index = services, PatchMethod(), 0
        self.actions = list(actions)
        self.synchronizer = StationSynchronizer(services, self.method, self._run_next_action)
        self.state_machine = None
        self.reload_snapshot()

    def reload_snapshot(self):
        super().reload_snapshot()
        assert not self.actions

    def _run_next_action(self):
        self.state_machine = self.state_machine or KioskStateMachine(self.synchronizer)
        if self.actions:
            self.actions.pop(0)(self)

    def _process_tick(self):
        self.state_machine.process_tick()


def test_nobody_is_identified_until_everyone_is_rebuilt(outdated_services):
    screens = []
    actions = [lambda simulator: screens.append(simulator.show_faces(ADA, seconds=2))] * (PERSON_COUNT - 1)
    simulator = RebuildSimulator(outdated_services, *actions)
    assert [(screen.title, screen.detail) for screen in screens] == [
        ("Welcome", f"Face recognition is being updated ({percent}%). Please use your code.")
        for percent in (25, 50, 75)
    ]
    assert screens[0].choices == (Choice.USE_PASSCODE, Choice.FORGET_ME, Choice.OPERATOR)
    assert list_todays_check_ins(simulator) == []
    screen = simulator.show_faces(ADA, seconds=0.1)
    assert (screen.title, screen.detail) == ("Welcome", "Look at the camera to check in.")
    assert Choice.REGISTER in screen.choices
    simulator.show_faces(ADA)
    assert list_todays_check_ins(simulator) == [("Ada", "face")]


def test_passcode_works_and_offers_no_sample(outdated_services):
    def check_in(simulator):
        screen = simulator.check_in_by_passcode("Grace", face=GRACE)
        assert (screen.step, screen.choices) == (Step.GREETING, (Choice.DONE,))

    assert [name for name, _ in list_todays_check_ins(RebuildSimulator(outdated_services, check_in))] == ["Grace"]


def test_queued_check_in_is_delivered_between_batches(outdated_services):
    def check_in_offline(simulator):
        simulator.synchronizer.failover.is_offline = True
        simulator.check_in_by_passcode("Grace")
        assert list_todays_check_ins(simulator) == []

    def assert_delivered(simulator):
        assert len(list_todays_check_ins(simulator)) == 1 and not simulator.state_machine.is_offline

    RebuildSimulator(outdated_services, check_in_offline, assert_delivered)


def test_face_withdrawn_during_rebuild_is_not_published(outdated_services):
    def withdraw_all_faces(_):
        people = outdated_services.gallery.people()
        with outdated_services.begin_transaction() as transaction:
            for person in people:
                transaction.withdraw_face(person.id)

    assert len(RebuildSimulator(outdated_services, withdraw_all_faces).snapshot) == 0


def test_registration_in_progress_cannot_duplicate_a_face(outdated_services):
    def finish_capture(simulator):
        screen = simulator.show_faces(ADA, seconds=10, until=Step.MESSAGE)
        assert screen.detail == "Face recognition is being updated. Please try again in a few minutes."

    simulator = RebuildSimulator(outdated_services)
    simulator.show_faces()
    assert simulator.start_registration("Second Ada").step is Step.CAPTURE
    with outdated_services.begin_transaction() as transaction:
        transaction.connection.execute(update(schema.descriptors).values(tag="old"))
    enroll_person(outdated_services.gallery, "Imported", person_seed=9)
    simulator.actions.append(finish_capture)
    simulator.reload_snapshot()
    assert len(outdated_services.gallery.people()) == PERSON_COUNT + 1


def test_single_batch_does_not_suspend_recognition(outdated_services):
    simulator = RebuildSimulator(outdated_services)
    simulator.state_machine = None  # a progress report would create another one
    register_test_member(outdated_services, "Donald", identity=9)
    simulator.reload_snapshot()
    assert simulator.state_machine is None and "Donald" in simulator.snapshot.names


def test_interrupted_rebuild_resumes_from_stored_batches(outdated_services):
    interrupted = RebuildSimulator(outdated_services, lambda simulator: simulator.synchronizer.close())
    assert interrupted.synchronizer.status.rebuild_progress is not None
    restarted = RebuildSimulator(outdated_services)
    assert len(restarted.snapshot) == PERSON_COUNT
    assert restarted.method.descriptor_count == 2 * (PERSON_COUNT - 2)  # the cancellation follows the second batch


def test_outage_during_rebuild_queues_check_ins(tcp_proxy, events):
    with Gallery(tcp_proxy.url) as gallery:
        services = create_services(gallery, events)
        fill_gallery(services)
        simulator = RebuildSimulator(services, lambda _: setattr(tcp_proxy, "is_connected", False))
        assert simulator.advance_time(1).step is Step.WELCOME and simulator.state_machine.is_offline
        assert simulator.check_in_by_passcode("Grace").step is Step.GREETING
        tcp_proxy.is_connected = True
        simulator.reload_snapshot()
        assert len(simulator.snapshot) == PERSON_COUNT and len(list_todays_check_ins(simulator)) == 1
