"""Registrations that await the operator's approval. They expire like pending samples."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

from eigenblock.core.common.text import normalize_name
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import PendingRegistration, Person, generate_id, get_utc_offset_seconds
from eigenblock.core.kiosk.check_ins import CheckInMethod, CheckInRequest, apply_check_in
from eigenblock.core.kiosk.members import Consent, RegistrationClosedError, hash_new_passcode
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import RegistrationMode, read_settings


def request_registration(
    services: KioskServices, consent: Consent, name: str, passcode: str, crops: Sequence[FaceCrop] = ()
) -> PendingRegistration:
    """Store a registration for approval. Until then, neither the face nor the passcode checks in."""
    name = normalize_name(name)
    passcode_hash = hash_new_passcode(services, name, passcode)
    with services.begin_transaction() as transaction:
        if read_settings(transaction).registration is RegistrationMode.CLOSED:
            raise RegistrationClosedError
        registration = PendingRegistration(
            generate_id(),
            name,
            transaction.timestamp,
            get_utc_offset_seconds(transaction.time),
            services.station,
            consent.notice.id,
            consent.timestamp,
            passcode_hash,
        )
        transaction.pending_registrations.add(registration, crops)
    return registration


def list_pending_registrations(services: KioskServices) -> list[PendingRegistration]:
    """Return the pending registrations, oldest first."""
    with services.gallery.read() as repositories:
        return repositories.pending_registrations.list_all()


def load_registration_crops(services: KioskServices, registration: PendingRegistration) -> list[FaceCrop]:
    with services.gallery.read() as repositories:
        return repositories.pending_registrations.list_crops(registration.id)


def approve_registration(services: KioskServices, registration: PendingRegistration) -> Person:
    """Create the member, with a check-in at the time of their request. Raise `NotFoundError` if it is not pending."""
    request_time = datetime.fromtimestamp(registration.timestamp, timezone(timedelta(seconds=registration.utc_offset)))
    with services.gallery.change(request_time) as transaction:
        crops = transaction.pending_registrations.list_crops(registration.id)
        transaction.pending_registrations.remove(registration.id)
        person = transaction.add_person(registration.name, crops)
        transaction.members.add(
            person.id, registration.passcode_hash, registration.notice_id, registration.consented_at
        )
        request = CheckInRequest(person.id, CheckInMethod.ENROLLMENT, cooldown_minutes=0)
        apply_check_in(transaction, registration.station, request)
    return person


def reject_registration(services: KioskServices, registration: PendingRegistration) -> None:
    """Erase the registration, or raise `NotFoundError` if it is not pending."""
    with services.begin_transaction() as transaction:
        transaction.pending_registrations.remove(registration.id)
