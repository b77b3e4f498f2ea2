"""Runs a visitor's operations on the gallery, or on the station's replica while the gallery is unavailable."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from eigenblock.core.gallery.errors import GalleryUnavailableError, NotFoundError
from eigenblock.core.gallery.records import CheckIn
from eigenblock.core.gallery.replica import Replica, get_replica_path
from eigenblock.core.gallery.timeouts import DEFAULT_TIMEOUT_SECONDS, limit_database_wait
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.check_ins import CheckInRequest, CheckInResult, apply_check_in, undo_check_in
from eigenblock.core.kiosk.operator_pin import require_pin
from eigenblock.core.kiosk.services import KioskServices

DELIVERY_BATCH_SIZE = 100


class GalleryFailover:
    """A check-in is durable, in the gallery or in the replica's queue, before `record_check_in` returns.

    Its id is fixed before the first attempt, so a delivery after an unacknowledged commit or a kill adds no second row.
    One thread may run the visitor's operations while another calls `deliver_queue`.
    """

    def __init__(self, services: KioskServices) -> None:
        self.services = services
        self.replica = Replica(get_replica_path(services.gallery))
        self.local_services = replace(services, gallery=self.replica)
        self.is_offline = False  # while True, no visitor waits for the gallery; `StationSynchronizer` clears it

    def run_operation[T](self, operation: Callable[[KioskServices], T]) -> T:
        """Return `operation(services)`, on the replica if necessary. Changes to the replica are not delivered."""
        return self._run_with_fallback(operation, operation, uses_gallery=not self.is_offline)

    def record_check_in(self, request: CheckInRequest) -> CheckInResult:
        def record(services: KioskServices) -> CheckInResult:
            with services.begin_transaction() as transaction:
                result = apply_check_in(transaction, services.station, request)
                if result.check_in and services is self.local_services:
                    self.replica.enqueue_check_in(transaction, result.check_in)
            return result

        return self._run_with_fallback(record, record, uses_gallery=self._can_bypass_queue())

    def undo_check_in(self, check_in: CheckIn) -> None:
        def enqueue_undo(services: KioskServices) -> None:
            with services.begin_transaction() as transaction:
                transaction.check_ins.remove(check_in.id)
                self.replica.enqueue_check_in(transaction, check_in, is_undo=True)

        self._run_with_fallback(
            lambda services: undo_check_in(services, check_in), enqueue_undo, uses_gallery=self._can_bypass_queue()
        )

    def deliver_queue(self) -> None:
        """Apply the queued entries to the gallery in order, each with its original time."""
        while entries := self.replica.list_queue(DELIVERY_BATCH_SIZE):
            for entry in entries:
                with self.services.gallery.change(entry.check_in.local_time) as transaction:
                    require_pin(transaction)  # in an empty database, everyone would appear to be erased
                    if entry.is_undo:
                        transaction.remove_check_in(entry.check_in)
                    else:
                        _deliver_check_in(transaction, entry.check_in)
                self.replica.remove_queue_entry(entry)

    def _can_bypass_queue(self) -> bool:
        """False while entries are queued, so that an undo cannot precede its check-in."""
        return not (self.is_offline or self.replica.list_queue(limit=1))

    def _run_with_fallback[T](
        self, operation: Callable[[KioskServices], T], fallback: Callable[[KioskServices], T], uses_gallery: bool
    ) -> T:
        if uses_gallery:
            try:
                return operation(self.services)
            except GalleryUnavailableError:
                self.is_offline = True
        with limit_database_wait(DEFAULT_TIMEOUT_SECONDS):  # there is no further fallback
            return fallback(self.local_services)


def _deliver_check_in(transaction: Transaction, check_in: CheckIn) -> None:
    """The cooldown does not apply, since the visitor has seen this check-in confirmed."""
    if transaction.tombstones.find([check_in.id]):  # delivered before a kill, and removed since
        return
    with suppress(NotFoundError):  # erased since
        person = transaction.get_person(transaction.people.resolve_id(check_in.person_id))
        transaction.members.reset_absence(person.id)
        transaction.store_check_in(
            check_in._replace(person_id=person.id, name=person.name, member_id=person.member_id, group=person.group)
        )
