"""The face crop that the gallery stores for each sample."""

from dataclasses import dataclass

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.geometry import compute_bounding_box, compute_eye_distance
from eigenblock.core.frames import convert_to_gray

MAX_EYE_DISTANCE = 66  # pixels
CROP_RADIUS = 2.0  # eye distances from the face center to each edge: the papers' 146x200 area plus a margin


@dataclass(frozen=True, eq=False)
class FaceCrop:
    image: UInt8Array  # gray
    landmarks: Float32Array  # (12, 2), in pixels of `image`


def crop_face(image: UInt8Array, landmarks: Float32Array) -> FaceCrop:
    """Copy the face from a gray or BGR `image`, downscaling only if its eye distance exceeds `MAX_EYE_DISTANCE`."""
    x, y, width, height = compute_bounding_box(landmarks)
    eye_distance = compute_eye_distance(landmarks)
    center = np.array([x + width / 2, y + height / 2])
    image_size = np.array(image.shape[1::-1])
    left, top = np.clip(center - CROP_RADIUS * eye_distance, 0, image_size - 1).astype(int)
    right, bottom = np.clip(center + CROP_RADIUS * eye_distance + 1, 1, image_size).astype(int)
    crop: np.ndarray = convert_to_gray(image[top:bottom, left:right]).copy()
    crop_landmarks = landmarks - (left, top)
    if eye_distance > MAX_EYE_DISTANCE:
        scale = MAX_EYE_DISTANCE / eye_distance
        crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        crop_landmarks = (crop_landmarks + 0.5) * scale - 0.5
    return FaceCrop(crop, crop_landmarks.astype(np.float32))
