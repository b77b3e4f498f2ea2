"""Runs a private pipeline on a frame, so that experiments affect neither the gallery nor another window."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.descriptor_cache import ProgressCallback
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.watcher import SnapshotWatcher
from eigenblock.core.inspection.identity_report import IdentityReport
from eigenblock.core.inspection.perturbation import Perturbation
from eigenblock.core.inspection.user_template import Box, UserTemplate
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method, MethodName, MethodSpec, load_method, load_paper_method
from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.qceb.detection import DetectionResult
from eigenblock.core.qceb.template_matching import TemplateDetectionResult
from eigenblock.core.results import Face, FrameResult
from eigenblock.core.sources import DirectorySource, Source, SourceError
from eigenblock.core.sources.player import convert_for_inspection

type SourcePoint = tuple[float, float]  # x and y, in pixels of `Frame.picture`

MAX_CACHED_PEOPLE = 20  # whose face crops stay in memory


@dataclass(frozen=True)
class InspectionRequest:
    """The user's inputs that require a frame to be inspected again. Hidden panels turn their `include_*` off."""

    perturbation: Perturbation = field(default_factory=Perturbation)
    include_identity: bool = True
    include_template_match: bool = True
    template_box: Box | None = None  # cropped from the first frame inspected with it; None uses the selected face
    face_position: SourcePoint | None = None  # selects the nearest face; None selects the widest


@dataclass(frozen=True, eq=False)
class Inspection:
    source_name: str  # of the file, camera or stream that the frame is from
    method_spec: MethodSpec
    strictness: Strictness
    request: InspectionRequest
    result: FrameResult
    detection: DetectionResult
    identity: IdentityReport | None
    template_match: TemplateDetectionResult | None  # of the user's template


@dataclass(frozen=True, eq=False)
class _Configuration:
    """Replaced as a whole, so that the inspecting thread never pairs a method with another model's snapshot."""

    method_spec: MethodSpec
    method: Method
    paper_method: PaperMethod  # matches the user's template, whichever method detects the faces
    watcher: SnapshotWatcher | None
    snapshot: GallerySnapshot = EMPTY_SNAPSHOT
    crops_by_person: dict[str, list[FaceCrop]] = field(default_factory=dict)


class _CachedResult(NamedTuple):
    frame: Frame
    inputs: tuple[Perturbation, _Configuration, Strictness]
    result: FrameResult


class Inspector:
    """`prepare_pipeline` may run on one thread while `inspect_frame` runs with the previous method on another."""

    def __init__(
        self,
        gallery: Gallery | None = None,
        strictness: Strictness = Strictness.NORMAL,
        progress: ProgressCallback | None = None,
    ) -> None:
        """`prepare_pipeline` passes `progress` to `Gallery.roster`. An exception from it cancels the rebuild."""
        self.gallery, self.strictness, self._progress = gallery, strictness, progress
        self._configuration: _Configuration | None = None
        self._pipeline: Pipeline | None = None
        self._cached_result: _CachedResult | None = None
        self._template: UserTemplate | None = None
        self._template_box: Box | None = None
        self._selected_track: tuple[SourcePoint | None, int] | None = None  # a face_position and the track it selected

    def prepare_pipeline(self, method_spec: MethodSpec) -> bool:
        """Load the method and the gallery snapshot if they are out of date, and return whether either was.

        Refitted eigen-blocks and recomputed descriptors stay in memory. After a GalleryError, detection still works.
        """
        previous = configuration = self._configuration
        if configuration is None or configuration.method_spec != method_spec:
            configuration = self._create_configuration(method_spec)
        try:
            if configuration.watcher and configuration.watcher.poll():
                configuration = replace(configuration, snapshot=configuration.watcher.value, crops_by_person={})
        finally:
            self._configuration = configuration
        return configuration is not previous

    def inspect_frame(self, frame: Frame, request: InspectionRequest, source_name: str = "") -> Inspection:
        """Process `frame`. Raise EigenblockError before `prepare_pipeline`, or if the image is too small."""
        if (configuration := self._configuration) is None:
            raise EigenblockError("The method is not loaded yet.")
        result = self._process_frame(frame, request.perturbation, configuration)
        if result.detection is None or not len(result.detection.blocks.pyramid):
            height, width = frame.picture.shape[:2]
            raise EigenblockError(f"An image of {width}x{height} pixels is too small for face detection.")
        face = self._select_face(result.faces, request.face_position)
        identity = match = None
        if request.include_identity and face:
            identity = self._create_identity_report(result.frame, face, configuration)
        if request.include_template_match:
            match = self._match_template(result.frame, face, request.template_box, configuration.paper_method)
        return Inspection(
            source_name, configuration.method_spec, self.strictness, request, result, result.detection, identity, match
        )

    def inspect_frame_at(self, source: Source, frame_index: int) -> Inspection:
        """Inspect the frame at the zero-based `frame_index`, or raise SourceError if `source` ends before it.

        Earlier video frames are processed too, so that the tracks equal those of `eigenblock identify`.
        """
        tracking_only = InspectionRequest(include_identity=False, include_template_match=False)
        index = -1
        for index, frame in enumerate(source):
            if index == frame_index:
                return self.inspect_frame(
                    convert_for_inspection(frame, source), InspectionRequest(), get_current_file_name(source)
                )
            if not frame.is_still:
                self.inspect_frame(convert_for_inspection(frame, source), tracking_only)
        raise SourceError(source.name, f"has no frame {frame_index}; its last is {index}")

    def _create_configuration(self, method_spec: MethodSpec) -> _Configuration:
        previous, paper_method = self._configuration, load_paper_method(method_spec)
        method = paper_method if method_spec.name == MethodName.PAPER else load_method(method_spec)
        if previous and previous.method.embedder.model_version == method.embedder.model_version:
            # The descriptors remain valid.
            return replace(previous, method_spec=method_spec, method=method, paper_method=paper_method)
        gallery = self.gallery
        watcher = SnapshotWatcher(gallery, method, progress=self._progress, update_cache=False) if gallery else None
        return _Configuration(method_spec, method, paper_method, watcher)

    def _process_frame(self, frame: Frame, perturbation: Perturbation, configuration: _Configuration) -> FrameResult:
        """Track across frames of increasing index, and reset the tracks otherwise. The last result is cached."""
        cached, strictness = self._cached_result, self.strictness
        inputs = perturbation, configuration, strictness
        if cached and cached.frame is frame and cached.inputs == inputs:
            return cached.result
        if self._pipeline is None or self._pipeline.method is not configuration.method:
            self._pipeline, self._selected_track = Pipeline(configuration.method), None
        self._pipeline.roster, self._pipeline.strictness = configuration.snapshot, strictness
        if cached is None or frame.index <= cached.frame.index:  # the pipeline detects a forward jump itself
            self._pipeline.reset()
        result = self._pipeline.process(perturbation.apply_to_frame(frame), include_detection=True)
        self._cached_result = _CachedResult(frame, inputs, result)
        return result

    def _select_face(self, faces: tuple[Face, ...], position: SourcePoint | None) -> Face | None:
        """Retain the selected face while it is tracked, so that the Identity panel does not switch between people."""
        tracked_face = next((face for face in faces if (position, face.track) == self._selected_track), None)
        face = tracked_face or _find_nearest_face(faces, position)
        self._selected_track = (position, face.track) if face else None
        return face

    def _create_identity_report(self, frame: Frame, face: Face, configuration: _Configuration) -> IdentityReport:
        embedder = configuration.method.embedder
        crop, reference = self._find_nearest_sample(face, configuration) or (None, None)
        explanation = embedder.explain_similarity(frame.picture, face.landmarks, crop)
        if reference is None:
            return IdentityReport(face, explanation)
        probe = embedder.compute_descriptor(frame.picture, face.landmarks)
        return IdentityReport(face, explanation, float(embedder.compute_similarity(probe, reference[None])[0]))

    def _find_nearest_sample(self, face: Face, configuration: _Configuration) -> tuple[FaceCrop, Float32Array] | None:
        """Return the crop and descriptor of the nearest person's most similar sample."""
        person, snapshot, cache = face.decision.nearest, configuration.snapshot, configuration.crops_by_person
        if not (person and self.gallery and person.id in snapshot.ids):
            return None
        if person.id not in cache:
            if len(cache) > MAX_CACHED_PEOPLE:
                cache.clear()
            cache[person.id] = [sample.crop for sample in self.gallery.list_samples(person.id)]
        crops, descriptors = cache[person.id], snapshot.get_descriptors(snapshot.ids.index(person.id))
        if len(crops) != len(descriptors):  # the gallery changed after the snapshot was built
            return None
        index = int(configuration.method.embedder.compute_similarity(face.descriptor, descriptors).argmax())
        return crops[index], descriptors[index]

    def _match_template(
        self, frame: Frame, face: Face | None, box: Box | None, method: PaperMethod
    ) -> TemplateDetectionResult | None:
        if box != self._template_box or self._template is None:
            self._template_box = box
            if box is None and face:
                x, y, width, height = (value / frame.scale for value in face.box)
                box = x, y, width, height
            self._template = UserTemplate.from_box(frame.gray, box) if box else None
        return self._template.find_best_match(frame.gray, method) if self._template else None


def get_current_file_name(source: Source) -> str:
    """Return the name of `source` or, for a directory, the path of the file that was read last."""
    return str(source.files[source.file_index]) if isinstance(source, DirectorySource) else source.name


def _find_nearest_face(faces: tuple[Face, ...], position: SourcePoint | None) -> Face | None:
    if position is None:
        return faces[0] if faces else None
    return min(faces, key=lambda face: float(((face.landmarks.mean(axis=0) - position) ** 2).sum()), default=None)
