"""YuNet + MobileFaceNet as an implementation of `Recognizer`. It receives the gray frame that Eigenblock analyzes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.evaluation.trials import Box, Prediction
from eigenblock.core.frames import AnalysisResolution, Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods.onnx import OnnxMethod
from eigenblock.core.methods.onnx_config import ModelError
from eigenblock.core.sources import SourceError, open_file

VIDEO_FRAME_STRIDE = 6  # between the enrolled frames of a video
# For each of Eigenblock's 12 landmarks, the YuNet point that replaces it. The template fit reads only the mean of each
# eye's corners, the nose tip and the mouth corners, so it fits exactly YuNet's five points.
POINT_INDICES = [0, 1, 0, 0, 1, 1, 2, 3, 4, 2, 2, 2]


@dataclass(frozen=True)
class Detection:
    box: Box
    points: Float32Array  # (5, 2): the eyes, the nose tip and the mouth corners, the image's left first


class YunetDetector:
    """Not thread-safe."""

    def __init__(self, model_path: Path, score_threshold: float) -> None:
        self._detector = cv2.FaceDetectorYN.create(str(model_path), "", (320, 240), score_threshold)

    def detect_faces(self, frame: Frame) -> list[Detection]:
        """Return the faces in `frame.gray`, widest first."""
        self._detector.setInputSize(frame.gray.shape[::-1])
        _, rows = self._detector.detect(cv2.cvtColor(frame.gray, cv2.COLOR_GRAY2BGR))
        if rows is None:
            return []
        faces = [Detection(tuple(row[:4].tolist()), row[4:14].reshape(5, 2)) for row in np.asarray(rows, np.float32)]
        return sorted(faces, key=lambda face: -face.box[2])


class YunetMobileFaceNetBaseline:
    """Decides each frame independently, with the thresholds of the network's TOML file at normal strictness."""

    worker_count: int | None = 1

    def __init__(self, detector: YunetDetector, network_path: Path) -> None:
        method = OnnxMethod(network_path)
        if method.calibration_hint:
            raise ModelError(method.calibration_hint)
        self._detector, self._embedder, self._policy = detector, method.embedder, method.policy

    def extract_samples(
        self, files: Sequence[Path], rotation_degrees: int = 0
    ) -> tuple[list[Float32Array], list[SourceError]]:
        samples, errors = [], []
        for path in files:
            try:
                samples += self._extract_file_samples(path, rotation_degrees)
            except SourceError as error:
                errors.append(error)
        return samples, errors

    def build_gallery(self, samples_by_person: Mapping[str, Sequence[Float32Array]]) -> GallerySnapshot:
        people = [(name, name, descriptors) for name, descriptors in samples_by_person.items()]
        return GallerySnapshot.from_people(self._embedder.model_version, people)

    def predict_frames(
        self, frames: Iterable[Frame], galleries: Sequence[GallerySnapshot]
    ) -> Iterator[list[list[Prediction]]]:
        for frame in frames:
            probes = [(face.box, self._compute_descriptor(frame, face)) for face in self._detector.detect_faces(frame)]
            yield [[self._predict_identity(*probe, snapshot) for probe in probes] for snapshot in galleries]

    def _compute_descriptor(self, frame: Frame, face: Detection) -> Float32Array:
        return self._embedder.compute_descriptor(frame.gray, face.points[POINT_INDICES])

    def _extract_file_samples(self, path: Path, rotation_degrees: int) -> list[Float32Array]:
        with open_file(path, resolution=AnalysisResolution.REALTIME, rotation_degrees=rotation_degrees) as source:
            samples = [
                self._compute_descriptor(frame, face)
                for frame in itertools.islice(source, 0, None, VIDEO_FRAME_STRIDE)
                for face in self._detector.detect_faces(frame)[:1]
            ]
        if not samples:
            raise SourceError(path, "no face was found")
        return samples

    def _predict_identity(self, box: Box, descriptor: Float32Array, snapshot: GallerySnapshot) -> Prediction:
        similarities = self._embedder.compute_person_similarities(descriptor, snapshot)
        decision = self._policy.decide_identity(similarities, snapshot, Strictness.NORMAL)
        if not decision.nearest:
            return Prediction(box, None, 0.0)
        rejection_reason = "ambiguous" if decision.reason is Reason.AMBIGUOUS else None
        return Prediction(box, decision.nearest.name, decision.nearest.score - decision.threshold, rejection_reason)
