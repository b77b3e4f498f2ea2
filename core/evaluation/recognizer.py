"""Adapts the production enrollment and pipeline to the `Recognizer` protocol, with in-memory galleries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.enrollment.batch import select_initial_samples
from eigenblock.core.enrollment.file_reader import read_file_samples
from eigenblock.core.enrollment.selection import get_selection_method
from eigenblock.core.evaluation.trials import Box, Prediction
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import Face
from eigenblock.core.sources import SourceError


@dataclass
class PipelineRecognizer:
    method: Method
    strictness: Strictness = Strictness.NORMAL
    worker_count: int | None = None
    selection_method: Method = field(init=False)

    def __post_init__(self) -> None:
        self.selection_method = get_selection_method(self.method)

    def extract_samples(
        self, files: Sequence[Path], rotation_degrees: int = 0
    ) -> tuple[list[Float32Array], list[SourceError]]:
        file_samples = [read_file_samples(self.selection_method, file, rotation_degrees) for file in files]
        result = select_initial_samples(self.selection_method, "", file_samples)
        descriptors = compute_descriptors(self.method, [candidate.crop for candidate in result.added])
        return list(descriptors), [SourceError(path, reason) for path, reason in result.refused]

    def build_gallery(self, samples_by_person: Mapping[str, Sequence[Float32Array]]) -> GallerySnapshot:
        people = [(name, name, descriptors) for name, descriptors in samples_by_person.items()]
        return GallerySnapshot.from_people(self.method.embedder.model_version, people)

    def predict_frames(
        self, frames: Iterable[Frame], galleries: Sequence[GallerySnapshot]
    ) -> Iterator[list[list[Prediction]]]:
        pipelines = [Pipeline(self.method, snapshot, self.strictness) for snapshot in galleries]
        for frame in frames:
            if frame.is_still:  # a still has no per-gallery track state, so one detection serves every gallery
                faces = Pipeline(self.method).process(frame).faces
                yield [[self._predict_still_face(face, snapshot) for face in faces] for snapshot in galleries]
            else:
                yield [list(map(create_prediction, pipeline.process(frame).faces)) for pipeline in pipelines]

    def find_face_box(self, frame: Frame) -> Box | None:
        """Return the box of the widest face in `frame`, if there is one."""
        return next((face.box for face in Pipeline(self.method).process(frame).faces), None)

    def _predict_still_face(self, face: Face, snapshot: GallerySnapshot) -> Prediction:
        decision = self.method.identify(
            face.descriptor, snapshot, self.strictness, has_usable_quality=face.quality.issue is None
        )
        return create_prediction(replace(face, decision=decision))


def create_prediction(face: Face) -> Prediction:
    """Express the decision of `face` as a margin, so that it can be re-evaluated at other thresholds."""
    decision = face.decision
    if not decision.nearest:
        return Prediction(face.box, None, 0.0)
    margin = float(decision.nearest.score - decision.threshold)
    if decision.person:  # hysteresis can retain an identity below the threshold
        return Prediction(face.box, decision.nearest.name, max(margin, 0.0))
    is_rejected = decision.reason is not Reason.NO_MATCH or margin >= 0
    return Prediction(face.box, decision.nearest.name, margin, face.reason_code if is_rejected else None)
