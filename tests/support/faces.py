"""The bundled ORL images, alone and composited into video frames."""

from functools import cache

import cv2
import numpy as np

from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.frames import Frame
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import load_method
from eigenblock.core.pipeline import Pipeline
from eigenblock.resources import RESOURCE_DIRECTORY

METHOD = load_method()
ORL_DIRECTORY = RESOURCE_DIRECTORY / "pictures" / "orl"
SUBJECTS = sorted(directory.name for directory in ORL_DIRECTORY.iterdir())


def read_orl_image(subject, number):
    return cv2.imread(str(ORL_DIRECTORY / subject / f"{number:02}.png"), cv2.IMREAD_GRAYSCALE)


@cache
def detect_orl_face(subject, number):
    (face,) = Pipeline(METHOD).process(Frame.of_still(read_orl_image(subject, number))).faces
    return face


def build_snapshot(*subjects):
    """Return a gallery snapshot with images 1 to 3 of each subject enrolled."""
    people = [(name, name, [detect_orl_face(name, number).descriptor for number in (1, 2, 3)]) for name in subjects]
    return GallerySnapshot.from_people(METHOD.embedder.model_version, people)


def render_scene(subject=None, number=4, x=160, y=120, zoom=1.0, roll_degrees=0.0, background=None, yaw_degrees=0.0):
    """Return a 320x240 gray image with the subject's ORL image centered at (`x`, `y`)."""
    canvas = np.full((240, 320), 60, np.uint8) if background is None else background.copy()
    if subject:
        matrix = cv2.getRotationMatrix2D((46, 56), -roll_degrees, zoom)
        matrix[:, 2] += x - 46, y - 56
        image = _turn_head(subject, number, yaw_degrees) if yaw_degrees else read_orl_image(subject, number)
        cv2.warpAffine(image, matrix, (320, 240), canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return canvas


def render_turning_head(subject, number, yaw_degrees, **options):
    """Like `render_scene`, with the image draped over a three-dimensional head that is turned by `yaw_degrees`."""
    return render_scene(subject, number, yaw_degrees=yaw_degrees, **options)


def _turn_head(subject, number, yaw_degrees):
    face = detect_orl_face(subject, number)
    size, (nose_x, nose_y) = face.quality.eye_distance, face.landmarks[6]
    ys, xs = np.indices((112, 92), np.float32)

    def compute_depth(x):
        skull = 0.5 * np.exp(-(((x - nose_x) / (1.2 * size)) ** 2))
        return size * (
            skull + 0.6 * np.exp(-(((x - nose_x) / (0.5 * size)) ** 2) - ((ys - nose_y) / (0.35 * size)) ** 2)
        )

    source_xs = xs
    for _ in range(20):  # inverts the displacement by fixed-point iteration
        source_xs = xs - np.tan(np.radians(yaw_degrees)) * compute_depth(source_xs)
    return cv2.remap(
        read_orl_image(subject, number), np.float32(source_xs), ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def process_video(images, snapshot, **options):
    """Return one pipeline's results for `images`, as consecutive frames at 30 fps."""
    pipeline = Pipeline(METHOD, snapshot)
    return [pipeline.process(Frame.of_video(image, index, index / 30), **options) for index, image in enumerate(images)]


def get_names(result):
    return [face.decision.person.name if face.decision.person else None for face in result.faces]


def draw_covering(image, landmarks, covering):
    """Return a copy of `image` with a "mask", "sunglasses", a "headscarf" or "glare" on the face at `landmarks`."""
    points = SimilarityTransform.from_landmarks(landmarks).from_image(np.tensordot([1j, 1], np.indices(image.shape), 1))
    x, y = np.abs(points.real), points.imag
    is_covered, gray_level = {
        "mask": ((y > 0.35 + 0.2 * x) & (np.hypot(x, (y - 0.8) / 1.2) < 1), 200),
        "sunglasses": (np.hypot((x - 0.5) / 0.45, (y - 0.05) / 0.3) < 1, 20),
        "headscarf": (np.hypot(x, (y - 0.6) / 1.4) > 1, 70),
        "glare": (np.hypot((points.real - 0.6) / 0.25, (y + 0.05) / 0.12) < 1, 250),
    }[covering]
    return np.where(is_covered, np.uint8(gray_level), image)
