"""Face image quality assessment: size, sharpness, pose, occlusion and exposure."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.faces.alignment import align_face
from eigenblock.core.faces.landmark_model import LandmarkFit
from eigenblock.core.numeric.jit import jit_compile

MIN_EYE_DISTANCE = 16.0  # source pixels
MIN_SHARPNESS = 0.17
FULL_SHARPNESS = 0.25  # no `quality_score` penalty at or above this
MAX_YAW_DEGREES = 55.0
MAX_OCCLUSION = 0.9  # tinted glasses and glare stay below this
MAX_MOUTH_OCCLUSION = 0.5  # applies only if the descriptor is unreliable too
MIN_CONTRAST = 0.02
MAX_CLIPPED_FRACTION = 0.3


class QualityIssue(StrEnum):
    """Why a face cannot be identified. The values are public: they appear as `reason` in JSON output."""

    TOO_SMALL = "too small"
    BLURRED = "blurred"
    TURNED_AWAY = "turned away"
    OCCLUDED = "covered"


@dataclass(frozen=True)
class FaceQuality:
    eye_distance: float  # source pixels
    yaw_degrees: float  # approximate; positive when the nose points to the image's right
    roll_degrees: float  # clockwise in the image
    sharpness: float  # ratio of fine to coarse detail, 0 to about 1
    contrast: float  # relative to the face's mean intensity, so that it does not depend on skin tone
    clipped_fraction: float  # of the face's pixels that are saturated black or white
    quality_score: float  # 0 to 1: this observation's weight relative to others
    issue: QualityIssue | None

    @property
    def is_well_lit(self) -> bool:
        return self.contrast >= MIN_CONTRAST and self.clipped_fraction <= MAX_CLIPPED_FRACTION


def assess_quality(image: UInt8Array, fit: LandmarkFit, is_reliable: bool = True) -> FaceQuality:
    """Measure the face of `fit` in a gray or BGR `image`. `is_reliable` is the embedder's verdict on its descriptor."""
    transform, yaw_degrees = fit.transform, fit.head_pose.yaw
    face = align_face(image, fit.landmarks, width=36, height=44, eye_distance=24, eye_y=10)
    sharpness, contrast, clipped_fraction = _compute_image_statistics(face)
    checks = {
        QualityIssue.OCCLUDED: fit.occlusion > MAX_OCCLUSION
        or (fit.mouth_occlusion > MAX_MOUTH_OCCLUSION and not is_reliable),
        QualityIssue.TOO_SMALL: transform.eye_distance < MIN_EYE_DISTANCE,
        QualityIssue.BLURRED: sharpness < MIN_SHARPNESS,
        QualityIssue.TURNED_AWAY: abs(yaw_degrees) > MAX_YAW_DEGREES,
    }
    issue = next((issue for issue, is_present in checks.items() if is_present), None)
    score = (
        max(1 - fit.occlusion, 0.05)
        * math.cos(math.radians(yaw_degrees)) ** 2
        * min(1, max(sharpness / FULL_SHARPNESS, 0.05))
        * (1 - clipped_fraction / 2)
    )
    return FaceQuality(
        transform.eye_distance, yaw_degrees, transform.roll_degrees, sharpness, contrast, clipped_fraction, score, issue
    )


@jit_compile
def _compute_image_statistics(face: UInt8Array) -> tuple[float, float, float]:
    """Return sharpness, contrast and the clipped fraction, from second differences at offsets of 1 and 3 pixels."""
    pixels = face.astype(np.float32)
    fine_energy = coarse_energy = intensity_sum = clipped_count = np.float32(0)
    for y in range(3, len(pixels) - 3):
        for x in range(3, pixels.shape[1] - 3):
            pixel = pixels[y, x]
            doubled = pixel + pixel
            fine_energy += (pixels[y - 1, x] + pixels[y + 1, x] - doubled) ** 2 + (
                pixels[y, x - 1] + pixels[y, x + 1] - doubled
            ) ** 2
            coarse_energy += (pixels[y - 3, x] + pixels[y + 3, x] - doubled) ** 2 + (
                pixels[y, x - 3] + pixels[y, x + 3] - doubled
            ) ** 2
            intensity_sum += pixel
            clipped_count += np.float32((pixel <= 3) | (pixel >= 252))
    pixel_count = (len(pixels) - 6) * (pixels.shape[1] - 6)
    # The offset of 32 gray levels keeps sensor noise in a nearly black face from counting as contrast.
    return (
        math.sqrt(fine_energy / (coarse_energy + 1)),
        math.sqrt(coarse_energy / pixel_count) / 4 / (float(intensity_sum) / pixel_count + 32),
        float(clipped_count) / pixel_count,
    )
