"""Queries on the face crops that await the operator's approval."""

from sqlalchemy import insert, select

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.crop_codec import decode_crop, encode_crop
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.records import PendingSample, generate_id
from eigenblock.core.gallery.repositories.aging import increase_age, is_expired
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import pending_samples, people


class PendingSampleRepository(Repository):
    def add(self, person_id: str, crop: FaceCrop, timestamp: float) -> None:
        row = {"id": generate_id(), "person_id": person_id, "at": timestamp, **encode_crop(crop)}
        self._connection.execute(insert(pending_samples), row)

    def list_all(self) -> list[PendingSample]:
        """Return the pending samples, oldest first."""
        columns = pending_samples.c.id, people.c.id, people.c.name, pending_samples.c.at
        query = select(*columns).join_from(pending_samples, people).order_by(pending_samples.c.at)
        return [PendingSample(*row) for row in self._connection.execute(query)]

    def get_crop(self, pending_id: str) -> FaceCrop:
        """Return the crop, or raise NotFoundError."""
        row = self._connection.execute(select(pending_samples).where(pending_samples.c.id == pending_id)).first()
        if row is None:
            raise NotFoundError("This sample is no longer pending.")
        return decode_crop(row.picture, row.landmarks)

    def remove(self, pending_id: str) -> bool:
        """Return whether the pending sample existed."""
        return self._delete_rows(pending_samples, pending_samples.c.id == pending_id) > 0

    def remove_excess(self, person_id: str, max_count: int) -> None:
        """Delete all but the person's newest `max_count` pending samples."""
        query = select(pending_samples.c.id).where(pending_samples.c.person_id == person_id)
        excess_ids = query.order_by(pending_samples.c.age_seconds, pending_samples.c.at.desc()).offset(max_count)
        self._delete_rows(pending_samples, pending_samples.c.id.in_(excess_ids))

    def remove_for_person(self, person_id: str) -> None:
        self._delete_rows(pending_samples, pending_samples.c.person_id == person_id)

    def add_age(self, seconds: float, gap_seconds: float) -> None:
        self._connection.execute(increase_age(pending_samples.c.age_seconds, seconds, gap_seconds))

    def remove_expired(self, timestamp: float, max_age_seconds: float) -> None:
        """Delete the pending samples that have reached `max_age_seconds` by both their counter and the date."""
        self._delete_rows(pending_samples, is_expired(pending_samples, timestamp, max_age_seconds))
