"""Face alignment to a fixed size and eye position: the APIDQ paper's inclination revision and size scaling."""

from typing import cast

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.geometry import SimilarityTransform, as_complex, multiply_points
from eigenblock.core.frames import convert_to_gray

# Eye centers, nose tip and mouth corners in the 112x112 input of ArcFace and most later face networks.
_TEMPLATE = np.array([38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j])
# (2, 12): maps landmarks to the least-squares corner and step. An eye's center is the mean of its two corners.
_TEMPLATE_FIT_ROWS = (
    np.linalg.pinv(np.stack([np.ones(5), _TEMPLATE], axis=1))
    @ ((np.eye(12)[[2, 4, 6, 7, 8]] + np.eye(12)[[3, 5, 6, 7, 8]]) / 2)
).tolist()


def align_to_template(
    image: UInt8Array, landmarks: Float32Array, width: int = 112, height: int = 112, corner: complex = 0j
) -> UInt8Array:
    """Return the gray face, (height, width), from `corner` (x + jy) of the five-point template of face networks."""
    origin, step = multiply_points(_TEMPLATE_FIT_ROWS, as_complex(landmarks).tolist())
    return resample_image(image, origin + step * corner, step, width, height)


def align_face(
    image: UInt8Array,
    landmarks: Float32Array,
    width: int,
    height: int,
    eye_distance: float,
    eye_y: float,
    use_eyes_only: bool = False,
) -> UInt8Array:
    """Return the upright gray face, (height, width), with its eyes `eye_distance` pixels apart on row `eye_y`.

    `use_eyes_only` maps the eyes exactly, as the papers do. The default fit to all landmarks has less jitter.
    """
    fit_transform = SimilarityTransform.from_eyes if use_eyes_only else SimilarityTransform.from_landmarks
    transform = fit_transform(landmarks)
    step = transform.axis / eye_distance
    return resample_image(image, transform.origin - step * complex((width - 1) / 2, eye_y), step, width, height)


def resample_image(image: UInt8Array, corner: complex, step: complex, width: int, height: int) -> UInt8Array:
    """Return a gray (height, width) image whose pixel (x, y) samples `image` at `corner + step * (x + jy)`.

    Samples outside `image` replicate its border.
    """
    center, cosine, sine = corner + step * complex(width - 1, height - 1) / 2, abs(step.real), abs(step.imag)
    radius = complex(cosine * (width + 3) + sine * (height + 3), sine * (width + 3) + cosine * (height + 3)) / 2
    first, last = center - radius, center + radius
    left, top = min(max(int(first.real), 0), image.shape[1] - 1), min(max(int(first.imag), 0), image.shape[0] - 1)
    right, bottom = max(int(last.real) + 2, left + 1), max(int(last.imag) + 2, top + 1)
    region: np.ndarray = convert_to_gray(image[top:bottom, left:right])
    corner -= complex(left, top)
    # A step above 1.5 pixels would alias. Unlike `halve_image`, this scales odd sizes by exactly 0.5 too.
    while abs(step) > 1.5 and min(region.shape) >= 2:
        region = cv2.resize(region, None, fx=0.5, fy=0.5)
        corner, step = (corner - (0.5 + 0.5j)) / 2, step / 2
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(region, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cast(UInt8Array, aligned)
