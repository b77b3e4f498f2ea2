"""Sequences and times the recognition stages of a frame, for the windows, the kiosk, the commands and evaluation."""

from os import PathLike
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image

from eigenblock.core.common.images import ImageLike
from eigenblock.core.frames import PHOTO_MAX_PIXELS, Frame
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method, load_method
from eigenblock.core.results import STAGES, FrameResult
from eigenblock.core.tracking.tracker import Tracker
from eigenblock.resources import RESOURCE_DIRECTORY
lazy from eigenblock.core.sources import read_picture

type ImageInput = Frame | ImageLike | PathLike[str] | str

WARM_UP_IMAGE_PATH = RESOURCE_DIRECTORY / "pictures" / "grace_hopper.jpg"


def convert_to_frame(image: ImageInput) -> Frame:
    """Wrap a path or an image in a frame at the resolution of `eigenblock identify`. A frame is returned as it is."""
    if isinstance(image, Frame):
        return image
    if isinstance(image, str | PathLike):
        image = read_picture(Path(image))
    elif not isinstance(image, np.ndarray | Image.Image):
        raise TypeError(f"Expected a path, a Pillow image, a uint8 array or a Frame, not {type(image).__name__}.")
    return Frame.of_still(image, max_pixels=PHOTO_MAX_PIXELS)


class StageTimer:
    def __init__(self) -> None:
        self.ms = dict.fromkeys((*STAGES, "total"), 0.0)
        self._last_time = perf_counter()

    def record_stage(self, stage: str) -> None:
        """Add the milliseconds since the previous call, or since construction, to `stage` and to the total."""
        now = perf_counter()
        elapsed_ms, self._last_time = 1000 * (now - self._last_time), now
        self.ms[stage] += elapsed_ms
        self.ms["total"] += elapsed_ms


class Pipeline:
    """Not thread-safe, since it holds one source's tracks. `roster` and `strictness` may change between frames."""

    def __init__(
        self,
        method: Method | str | None = None,
        roster: GallerySnapshot = EMPTY_SNAPSHOT,
        strictness: Strictness | str = Strictness.NORMAL,
    ) -> None:
        self.method = method if isinstance(method, Method) else load_method(method)
        self.roster = roster
        self.strictness = Strictness(strictness)
        self._tracker = Tracker(self.method)

    @property
    def roster(self) -> GallerySnapshot:
        """The enrolled people. Assigning a snapshot that was built for another model raises `ModelMismatchError`."""
        return self._snapshot

    @roster.setter
    def roster(self, snapshot: GallerySnapshot) -> None:
        snapshot.check_model_version(self.method.embedder.model_version)
        self._snapshot = snapshot

    def process(self, frame: ImageInput, include_detection: bool = False) -> FrameResult:
        """Detect, track and identify the faces in `frame`. A path or an image is processed as a still.

        `include_detection` fills `FrameResult.detection` on every frame, and never changes a decision.
        """
        frame = convert_to_frame(frame)
        timer, tracker, detector = StageTimer(), self._tracker, self.method.detector
        update = tracker.follow_tracks(frame)
        timer.record_stage("landmarks")

        detection = None
        if update.needs_detection or include_detection:
            blocks = detector.compute_block_features(frame.gray)
            timer.record_stage("blocks")
            detection = detector.detect_faces(blocks)
            timer.record_stage("votes")
            if update.needs_detection:
                tracker.add_detections(update, detection.peaks)
                timer.record_stage("landmarks")
                tracker.run_extra_searches(update)
                timer.record_stage("votes")

        tracker.update_tracks(update)
        timer.record_stage("describe")

        faces = tracker.identify_faces(frame, self._snapshot, self.strictness)
        timer.record_stage("match")
        return FrameResult(frame, faces, detection, timer.ms)

    def reset(self) -> None:
        """End all tracks, so that the next frame is processed independently of the previous one."""
        self._tracker.reset()

    def warm_up(self) -> None:
        """Load or compile every kernel, so that the first frame is not delayed. The tracks are unaffected."""
        with Image.open(WARM_UP_IMAGE_PATH) as image:
            gray = np.array(image.convert("L"))
        pipeline, model_version = Pipeline(self.method), self.method.embedder.model_version
        for index in range(2):
            for face in pipeline.process(Frame.of_video(gray, index, index / 30)).faces:
                pipeline.roster = GallerySnapshot.from_people(model_version, [("", "", [face.descriptor])])
