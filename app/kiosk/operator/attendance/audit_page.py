"""The audit trail: each added, corrected and voided entry, with its reason."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from eigenblock.app.kiosk.operator.attendance.entry_editor import LABEL_BY_DIRECTION
from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import ItemTable, format_time
from eigenblock.app.people.model import PeopleListing
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.gallery.repositories.amendments import Amendment
from eigenblock.core.kiosk.attendance.amendments import list_amendments

MAX_ROW_COUNT = 10_000


class AuditPage(QWidget):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context, self._listing = context, PeopleListing()
        columns = {
            "Name": lambda amendment: self._listing.display_names.get(amendment.person_id, ""),
            "Action": lambda amendment: amendment.action.capitalize(),
            "Changed": lambda amendment: format_time(amendment.time),
            "Reason": lambda amendment: amendment.reason,
        }
        self.table = ItemTable("Audit trail", columns, optional_column=3)
        self.table.selection_changed.connect(self._show_selected_amendment)
        self.detail_label = create_label(role="muted", wrap=True)
        self.setLayout(create_column(self.table, self.detail_label))

    def showEvent(self, event: QShowEvent) -> None:
        context = self._context
        context.worker.submit_job(
            lambda: (list_amendments(context.services.gallery, limit=MAX_ROW_COUNT), context.load_people()),
            lambda result: self._show_amendments(*result),
        )

    def _show_amendments(self, amendments: list[Amendment], listing: PeopleListing) -> None:
        self._listing = listing
        self.table.show_items(amendments, "No entry has been added, corrected or voided.")
        self.table.selectRow(0)

    def _show_selected_amendment(self) -> None:
        amendment = self.table.selected_item
        self.detail_label.setText(_describe_amendment(amendment) if amendment else "")


def _describe_amendment(amendment: Amendment) -> str:
    lines = [
        f"{title}: {LABEL_BY_DIRECTION.get(version.direction or '', '')}, {version.local_time:%a %Y-%m-%d %H:%M}"
        for title, version in (("Before", amendment.old), ("After", amendment.new))
        if version
    ]
    return f"{'  →  '.join(lines)}\nReason, given at {amendment.station}: {amendment.reason}"
