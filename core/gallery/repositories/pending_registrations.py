"""Queries on the registrations that await the operator's approval."""

from collections.abc import Sequence
from dataclasses import astuple

from sqlalchemy import select

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.crop_codec import decode_crop, encode_crop
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.records import PendingRegistration
from eigenblock.core.gallery.repositories.aging import increase_age, is_expired
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import pending_registration_samples as registration_samples
from eigenblock.core.gallery.schema import pending_registrations as registrations

# In the order of the fields of `PendingRegistration`.
COLUMN_NAMES = ("id", "name", "at", "utc_offset", "station", "notice_id", "consented_at", "code_hash")


class PendingRegistrationRepository(Repository):
    def add(self, registration: PendingRegistration, crops: Sequence[FaceCrop]) -> None:
        self._insert_rows(registrations, [dict(zip(COLUMN_NAMES, astuple(registration), strict=True))])
        rows = [
            {"registration_id": registration.id, "number": number, **encode_crop(crop)}
            for number, crop in enumerate(crops)
        ]
        self._insert_rows(registration_samples, rows)

    def list_all(self) -> list[PendingRegistration]:
        """Return the pending registrations, oldest first."""
        query = select(*(registrations.c[name] for name in COLUMN_NAMES)).order_by(registrations.c.at)
        return [PendingRegistration(*row) for row in self._connection.execute(query)]

    def list_crops(self, registration_id: str) -> list[FaceCrop]:
        query = select(registration_samples).where(registration_samples.c.registration_id == registration_id)
        rows = self._connection.execute(query.order_by(registration_samples.c.number))
        return [decode_crop(row.picture, row.landmarks) for row in rows]

    def remove(self, registration_id: str) -> None:
        """Delete the registration with its samples, or raise NotFoundError."""
        if not self._delete_rows(registrations, registrations.c.id == registration_id):
            raise NotFoundError("This registration is no longer pending.")

    def add_age(self, seconds: float, gap_seconds: float) -> None:
        self._connection.execute(increase_age(registrations.c.age_seconds, seconds, gap_seconds))

    def remove_expired(self, timestamp: float, max_age_seconds: float) -> None:
        """Delete the registrations that have reached `max_age_seconds` by both their counter and the date."""
        self._delete_rows(registrations, is_expired(registrations, timestamp, max_age_seconds))
