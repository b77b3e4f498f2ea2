"""A station in a child process, which journals what its visitors see so that it can be killed at any point."""

import itertools
import os
import random
import threading
import time
from datetime import timedelta

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk import state_machine, synchronizer
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from support.kiosk import START_TIME, FakeClock, SyntheticFace, VisitorSimulator

MEMBER_COUNT = 20
UNDO_PROBABILITY = 0.05
TIMEOUT_SECONDS = 0.2  # shorter than the product's, so that short faults reach it


class ThreadedSimulator(VisitorSimulator):
    """Synchronizes on a second thread, as the kiosk's controller does."""

    def __init__(self, services):
        super().__init__(services)
        threading.Thread(target=self._synchronize_forever, daemon=True).start()

    def _process_tick(self):
        self.state_machine.process_tick()

    def _synchronize_forever(self):
        while True:
            time.sleep(0.5)
            self.synchronizer.synchronize()


def run_station(location, directory, start_index, environment):
    """Serve visitors until the file `stop` exists in `directory`, then wait until the queue is delivered.

    Each line of the file `journal` is `confirmed`, `queued`, `undoing` or `undone`, a timestamp and a name.
    `start_index` seeds the run and separates its timestamps from those of all other runs.
    """
    os.environ.update(environment)
    state_machine.VISITOR_TIMEOUT_SECONDS = synchronizer.POLL_TIMEOUT_SECONDS = TIMEOUT_SECONDS
    clock, rng = FakeClock(START_TIME + timedelta(days=start_index)), random.Random(start_index)
    simulator = ThreadedSimulator(KioskServices(Gallery(location), clock, directory.name))
    replica = simulator.synchronizer.failover.replica
    with (directory / "journal").open("ab", buffering=0) as journal:
        for identity in itertools.cycle(range(MEMBER_COUNT)):
            if (directory / "stop").exists():
                break
            screen = simulator.show_faces(SyntheticFace(identity), until=Step.GREETING)
            is_queued = bool(replica.list_queue(limit=1))
            if screen.detail.startswith("Checked in"):
                key = f"{clock.now().timestamp()} {screen.title.removeprefix('Hello, ')}"
                journal.write(f"{'queued' if is_queued else 'confirmed'} {key}\n".encode())
                if rng.random() < UNDO_PROBABILITY:
                    journal.write(f"undoing {key}\n".encode())
                    if simulator.select_choice(Choice.NOT_ME).title == "Sorry about that":
                        journal.write(f"undone {key}\n".encode())
            simulator.select_choice(Choice.CANCEL)
            time.sleep(0.1 if is_queued else 0)  # lets the delivery catch up
    while replica.list_queue(limit=1):
        time.sleep(0.05)
