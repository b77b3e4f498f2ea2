"""The list of people who are present, with printing."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QTimer
from PySide6.QtGui import QFont, QHideEvent, QPagedPaintDevice, QPdfWriter, QShowEvent, QTextDocument
from PySide6.QtWidgets import QWidget
lazy from PySide6.QtPrintSupport import QPrinter, QPrinterInfo

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import ItemTable, create_footer
from eigenblock.app.kiosk.operator.file_dialog import show_save_dialog
from eigenblock.app.rendering import theme
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.errors import EigenblockError
from eigenblock.core.kiosk.attendance.roll_call import Attendee, RollCall, load_roll_call, render_roll_call

REFRESH_INTERVAL_MS = 15_000


class RollCallPage(QWidget):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context = context
        self._overdue_ids: set[str] = set()
        columns = {
            "Name": lambda attendee: attendee.display_name,
            "Group": lambda attendee: attendee.person.group or "",
            "Arrived": lambda attendee: f"{attendee.arrival_time:%a %H:%M}",
            "Status": self._format_status,
        }
        self.table = ItemTable("Who is here", columns, optional_column=1)
        self.summary_label = create_label(role="muted", wrap=True)
        buttons = create_button("Save PDF", self._save_pdf), create_button("Print", self._print_roll_call, "primary")
        self.setLayout(create_column(self.table, create_footer(self.summary_label, *buttons)))
        self._refresh_timer = QTimer(self, interval=REFRESH_INTERVAL_MS)
        self._refresh_timer.timeout.connect(self._reload_roll_call)

    @property
    def _worker(self) -> Worker:
        """While offline, the page worker can be blocked on the gallery."""
        context = self._context
        return context.background_worker if context.flow_context.failover.is_offline else context.worker

    def showEvent(self, event: QShowEvent) -> None:
        self._reload_roll_call()
        self._refresh_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._refresh_timer.stop()

    def _load_roll_call(self) -> RollCall:
        """A fire drill cannot wait for the network, so an offline station lists what it knows."""
        failover = self._context.flow_context.failover
        if failover.is_offline:
            return replace(load_roll_call(failover.local_services), is_offline=True)
        return load_roll_call(self._context.services)

    def _reload_roll_call(self) -> None:
        self._worker.submit_job(self._load_roll_call, self._show_roll_call)

    def _show_roll_call(self, roll_call: RollCall) -> None:
        self._overdue_ids = {attendee.person.id for attendee in roll_call.overdue}
        attendees = roll_call.present + roll_call.overdue
        if not attendees or attendees != self.table.table_model.items:  # a reset would scroll to the top
            self.table.show_items(attendees, "Nobody is here.")
        if roll_call.in_and_out:
            summary = f"{len(roll_call.present):,} here"
        else:
            summary = f"{len(roll_call.present):,} checked in within {roll_call.max_visit_hours} h"
        if roll_call.overdue:
            summary += f"  ·  {len(roll_call.overdue):,} without a check-out"
        if roll_call.is_offline:
            summary += "  ·  offline, so it may be incomplete"
        self.summary_label.setText(summary)

    def _format_status(self, attendee: Attendee) -> str:
        return "No check-out" if attendee.person.id in self._overdue_ids else "Here"

    def _print_roll_call(self) -> None:
        def print_page() -> str:
            printer = open_default_printer()
            paint_roll_call(self._load_roll_call(), printer)
            if printer.printerState() == QPrinter.PrinterState.Error:
                raise EigenblockError(f"Cannot print on {printer.printerName()}. Use Save PDF instead.")
            return f"Sent to the printer {printer.printerName()}."

        self._worker.submit_job(print_page, self._context.prompt_bar.show_result)

    def _save_pdf(self) -> None:
        file_name = f"who-is-here-{self._context.services.clock.now():%Y-%m-%d-%H%M}.pdf"
        show_save_dialog(
            self._context, "Save who is here", file_name, lambda path: save_pdf(path, self._load_roll_call())
        )


def open_default_printer() -> QPrinter:
    printers = [QPrinterInfo.defaultPrinter(), *QPrinterInfo.availablePrinters()]
    if printer_info := next((each for each in printers if not each.isNull()), None):
        return QPrinter(printer_info)
    raise EigenblockError("This computer has no printer. Add one in the system settings, or use Save PDF.")


def paint_roll_call(roll_call: RollCall, device: QPagedPaintDevice) -> None:
    document = QTextDocument()
    document.setDefaultFont(QFont(theme.FONT_FAMILIES, 11))  # headings scale it, and a size in pixels prints tiny
    document.setHtml(render_roll_call(roll_call))
    document.print_(device)


def save_pdf(path: Path, roll_call: RollCall) -> None:
    """Write the roll call to `path`, readable only by its owner."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    paint_roll_call(roll_call, QPdfWriter(buffer))
    with write_private_file(path) as file:
        file.write(buffer.data().data())
