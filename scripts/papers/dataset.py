"""A test set: one subdirectory of images per person."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.frames import Frame, convert_to_gray
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import list_entries, read_picture


@dataclass(frozen=True, eq=False)
class DatasetImage:
    person_index: int
    name: str  # file name without its suffix
    gray: UInt8Array
    pipeline: Pipeline

    @cached_property
    def landmarks(self) -> Float32Array | None:
        """The widest face's landmarks, which replace the papers' manual gating and given eye positions."""
        faces = self.pipeline.process(Frame.of_still(self.gray)).faces
        return faces[0].landmarks if faces else None


def load_dataset(directory: Path, pipeline: Pipeline) -> list[DatasetImage]:
    return [
        DatasetImage(person_index, path.stem, convert_to_gray(read_picture(path)), pipeline)
        for person_index, person_directory in enumerate(list_entries(directory))
        for path in list_entries(person_directory)
    ]
