"""The pipeline's output for one frame. Coordinates are in the pixels of the source image."""

import base64
import html
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from eigenblock.core.common.annotation import LabeledBox, draw_labeled_boxes
from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.faces.geometry import compute_bounding_box
from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.faces.peak import Peak
from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Decision
from eigenblock.core.matching.reason_text import format_reason_sentence, get_reason_code, get_reason_label
lazy from eigenblock.core.faces.quality import FaceQuality
lazy from eigenblock.core.qceb.detection import DetectionResult

# A dataclass evaluates its field annotations, but not the value of a type alias. These aliases keep the two imports
# lazy, so that a window can import this module and appear before numba is loaded.
type _FaceQuality = FaceQuality
type _DetectionResult = DetectionResult

FRAME_BUDGET_MS = 100.0
STAGES = ("blocks", "votes", "landmarks", "describe", "match")  # public: the keys of `FrameResult.ms`
IDENTIFIED_COLOR, UNKNOWN_COLOR = (61, 219, 192), (255, 180, 84)  # RGB
MAX_DISPLAY_SIZE = 1024, 1024  # in a notebook
MAX_LISTED_FACES = 8  # in a repr


@dataclass(frozen=True, eq=False)
class Face:
    landmarks: Float32Array  # (12, 2), in the order of `faces.geometry.LANDMARK_NAMES`
    track: int  # the track's id
    quality: _FaceQuality
    descriptor: Float32Array  # the track's most recent descriptor, not its average
    decision: Decision
    peak: Peak | None  # None if the face was tracked from the previous frame instead of detected
    head_pose: HeadPose = field(default_factory=HeadPose)
    liveness_progress: float = 0.0  # 0 to 1: the fraction of the parallax that `live` requires

    def __repr__(self) -> str:
        score = f", score {self.decision.nearest.score:.2f}" if self.decision.nearest else ""
        return f"<Face {self.label!r}{score}, box {tuple(map(round, self.box))}>"

    @property
    def live(self) -> bool:
        """Whether this track and identity has shown the parallax of a three-dimensional head. False for a still."""
        return self.liveness_progress >= 1

    @property
    def eyes(self) -> Float32Array:
        """Shape (2, 2); the eye on the image's left comes first."""
        return self.landmarks[:2]

    @property
    def box(self) -> tuple[float, float, float, float]:
        """x, y, width, height."""
        return compute_bounding_box(self.landmarks)

    @property
    def label(self) -> str:
        """The person's name, or "Unknown" followed by the quality issue if there is one."""
        if self.decision.person:
            return self.decision.person.name
        return f"Unknown ({self.quality.issue})" if self.quality.issue else "Unknown"

    @property
    def reason_code(self) -> str:
        """The `reason` value of the JSON output."""
        return get_reason_code(self.decision, self.quality.issue)

    @property
    def reason_label(self) -> str:
        """The reason as a short display text."""
        return get_reason_label(self.decision, self.quality.issue)

    @property
    def reason_sentence(self) -> str:
        """The reason as a sentence that includes the scores."""
        return format_reason_sentence(self.decision, self.quality.issue)


@dataclass(frozen=True, eq=False)
class FrameResult:
    frame: Frame
    faces: tuple[Face, ...]  # in descending order of eye distance
    detection: _DetectionResult | None  # None if the detector did not run on this frame
    ms: dict[str, float]  # the duration of each of STAGES, and "total"

    def __repr__(self) -> str:
        height, width = self.frame.picture.shape[:2]
        faces = [repr(face) for face in self.faces[:MAX_LISTED_FACES]]
        if (omitted_count := len(self.faces) - MAX_LISTED_FACES) > 0:
            faces.append(f"and {omitted_count} more")
        return f"<FrameResult {width}x{height}: {', '.join(faces) or 'no faces'}>"

    def draw_faces(self) -> Image.Image:
        """Return the frame at its source resolution, with each face's box and label."""
        boxes = (
            LabeledBox(face.box, face.label, IDENTIFIED_COLOR if face.decision.person else UNKNOWN_COLOR)
            for face in reversed(self.faces)
        )
        return draw_labeled_boxes(self.frame.picture, boxes)

    def _repr_html_(self) -> str:
        """The caption repeats the labels as text, since the font of `draw_faces` does not cover every script."""
        source = f"data:image/png;base64,{base64.b64encode(self._repr_png_()).decode()}"
        caption = html.escape(", ".join(face.label for face in self.faces) or "No faces")
        return f'<figure><img src="{source}" alt="{caption}"><figcaption>{caption}</figcaption></figure>'

    def _repr_png_(self) -> bytes:
        """Jupyter displays this instead of the repr."""
        image, buffer = self.draw_faces(), BytesIO()
        image.thumbnail(MAX_DISPLAY_SIZE)
        image.save(buffer, "PNG")
        return buffer.getvalue()
