"""Two stations under kills, outages, hangs and concurrent exports: each confirmed check-in is logged exactly once.

The seed fixes the sequence of faults; where each strikes depends on the scheduler. For the long form:

    EIGENBLOCK_TEST_CHECK_INS=10000 scripts/with_postgres.sh python -m pytest -s tests/core/kiosk/test_faults.py
"""

import itertools
import multiprocessing
import os
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from support.gallery import enroll_person
from support.kiosk import PIN
from support.station_process import MEMBER_COUNT, run_station
from support.waiting import TIMEOUT_SECONDS, wait_until

from eigenblock.core.gallery.archive import export_archive
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, save_settings

CHECK_IN_COUNT = int(os.environ.get("EIGENBLOCK_TEST_CHECK_INS", "100"))
FAULT_SECONDS = (0.9, 1.3)  # above the stations' timeout and its margin


class Station:
    _start_indices = itertools.count()

    def __init__(self, location, directory):
        self.location, self.directory = location, directory
        directory.mkdir()
        (directory / "journal").touch()
        self.start()

    def start(self):
        environment = dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(self.directory))
        arguments = self.location, self.directory, next(self._start_indices), environment
        self.process = multiprocessing.Process(target=run_station, args=arguments)
        self.process.start()

    def kill(self):
        self.process.kill()
        self.process.join()

    def read_journal(self, *states):
        entries = [line.split() for line in (self.directory / "journal").read_text().split("\n")[:-1]]
        return {(self.directory.name, float(timestamp), name) for state, timestamp, name in entries if state in states}

    def wait_for_visit(self):
        count = len(self.read_journal("confirmed", "queued"))
        wait_until(lambda: len(self.read_journal("confirmed", "queued")) > count)


def inject_fault(fault, stations, proxy, rng):
    with ExitStack() as stack:
        if "outage" in fault:
            proxy.is_connected = False
            stack.callback(setattr, proxy, "is_connected", True)
        elif "hang" in fault:
            proxy.is_responsive.clear()
            stack.callback(proxy.is_responsive.set)
        elif "lock" in fault:
            connection = stack.enter_context(closing(sqlite3.connect(stations[0].location, timeout=TIMEOUT_SECONDS)))
            connection.execute("BEGIN EXCLUSIVE")
        time.sleep(rng.uniform(*FAULT_SECONDS))
        if "kill" in fault:
            (station := rng.choice(stations)).kill()
            station.start()


def export_until(is_stopped, gallery, path):
    export_count = 0
    while not is_stopped.wait(min(CHECK_IN_COUNT / 100, 10)):
        export_archive(gallery, path, replace=True)
        export_count += 1
    return export_count


@pytest.mark.parametrize("backend", ["postgresql", "sqlite"])
def test_confirmed_check_ins_are_logged_exactly_once(backend, request, tmp_path):
    if backend == "sqlite":
        proxy, faults = None, ["lock", "kill", "lock and kill"]
        location = station_location = str(tmp_path / "gallery.db")
    else:
        proxy, faults = request.getfixturevalue("tcp_proxy"), ["hang", "kill", "outage and kill", "hang and kill"]
        location, station_location = request.getfixturevalue("postgres_url"), proxy.url
    multiprocessing.set_forkserver_preload(["support.station_process"])  # a restart then skips the imports
    rng, fault_counts, is_stopped = random.Random(0), Counter(), threading.Event()
    with Gallery(location) as gallery, ThreadPoolExecutor(1) as executor, ExitStack() as stack:
        set_pin(KioskServices(gallery), PIN)
        save_settings(KioskServices(gallery), KioskSettings(cooldown_minutes=0))
        for identity in range(MEMBER_COUNT):
            enroll_person(gallery, f"Member{identity}", identity)
        stations = [Station(station_location, tmp_path / name) for name in ("front", "side")]
        for station in stations:
            stack.callback(station.kill)
        stack.callback(is_stopped.set)
        exports = executor.submit(export_until, is_stopped, gallery, tmp_path / "export.zip")

        def read_journals(*states):
            return set().union(*(station.read_journal(*states) for station in stations))

        while len(read_journals("confirmed", "queued")) < CHECK_IN_COUNT or not fault_counts:
            for fault in rng.sample(faults, len(faults)):
                for station in stations:
                    station.wait_for_visit()
                time.sleep(rng.uniform(0, min(CHECK_IN_COUNT / 1000, 5)))
                inject_fault(fault, stations, proxy, rng)
                fault_counts.update(fault.split(" and "))
        is_stopped.set()
        for station in stations:
            (station.directory / "stop").touch()
        for station in stations:
            station.process.join(TIMEOUT_SECONDS)
            assert station.process.exitcode == 0
        logged = Counter((entry.station, entry.timestamp, entry.name) for entry in list_check_ins(gallery))

    confirmed, queued, undone = read_journals("confirmed", "queued"), read_journals("queued"), read_journals("undone")
    print(f"\n{backend}: {len(confirmed)} confirmed, {len(queued)} queued, {len(undone)} undone, {len(logged)} logged")
    print(f"{dict(fault_counts)}, {exports.result()} exports, {len(logged.keys() - confirmed)} logged but unconfirmed")
    assert queued and exports.result()
    assert confirmed - read_journals("undoing") <= logged.keys()
    assert set(logged.values()) == {1} and not undone & logged.keys()
    assert len(logged.keys() - confirmed) <= fault_counts["kill"]  # killed between the commit and the greeting
