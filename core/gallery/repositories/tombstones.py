"""Queries on the ids of deleted rows. `Repository._delete_rows` records them."""

from collections.abc import Collection

from sqlalchemy import delete, func, select

from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import merged_people, tombstones


class TombstoneRepository(Repository):
    def find(self, row_ids: Collection[str]) -> set[str]:
        """Return those of `row_ids` that were deleted."""
        return set(self._connection.scalars(select(tombstones.c.id).where(tombstones.c.id.in_(row_ids))))

    def list_erased_ids(self) -> set[str]:
        """Return the deleted ids, except those of merged duplicates, whose data another person still has."""
        return set(self._connection.scalars(select(tombstones.c.id).except_(select(merged_people.c.id))))

    def count_rows(self) -> int:
        return self._connection.execute(select(func.count()).select_from(tombstones)).scalar_one()

    def remove(self, row_ids: Collection[str]) -> None:
        self._connection.execute(delete(tombstones).where(tombstones.c.id.in_(row_ids)))
