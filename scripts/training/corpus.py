"""The prepared training faces: aligned gray crops with model-labelled landmarks, in shard files."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

CROP_SIZE = 144
# Position of the teacher's 112x112 input in a crop; the margin leaves room for rotation and for the chin.
TEACHER_OFFSET = 16 + 12j
TEACHER_SIZE = 112
# Eyes, nose tip and mouth corners in a crop, as x + jy.
CROP_TEMPLATE = TEACHER_OFFSET + np.array(
    [38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j]
)
TEMPLATE_INDICES = [0, 1, 6, 7, 8]  # of those five points among the twelve landmarks
FACE_ORIGIN, FACE_UNIT = 71.9 + 63.6j, 35.2  # the point between the template's eyes, and their distance
WEBP_QUALITY = 80


@dataclass(frozen=True, eq=False)
class Corpus:
    """Row `i` of every array describes one face."""

    crops: np.ndarray  # (n, CROP_SIZE, CROP_SIZE) uint8
    landmarks: np.ndarray  # (n, 12) complex64, in crop pixels
    angles: np.ndarray  # (n, 2) yaw and pitch in degrees
    is_precise: np.ndarray  # (n,) false where only the detector's five points were found, as in a profile
    names: np.ndarray  # (n,) "SET/PERSON/FILE" or "SET/FILE"

    @classmethod
    def load(cls, directory: Path, held_out: bool) -> Self:
        """Read the training split, or the held-out split, of all shards in `directory`."""
        with ThreadPoolExecutor() as executor:
            shards = list(executor.map(lambda path: _read_shard(path, held_out), sorted(directory.glob("*.npz"))))
        return cls(*(np.concatenate(column) for column in zip(*shards, strict=True)))

    def __len__(self) -> int:
        return len(self.names)


def is_held_out(name: str) -> bool:
    """Select a fixed 5% of the top-level entries of each set, so a person or family is never in both splits."""
    return zlib.crc32("/".join(name.split("/")[:2]).encode()) % 20 == 0


def write_shard(path: Path, faces: Corpus) -> None:
    encoded = [cv2.imencode(".webp", crop, [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])[1].ravel() for crop in faces.crops]
    partial_path = path.with_suffix(".part")
    with partial_path.open("wb") as file:
        columns = vars(faces) | {"crops": np.concatenate(encoded), "ends": np.cumsum([len(row) for row in encoded])}
        np.savez_compressed(file, allow_pickle=False, **columns)
    partial_path.replace(path)


def _read_shard(path: Path, held_out: bool) -> list[np.ndarray]:
    with np.load(path) as shard:
        rows = np.flatnonzero([is_held_out(name) == held_out for name in shard["names"]])
        encoded = np.split(shard["crops"], shard["ends"][:-1])
        crops = np.array([cv2.imdecode(encoded[row], cv2.IMREAD_GRAYSCALE) for row in rows], np.uint8)
        columns = [shard[key][rows] for key in ("landmarks", "angles", "is_precise", "names")]
        return [crops.reshape(-1, CROP_SIZE, CROP_SIZE), *columns]
