"""Print the CPU time that each operator screen takes to open, with 10,000 members and a million entries.

Usage: python scripts/measure_operator.py DIRECTORY. The gallery is generated there, and later runs reuse it.
"""

from eigenblock.app.runtime.process_settings import limit_thread_pools

limit_thread_pools()  # as in the kiosk; before numpy and OpenCV are imported

# ruff: noqa: E402
import sys
import tempfile
import time
from pathlib import Path

from large_gallery import MEMBER_COUNT, prepare_gallery
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QPushButton

from eigenblock.app.kiosk.operator.console import OperatorConsole
from eigenblock.app.kiosk.operator.people.import_page import show_import_preview
from eigenblock.app.kiosk.scaling import apply_scale_factor
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.failover import GalleryFailover
from eigenblock.core.kiosk.membership.merging import suggest_duplicates
from eigenblock.core.kiosk.presence import PresenceTracker
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.synchronizer import StationStatus
from eigenblock.core.methods import load_method

BUTTON_TEXTS_BY_TAB = {
    1: (),
    2: ("Hours", "←", "Audit trail", "Log", "←", "All days", "Add", "Back"),
    3: ("Visitors", "Camera", "Notice", "Backups"),
}
SEARCH_QUERIES = ("m", "member 1", "member 123", "member 1234")  # 10,000, 3,439, 20 and 1 people


def wait_for_jobs(console: OperatorConsole) -> None:
    """Wait for the page's jobs and the jobs that their callbacks submit, then paint it."""
    for worker in (console.context.worker, console.context.background_worker, console.people_panel.worker) * 2:
        loop = QEventLoop()
        worker.submit_job(lambda: 0, loop.exit)
        loop.exec()
    console.grab()


def click_button(console: OperatorConsole, text: str) -> None:
    next(each for each in console.findChildren(QPushButton) if each.isVisible() and each.text() == text).click()


def measure_screens(gallery: Gallery) -> None:
    services, method = KioskServices(gallery), load_method()
    status = StationStatus(snapshot=gallery.roster(method))
    flow_context = FlowContext(
        services, GalleryFailover(services), method, lambda: status, PresenceTracker(services.clock)
    )
    start_seconds = time.process_time()
    console = OperatorConsole(flow_context)
    apply_scale_factor(console, 1.0)
    console.resize(800, 480)
    console.show()

    def print_elapsed_time(label: str) -> None:
        nonlocal start_seconds
        wait_for_jobs(console)
        print(f"{label:28} {time.process_time() - start_seconds:6.2f} s", flush=True)
        start_seconds = time.process_time()

    print_elapsed_time("unlocking, with People")
    for tab_index, button_texts in BUTTON_TEXTS_BY_TAB.items():
        console.tab_bar.setCurrentIndex(tab_index)
        print_elapsed_time(console.tab_bar.tabText(tab_index))
        for text in button_texts:
            click_button(console, text)
            print_elapsed_time(f"  {text}")
            for query in SEARCH_QUERIES if text == "All days" else ():
                console.log_page.search_field.setText(query)
                console.log_page.search_field.textEdited.emit(query)
                print_elapsed_time(f"  search {query!r}")
    suggest_duplicates(gallery, None)
    print_elapsed_time("duplicates by name")
    suggest_duplicates(gallery, method)
    print_elapsed_time("duplicates by face")
    with tempfile.TemporaryDirectory() as directory:
        list_path = Path(directory, "members.csv")
        list_path.write_text("Name,ID\n" + "".join(f"Guest {index},{index}\n" for index in range(MEMBER_COUNT)))
        show_import_preview(console.context, list_path)
        print_elapsed_time("import preview")
    console.shut_down()


def main() -> None:
    path = prepare_gallery(Path(sys.argv[1]))
    start_qt()
    with Gallery(path) as gallery:
        measure_screens(gallery)


if __name__ == "__main__":
    main()
