"""Head rotation, and the parallax of the nose that tells a head from a flat image."""

from typing import NamedTuple

from eigenblock.core.common.array_types import Float32Array


class HeadPose(NamedTuple):
    """In degrees."""

    yaw: float = 0.0  # positive when the nose points to the image's right
    pitch: float = 0.0  # positive when it points up
    roll: float = 0.0  # clockwise in the image


def compute_nose_position(landmarks: Float32Array) -> tuple[float, float]:
    """Return the nose tip in the affine frame of the eyes and the mouth, for `landmarks` of shape (12, 2).

    The first coordinate is in eye distances along the eye axis, and the second is the fraction of the way from the
    eyes to the mouth. Moving or rotating a flat image changes neither; turning a head changes the first.
    """
    points = [complex(*point) for point in landmarks[:9].tolist()]
    left_eye, right_eye = (points[2] + points[3]) / 2, (points[4] + points[5]) / 2  # corners ignore the gaze
    origin, x_axis = (left_eye + right_eye) / 2, right_eye - left_eye
    y_axis, nose = (points[7] + points[8]) / 2 - origin, points[6] - origin
    area = (x_axis.conjugate() * y_axis).imag or 1e-6
    return (nose.conjugate() * y_axis).imag / area, (x_axis.conjugate() * nose).imag / area
