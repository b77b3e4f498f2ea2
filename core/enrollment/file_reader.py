"""Extraction of the primary person's sample candidates from one image or video file."""

from dataclasses import dataclass, field
from pathlib import Path

from eigenblock.core.common.parallel import iterate_until_cancelled
from eigenblock.core.enrollment.primary_face import find_primary_face
from eigenblock.core.enrollment.quality_check import STILL_IMAGE, check_sample_quality
from eigenblock.core.enrollment.selection import SampleCandidate, create_sample_candidate
from eigenblock.core.enrollment.video_sampler import (
    NO_FACE_REASON,
    NO_PRIMARY_FACE_REASON,
    NoUsableFaceError,
    VideoSampler,
    format_rejection_reason,
)
from eigenblock.core.frames import AnalysisResolution, Frame
from eigenblock.core.methods import Method
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import ImageSource, SourceError, VideoSource, open_file


@dataclass(frozen=True, eq=False)
class FileSamples:
    path: Path
    candidates: list[SampleCandidate] = field(default_factory=list)  # all of one person
    rejection_reason: str | None = None  # set if `candidates` is empty


def read_file_samples(method: Method, path: Path, rotation_degrees: int = 0) -> FileSamples:
    """Return the candidates in the file at `path`. An unreadable or unusable file gives a `rejection_reason`."""
    try:
        with open_file(path, resolution=AnalysisResolution.ENROLLMENT, rotation_degrees=rotation_degrees) as source:
            if isinstance(source, ImageSource):
                return read_frame_samples(method, source.frame, path)
            return FileSamples(path, _sample_video(method, source))
    except SourceError as error:
        return FileSamples(path, rejection_reason=error.cause)
    except NoUsableFaceError as error:
        return FileSamples(path, rejection_reason=str(error))


def read_frame_samples(method: Method, frame: Frame, path: Path) -> FileSamples:
    """Like `read_file_samples`, for a decoded still. `path` only identifies it in the result."""
    try:
        return FileSamples(path, _sample_image(method, frame))
    except NoUsableFaceError as error:
        return FileSamples(path, rejection_reason=str(error))


def _sample_image(method: Method, frame: Frame) -> list[SampleCandidate]:
    result = Pipeline(method).process(frame)
    face = find_primary_face(result.faces)
    if face is None:
        raise NoUsableFaceError(NO_PRIMARY_FACE_REASON if result.faces else NO_FACE_REASON)
    if issue := check_sample_quality(face.quality, STILL_IMAGE):
        raise NoUsableFaceError(format_rejection_reason(issue))
    return [create_sample_candidate(method, result.frame, face)]


def _sample_video(method: Method, source: VideoSource) -> list[SampleCandidate]:
    pipeline, sampler = Pipeline(method), VideoSampler(method)
    for frame in iterate_until_cancelled(source):
        sampler.add_result(pipeline.process(frame))
    return sampler.select_candidates()
