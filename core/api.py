"""The common case in one class: enroll people from images, and identify the faces in others."""

from os import PathLike
from pathlib import Path
from typing import Self

from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.enrollment.batch import Enroller, EnrollmentRequest, EnrollmentResult
from eigenblock.core.enrollment.file_reader import FileSamples, read_file_samples, read_frame_samples
from eigenblock.core.errors import EigenblockError
from eigenblock.core.gallery.records import is_uuid
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.watcher import SnapshotWatcher
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method
from eigenblock.core.pipeline import ImageInput, Pipeline, convert_to_frame
from eigenblock.core.results import FrameResult
from eigenblock.core.sources.files import NO_MEDIA_CAUSE, list_files


class FaceRecognizer:
    """Uses the same gallery as the commands and the windows, and sees their changes. Not thread-safe."""

    def __init__(
        self,
        gallery: Gallery | Path | str | None = None,
        method: Method | str | None = None,
        strictness: Strictness | str = Strictness.NORMAL,
    ) -> None:
        self.gallery = gallery if isinstance(gallery, Gallery) else Gallery(gallery)
        self.pipeline = Pipeline(method, strictness=strictness)
        self._watcher = SnapshotWatcher(self.gallery, self.pipeline.method)

    def __repr__(self) -> str:
        return f"<FaceRecognizer: {self.pipeline.method.name} method, gallery {self.gallery.label}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close `gallery`, which applies its erasures to the backups. A later call reconnects."""
        self.gallery.close()

    def enroll(self, name: str, *images: ImageInput, new: bool = False, trust: bool = False) -> EnrollmentResult:
        """Add `images`, which may include paths of videos and directories, to the person with the name or id `name`.

        `new` and `trust` are the options of `eigenblock enroll`. Raise EigenblockError, with the reason for each
        image, if none is accepted.
        """
        if not isinstance(name, str):
            raise TypeError(f"Expected the person's name as the first argument, not {type(name).__name__}.")
        if not images:
            raise TypeError("Expected at least one image after the name.")
        if is_uuid(name) and not new:
            self.gallery.find(name)  # raises for an unknown id, which would otherwise become a new person's name
        enroller = Enroller(self.gallery, new, trust, method=self.pipeline.method)
        files = [file for number, image in enumerate(images, 1) for file in _read_files(enroller.method, image, number)]
        result = enroller.store_request(EnrollmentRequest(name, files))
        if result.person is None:
            reasons = "; ".join(f"{redact_credentials(str(path))}: {reason}" for path, reason in result.refused)
            raise EigenblockError(f"{result.name} was not enrolled. {reasons}")
        return result

    def identify(self, image: ImageInput) -> FrameResult:
        """Detect the faces in `image`, and match them against the gallery as it is now."""
        self._watcher.poll()
        self.pipeline.roster = self._watcher.value
        return self.pipeline.process(image)


def _read_files(method: Method, image: ImageInput, number: int) -> list[FileSamples]:
    if not isinstance(image, str | PathLike):
        return [read_frame_samples(method, convert_to_frame(image), Path(f"image {number}"))]
    if image == "":  # Path("") is the working directory
        raise ValueError(f"The path of image {number} is empty.")
    files = [read_file_samples(method, path) for path in list_files(Path(image))]
    return files or [FileSamples(Path(image), rejection_reason=NO_MEDIA_CAUSE)]
