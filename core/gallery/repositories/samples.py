"""Queries on samples. Each person's samples are returned in insertion order."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.crop_codec import decode_crop, encode_crop
from eigenblock.core.gallery.errors import CorruptImageError, NotFoundError
from eigenblock.core.gallery.records import Sample, SampleOrigin, generate_id
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import samples

type SampleRow = Row[*tuple[Any, ...]]
type SampleKey = tuple[str, str]  # person id, sample id


class SampleRepository(Repository):
    def list_all(self, limit: int | None = None) -> list[Sample]:
        return list(map(decode_sample, self._select_rows(limit=limit)))

    def list_for_person(
        self, person_id: str, origin: SampleOrigin | None = None, limit: int | None = None
    ) -> list[Sample]:
        conditions = [samples.c.person_id == person_id]
        if origin:
            conditions.append(samples.c.origin == origin.value)
        return list(map(decode_sample, self._select_rows(*conditions, limit=limit)))

    def list_encoded_rows(self, person_ids: Collection[str]) -> Sequence[SampleRow]:
        """Return rows for `decode_sample`, which the caller can run after the transaction has ended."""
        return self._select_rows(samples.c.person_id.in_(person_ids))

    def list_keys(self, person_ids: Collection[str]) -> set[SampleKey]:
        query = select(samples.c.person_id, samples.c.id).where(samples.c.person_id.in_(person_ids))
        return {(row.person_id, row.id) for row in self._connection.execute(query)}

    def get_next_number(self, person_id: str) -> int:
        """Return the sequence number for the person's next sample."""
        last_number = self._connection.scalar(
            select(func.max(samples.c.number)).where(samples.c.person_id == person_id)
        )
        return 0 if last_number is None else last_number + 1

    def add_all(
        self,
        crops_by_person: Mapping[str, Sequence[FaceCrop]],
        origin: SampleOrigin,
        timestamp: float,
        first_number: int = 0,
    ) -> None:
        """Insert the crops, numbering each person's from `first_number`."""
        shared_values = {"origin": origin.value, "added_at": timestamp}
        rows = [
            {"id": generate_id(), "person_id": person_id, "number": number, **shared_values, **encode_crop(crop)}
            for person_id, crops in crops_by_person.items()
            for number, crop in enumerate(crops, first_number)
        ]
        self._insert_rows(samples, rows)

    def remove(self, sample_id: str) -> str:
        """Delete the sample and return its person's id, or raise NotFoundError."""
        person_id: str | None = self._connection.scalar(select(samples.c.person_id).where(samples.c.id == sample_id))
        if person_id is None:
            raise NotFoundError("This sample is no longer in the gallery.")
        self._delete_rows(samples, samples.c.id == sample_id)
        return person_id

    def _select_rows(self, *conditions: ColumnElement[bool], limit: int | None = None) -> Sequence[SampleRow]:
        query = select(samples).where(*conditions).order_by(samples.c.number, samples.c.id).limit(limit)
        return self._connection.execute(query).all()


def decode_sample(row: SampleRow) -> Sample:
    """Decode a row, or raise a CorruptImageError that identifies its person."""
    try:
        crop = decode_crop(row.picture, row.landmarks)
        return Sample(row.id, row.person_id, SampleOrigin(row.origin), row.added_at, crop)
    except CorruptImageError, ValueError, TypeError:
        advice = "Restore a backup, or forget this person and enroll them again."
        raise CorruptImageError(f"A sample of the person with id {row.person_id} is corrupt. {advice}") from None
