"""Queries on the descriptor cache."""

from collections.abc import Collection, Iterator, Mapping

from sqlalchemy import exists, select

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import descriptors, people, samples
from eigenblock.core.methods import Method


class DescriptorRepository(Repository):
    def iterate_entries(self, method: Method) -> Iterator[tuple[str, str, bytes | None]]:
        """Yield (id, name, descriptors as little-endian float32) for each person who has a sample.

        The descriptors are None if the entry is missing, corrupt or from another model version.
        """
        is_current = (descriptors.c.method == method.name.value) & (descriptors.c.tag == method.embedder.model_version)
        joined = people.outerjoin(descriptors, (descriptors.c.person_id == people.c.id) & is_current)
        has_samples = descriptors.c.tag.is_not(None) | exists().where(samples.c.person_id == people.c.id)
        query = select(people.c.id, people.c.name, descriptors.c["count"], descriptors.c.data).select_from(joined)
        descriptor_bytes = 4 * method.embedder.descriptor_size
        for person_id, name, count, data in self._connection.execute(query.where(has_samples)):
            is_valid = isinstance(data, bytes) and isinstance(count, int) and len(data) == descriptor_bytes * count > 0
            yield person_id, name, data if is_valid else None

    def store_for_people(self, method: Method, descriptors_by_person: Mapping[str, Float32Array]) -> None:
        """Cache each (sample_count, descriptor_size) array, which must cover all of the person's samples in order."""
        if not descriptors_by_person:
            return
        self._delete_rows(
            descriptors, descriptors.c.method == method.name.value, descriptors.c.person_id.in_(descriptors_by_person)
        )
        model_values = {"method": method.name.value, "tag": method.embedder.model_version}
        rows = [
            {**model_values, "person_id": person_id, "count": len(array), "data": array.astype("<f4").tobytes()}
            for person_id, array in descriptors_by_person.items()
        ]
        self._insert_rows(descriptors, rows)

    def remove_for_people(self, person_ids: Collection[str]) -> None:
        """Delete the entries of all methods."""
        self._delete_rows(descriptors, descriptors.c.person_id.in_(person_ids))
