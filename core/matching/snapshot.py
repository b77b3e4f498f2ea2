"""An immutable in-memory copy of the enrolled people's descriptors, for one embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int64Array
from eigenblock.core.errors import EigenblockError


class ModelMismatchError(EigenblockError):
    """A snapshot was used with a different embedding model than the one that computed its descriptors."""


@dataclass(frozen=True, eq=False)
class GallerySnapshot:
    """Compared and hashed by identity, so that caches can use a snapshot as their key."""

    model_version: str  # `Embedder.model_version` of the descriptors
    ids: Sequence[str]
    names: Sequence[str]
    descriptors: Float32Array  # (sample_count, descriptor_size)
    row_offsets: Int64Array  # (person_count + 1,); person i has rows row_offsets[i]:row_offsets[i + 1], at least one

    @classmethod
    def from_people(cls, model_version: str, people: Sequence[tuple[str, str, Sequence[Float32Array]]]) -> Self:
        """Build a snapshot from each person's id, name and descriptors."""
        if not people:
            return cls(model_version, (), (), np.zeros((0, 0), np.float32), np.zeros(1, np.int64))
        ids, names, descriptors_by_person = zip(*people, strict=True)
        descriptors = np.array([row for rows in descriptors_by_person for row in rows], np.float32)
        row_offsets = np.cumsum([0, *map(len, descriptors_by_person)], dtype=np.int64)
        return cls(model_version, ids, names, descriptors, row_offsets)

    def __len__(self) -> int:
        """Return the number of people."""
        return len(self.ids)

    def get_descriptors(self, person_index: int) -> Float32Array:
        """Return a view of one person's rows of `descriptors`."""
        return self.descriptors[self.row_offsets[person_index] : self.row_offsets[person_index + 1]]

    def check_model_version(self, expected_version: str) -> None:
        """Raise `ModelMismatchError` if the snapshot has descriptors of a model other than `expected_version`.

        Similarities between the descriptors of two models are meaningless, and can exceed any threshold.
        """
        if self.model_version != expected_version and len(self):
            raise ModelMismatchError(
                f"The gallery snapshot was built for model {self.model_version!r}, but the method uses model "
                f"{expected_version!r}. Load the snapshot with gallery.roster(method) for this method."
            )


EMPTY_SNAPSHOT = GallerySnapshot.from_people("", [])  # has no descriptors, so it is valid for every model
