"""The paper method's training set: a directory with `lfw/` and `lfw_landmarks.csv`."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.alignment import resample_image
from eigenblock.core.faces.geometry import SimilarityTransform, as_complex, as_points


@dataclass(frozen=True, eq=False)
class LabeledFace:
    person: str
    image: UInt8Array  # gray
    landmarks: Float32Array  # (12, 2)


def load_faces(directory: Path) -> list[LabeledFace]:
    """Return one face for each row of `lfw_landmarks.csv`: an image path, then x and y of each landmark."""
    with (directory / "lfw_landmarks.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    faces = []
    for relative_path, *coordinates in rows:
        with Image.open(directory / "lfw" / relative_path) as image:
            gray = np.array(image.convert("L"))
        landmarks = np.array(coordinates, np.float32).reshape(-1, 2)
        landmarks[:2] = _locate_pupils(gray, landmarks)
        faces.append(LabeledFace(relative_path.split("/")[0], gray, landmarks))
    return faces


def _locate_pupils(gray: UInt8Array, landmarks: Float32Array) -> Float32Array:
    """Move each eye landmark from the center of the eye's contour to the centroid of the dark pixels nearby."""
    step = SimilarityTransform.from_eyes(landmarks).axis / 100
    y, x = np.mgrid[-10:11, -18:19]
    window = np.exp(-((x / 13) ** 2) - (y / 7) ** 2)
    pupils = []
    for eye in as_complex(landmarks)[:2].tolist():
        patch = resample_image(gray, eye - step * (18 + 10j), step, 37, 21)
        weights = window * np.maximum(np.median(patch) - patch, 0.1) ** 2
        pupils.append(eye + step * np.average(x + 1j * y, weights=weights))
    return as_points(np.array(pupils))
