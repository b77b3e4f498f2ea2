"""The Approvals tab: pending registrations, and pending samples beside the person's enrolled one."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import ItemTable
from eigenblock.app.kiosk.operator.face_comparison import FaceComparisonPage
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.formatting import format_date
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import PendingRegistration, PendingSample
from eigenblock.core.kiosk.membership.registrations import (
    approve_registration,
    list_pending_registrations,
    load_registration_crops,
    reject_registration,
)
from eigenblock.core.kiosk.namesakes import compute_name_keys
from eigenblock.core.kiosk.sample_approval import (
    PENDING_RETENTION_DAYS,
    approve_sample,
    list_pending_samples,
    load_pending_crop,
    reject_sample,
)
from eigenblock.core.matching.strictness import Strictness

EMPTY_MESSAGE = f"Nothing is waiting. Registrations and uncertain pictures wait here for {PENDING_RETENTION_DAYS} days."

type PendingItem = PendingRegistration | PendingSample


@dataclass(frozen=True)
class Comparison:
    item: PendingItem
    pending_crop: FaceCrop | None  # None for a registration without a face
    enrolled_crop: FaceCrop | None  # of the sample's person, or of the person whom a registration resembles
    conflicting_name: str | None  # another person whom the item resembles


class ApprovalsPage(FaceComparisonPage):
    pending_count_changed = Signal(int)

    def __init__(self, context: ConsoleContext) -> None:
        columns = {
            "Name": lambda item: item.name,
            "For": lambda item: "Picture" if isinstance(item, PendingSample) else "Registration",
        }
        self.approve_button = create_button("Approve", lambda: self._submit_decision(True), "primary")
        self.reject_button = create_button("Reject and erase", lambda: self._submit_decision(False), "danger")
        super().__init__(ItemTable("Pending approvals", columns), self.approve_button, self.reject_button)
        self._context = context
        self.comparison: Comparison | None = None
        self.table.selection_changed.connect(self._load_selected_item)
        self._reload_items()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload_items()

    def _reload_items(self) -> None:
        def list_items() -> list[PendingItem]:
            return [*list_pending_registrations(self._context.services), *list_pending_samples(self._context.services)]

        self._context.worker.submit_job(list_items, self._show_items)

    def _show_items(self, items: list[PendingItem]) -> None:
        if not (self.comparison and items == self.table.table_model.items):
            self.show_rows(items, EMPTY_MESSAGE)
            self.pending_count_changed.emit(len(items))

    def _load_selected_item(self) -> None:
        self._clear_comparison()
        if item := self.table.selected_item:
            self._context.worker.submit_job(lambda: self._load_comparison(item), self._show_comparison)

    def _load_comparison(self, item: PendingItem) -> Comparison:
        services, method = self._context.services, self._context.method
        if isinstance(item, PendingSample):
            crops, person_id = [load_pending_crop(services, item)], item.person_id
        else:
            crops, person_id = load_registration_crops(services, item), None
        conflicting_id = None
        if crops:
            descriptor = method.embedder.compute_descriptor(crops[0].image, crops[0].landmarks)
            snapshot = self._context.flow_context.get_snapshot()
            match = method.identify(descriptor, snapshot, Strictness.LENIENT).person
            conflicting_id = match.id if match and match.id != person_id else None
        listing = self._context.load_people()
        if not (person_id or conflicting_id):
            keys = compute_name_keys(item.name)
            conflicting_id = next((each.id for each in listing.people if keys & compute_name_keys(each.name)), None)
        displayed_id = person_id or conflicting_id
        enrolled_crop = services.gallery.get_first_crop(displayed_id) if displayed_id else None
        return Comparison(
            item, crops[0] if crops else None, enrolled_crop, listing.display_names.get(conflicting_id or "")
        )

    def _clear_comparison(self) -> None:
        self.comparison = None
        self.clear_faces()

    def _show_comparison(self, comparison: Comparison) -> None:
        item = comparison.item
        if item is not self.table.selected_item:
            return
        self.comparison = comparison
        if comparison.conflicting_name:
            hint = f"This looks like another person on record: {comparison.conflicting_name}."
        elif isinstance(item, PendingSample):
            hint = f"Approve it only if you are sure that this is {item.name}."
        else:
            hint = f"{item.name} asks to register, and cannot check in until you approve."
        captions = f"Taken {format_date(item.timestamp)}", "On record"
        crops = comparison.pending_crop, comparison.enrolled_crop
        self.show_faces(captions, crops, hint, is_warning=bool(comparison.conflicting_name))

    def _submit_decision(self, is_approved: bool) -> None:
        def apply_decision(item: PendingItem) -> None:
            services = self._context.services
            if isinstance(item, PendingRegistration):
                (approve_registration if is_approved else reject_registration)(services, item)
            elif is_approved:
                approve_sample(services, item, self._context.method)
            else:
                reject_sample(services, item)

        if comparison := self.comparison:
            self._clear_comparison()
            self._context.worker.submit_job(lambda: apply_decision(comparison.item))
            self._reload_items()
