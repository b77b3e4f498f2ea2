"""Print the CPU time of the attendance queries, with 10,000 members and a million entries in SQLite.

Usage: python scripts/measure_attendance.py DIRECTORY. The gallery is generated there, and later runs reuse it.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from large_gallery import prepare_gallery

from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.attendance.amendments import void_entry
from eigenblock.core.kiosk.attendance.direction import suggest_direction
from eigenblock.core.kiosk.attendance.hours import compute_weekly_hours
from eigenblock.core.kiosk.attendance.roll_call import load_roll_call, render_roll_call
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings


def main() -> None:
    original_path = prepare_gallery(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as directory, Gallery(shutil.copy(original_path, directory)) as gallery:
        with gallery.read() as repositories:
            (entry,) = repositories.check_ins.list_newest(1)
        person_id = entry.person_id
        services, day = KioskServices(gallery), date.today() - timedelta(weeks=1)

        def query_direction() -> object:
            with gallery.read() as repositories:
                return suggest_direction(repositories, KioskSettings(), person_id, time.time())

        queries: dict[str, Callable[[], object]] = {
            "direction of a visitor": query_direction,
            "who is here, as HTML": lambda: render_roll_call(load_roll_call(services)),
            "hours, one week": lambda: compute_weekly_hours(services, day, day),
            "hours, one person": lambda: compute_weekly_hours(services, person_id=person_id),
            "hours, whole log": lambda: compute_weekly_hours(services),
            "void an entry": lambda: void_entry(services, entry.id[:13], "Measurement"),
        }
        for label, query in queries.items():
            start_seconds = time.process_time()
            query()
            print(f"{label:24} {time.process_time() - start_seconds:7.3f} s", flush=True)


if __name__ == "__main__":
    main()
