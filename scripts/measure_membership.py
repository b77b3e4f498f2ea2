"""Print the CPU time of the membership and station operations, with 1,000 and 10,000 members in SQLite.

python scripts/measure_membership.py
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from eigenblock.app.cli.output import format_table, print_lines
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest
from eigenblock.core.kiosk.members import authenticate_member, set_passcode
from eigenblock.core.kiosk.membership.claims import issue_claim_codes
from eigenblock.core.kiosk.membership.importing import apply_import, preview_import
from eigenblock.core.kiosk.membership.spreadsheet import read_member_list
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.retention import purge_expired
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.synchronizer import StationSynchronizer
from eigenblock.core.methods import load_method

MEMBER_COUNTS = (1_000, 10_000)
PIN, PASSCODE = "471108", "2580"


def import_members(services: KioskServices, path: Path, member_count: int, group: str) -> None:
    rows = (f"Mémber Número {index},{index},{group}\n" for index in range(member_count))
    path.write_text("Name,ID,Group\n" + "".join(rows), "utf-8")
    preview = preview_import(services.gallery, read_member_list(path))
    with services.begin_transaction() as transaction:
        apply_import(transaction, preview)


def issue_all_claim_codes(services: KioskServices) -> None:
    with services.begin_transaction() as transaction:
        issue_claim_codes(transaction, transaction.people.list_all())


def measure_operations(directory: Path, member_count: int) -> dict[str, float]:
    """Return the CPU seconds by operation."""
    seconds_by_label = {}

    def measure_operation(label: str, operation: Callable[[], object]) -> None:
        start_seconds = time.process_time()
        operation()
        seconds_by_label[label] = time.process_time() - start_seconds

    with Gallery(directory / f"{member_count}.db") as gallery:
        services, path = KioskServices(gallery), directory / "members.csv"
        set_pin(services, PIN)
        for label, group in (("new members", "Juniors"), ("unchanged", "Juniors"), ("every row changed", "Seniors")):
            measure_operation(f"import, {label}", partial(import_members, services, path, member_count, group))
        measure_operation("issue one-time codes", lambda: issue_all_claim_codes(services))
        person = gallery.people()[0]
        set_passcode(services, person, PASSCODE)
        measure_operation("verify a passcode", lambda: authenticate_member(services, person.name, PASSCODE))
        measure_operation("purge expired data", lambda: purge_expired(services))
        synchronizer = StationSynchronizer(services, load_method())
        measure_operation("first replication", synchronizer.synchronize)
        measure_operation("poll without a change", synchronizer.synchronize)
        request = CheckInRequest(person.id, CheckInMethod.FACE, cooldown_minutes=0)
        measure_operation("record a check-in", lambda: synchronizer.failover.record_check_in(request))
        measure_operation("replication after it", synchronizer.synchronize)
        synchronizer.close()
    return seconds_by_label


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_DATA_HOME"] = directory  # for the replicas
        results = [measure_operations(Path(directory), member_count) for member_count in MEMBER_COUNTS]
    headers = ["Operation", *(f"{member_count:,} members" for member_count in MEMBER_COUNTS)]
    rows = [(label, *(f"{result[label]:.3f} s" for result in results)) for label in results[0]]
    print_lines(format_table(headers, rows, right_aligned=headers[1:]))


if __name__ == "__main__":
    main()
