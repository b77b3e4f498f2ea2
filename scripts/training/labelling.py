"""Turns directories of photographs into a corpus: YuNet finds each face and MediaPipe's models place its landmarks."""

import itertools
import logging
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from training.corpus import CROP_SIZE, CROP_TEMPLATE, TEMPLATE_INDICES, Corpus, write_shard

SHARD_SIZE = 2000
DETECTOR_SIZE, DETECTOR_MARGIN = 128, 8  # the margin lets YuNet find a face that fills the image
MESH_SIZE, IRIS_SIZE = 192, 64
# Face mesh vertices of the twelve landmarks; the first two are replaced by the iris model's pupils.
MESH_VERTICES = [159, 386, 33, 133, 362, 263, 4, 61, 291, 0, 17, 152]
MAX_DISAGREEMENT = 0.25  # between the mesh's and YuNet's five points, in template eye distances
PROFILE_YAW_DEGREES = 70.0  # assigned where the mesh fails on a turned face

log = logging.getLogger(__name__)


class FaceLabeller:
    def __init__(self, detector_path: Path, mesh_path: Path, iris_path: Path) -> None:
        self._detector = cv2.FaceDetectorYN.create(str(detector_path), "", (DETECTOR_SIZE, DETECTOR_SIZE), 0.5)
        self._mesh, self._iris = cv2.dnn.readNet(str(mesh_path)), cv2.dnn.readNet(str(iris_path))

    def label_face(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[float, float], bool] | None:
        """Return the crop, landmarks, angles and `is_precise` of the main face in a BGR image, or None."""
        if (detection := self._detect_main_face(image)) is None:
            return None
        center, side, points = detection
        step = fit_similarity(CROP_TEMPLATE, points)[1]
        eye_distance = abs(step * (CROP_TEMPLATE[1] - CROP_TEMPLATE[0]))
        landmarks, angles = self._fit_mesh(image, center, 1.5 * side * step / abs(step))
        is_precise = np.abs(landmarks[TEMPLATE_INDICES] - points).mean() < MAX_DISAGREEMENT * eye_distance
        if not is_precise:
            # Only the five points are used from an imprecise label; the others keep the mesh's rough estimate.
            landmarks[TEMPLATE_INDICES] = points
            nose_offset = ((points[2] - points[[0, 1, 3, 4]].mean()) / step).real / 35
            angles = float(np.clip(150 * nose_offset, -PROFILE_YAW_DEGREES, PROFILE_YAW_DEGREES)), 0.0
        corner, step = fit_similarity(CROP_TEMPLATE, landmarks[TEMPLATE_INDICES])
        crop = warp_image(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), corner, step, CROP_SIZE, cv2.INTER_CUBIC)
        return crop, ((landmarks - corner) / step).astype(np.complex64), angles, bool(is_precise)

    def _detect_main_face(self, image: np.ndarray) -> tuple[complex, float, np.ndarray] | None:
        """Return the center, side and five points of the face that is largest and nearest the image's center."""
        scale = (DETECTOR_SIZE - 2 * DETECTOR_MARGIN) / max(image.shape[:2])
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        bottom, right = (DETECTOR_SIZE - DETECTOR_MARGIN - length for length in small.shape[:2])
        padded = cv2.copyMakeBorder(small, DETECTOR_MARGIN, bottom, DETECTOR_MARGIN, right, cv2.BORDER_REPLICATE)
        faces = self._detector.detect(padded)[1]
        if faces is None:
            return None
        pairs = (faces[:, 0:14:2] + 1j * faces[:, 1:14:2]) / scale
        sides = np.maximum(pairs[:, 1].real, pairs[:, 1].imag)
        origin = DETECTOR_MARGIN * (1 + 1j) / scale
        centers = pairs[:, 0] + pairs[:, 1] / 2 - origin
        best = np.argmax(sides - np.abs(centers - complex(image.shape[1], image.shape[0]) / 2))
        return centers[best], sides[best], pairs[best, 2:] - origin

    def _fit_mesh(self, image: np.ndarray, center: complex, axis: complex) -> tuple[np.ndarray, tuple[float, float]]:
        """Return twelve landmarks, yaw and pitch for the square at `center` whose top edge is the vector `axis`."""
        for _ in range(2):  # the second pass frames the face by the first mesh, as MediaPipe's tracker does
            corner, step = center - axis * (0.5 + 0.5j), axis / MESH_SIZE
            vertices = self.run_network(self._mesh, warp_image(image, corner, step, MESH_SIZE), "conv2d_21")
            points = corner + step * (vertices[:, 0] + 1j * vertices[:, 1] - (0.5 + 0.5j))
            direction = np.exp(1j * np.angle(points[263] - points[33]))
            upright = points / direction
            low, high = (complex(bound(upright.real), bound(upright.imag)) for bound in (np.min, np.max))
            center, axis = direction * (low + high) / 2, direction * 1.5 * max((high - low).real, (high - low).imag)
        landmarks = points[MESH_VERTICES]
        landmarks[0] = self._locate_pupil(image, landmarks[2], landmarks[3], is_mirrored=False)
        landmarks[1] = self._locate_pupil(image, landmarks[4], landmarks[5], is_mirrored=True)
        # The cross product of the ear-to-ear and forehead-to-chin vectors points away from the camera.
        x, y, z = np.cross(vertices[454] - vertices[234], vertices[152] - vertices[10])
        return landmarks, (float(np.degrees(np.arctan2(-x, z))), float(np.degrees(np.arctan2(y, np.hypot(x, z)))))

    def _locate_pupil(self, image: np.ndarray, left: complex, right: complex, is_mirrored: bool) -> complex:
        """The iris model expects the eye on the image's left, in a square of 2.3 eye widths."""
        axis = 2.3 * (right - left)
        corner, step = (left + right) / 2 - axis * (0.5 + 0.5j), axis / IRIS_SIZE
        eye = warp_image(image, corner + step * (0.5 + 0.5j), step, IRIS_SIZE)
        x, y, _ = self.run_network(self._iris, eye[:, ::-1] if is_mirrored else eye, "output_iris")[0]
        return corner + step * complex(IRIS_SIZE - x if is_mirrored else x, y)

    def run_network(self, network: cv2.dnn.Net, image: np.ndarray, output_name: str) -> np.ndarray:
        """Return the (n, 3) points that a MediaPipe model finds in a BGR image."""
        network.setInput(cv2.dnn.blobFromImage(image, 1 / 255, swapRB=True))
        return network.forward(output_name).reshape(-1, 3)


def fit_similarity(source: np.ndarray, target: np.ndarray) -> tuple[complex, complex]:
    """Return the least-squares `offset` and `step` of `target = offset + step * source`, for complex points."""
    centered = source - source.mean()
    step = np.vdot(centered, target) / np.vdot(centered, centered)
    return complex(target.mean() - step * source.mean()), complex(step)


def warp_image(
    image: np.ndarray, corner: complex, step: complex, size: int, mode: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """Return the square whose pixel (x, y) lies at `corner + step * (x + jy)` in `image`."""
    if abs(step) > 1.4:
        image = cv2.GaussianBlur(image, (0, 0), 0.35 * abs(step))
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    return cv2.warpAffine(
        image, matrix, (size, size), flags=mode | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def label_directories(directories: Sequence[Path], labeller: FaceLabeller, output_directory: Path) -> None:
    """Write one shard per SHARD_SIZE images. Existing shards are skipped, so an interrupted run resumes."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for directory in directories:
        paths = sorted(path for path in directory.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
        for index, batch in enumerate(itertools.batched(paths, SHARD_SIZE, strict=False)):
            shard_path = output_directory / f"{directory.name}-{index:03}.npz"
            if shard_path.exists():
                continue
            rows = [
                (*label, path.relative_to(directory.parent).as_posix())
                for path in batch
                if (image := cv2.imread(str(path))) is not None and (label := labeller.label_face(image))
            ]
            if rows:
                write_shard(shard_path, Corpus(*map(np.array, zip(*rows, strict=True))))
            log.info("%s: %d faces in %d images", shard_path.name, len(rows), len(batch))
