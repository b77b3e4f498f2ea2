"""Tells a turning head from a flat print by the parallax of the nose."""

import statistics
from collections import deque

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.faces.head_pose import compute_nose_position

# Offsets are in eye distances along the eye axis.
MIN_PARALLAX = 0.25  # a turn of about 30 degrees; a print that is moved, rotated and bent stays well below
MAX_STEP = 0.08  # the most that one frame contributes, so the turn must pass through intermediate poses
MAX_SPEED = 3.0  # per second; a faster change is a swap of two prints, and discards the evidence
MEDIAN_LENGTH = 3  # frames; removes single bad fits


class ParallaxMonitor:
    """The evidence of one unbroken track and one identity. Replace the monitor when either changes."""

    def __init__(self) -> None:
        self.progress = 0.0  # 0 to 1; it never falls from 1
        self._recent_offsets: deque[float] = deque(maxlen=MEDIAN_LENGTH)
        self._previous: tuple[float, float] | None = None  # offset and time
        self._position = self._lowest = self._highest = 0.0  # of the sum of the limited steps

    def add_landmarks(self, landmarks: Float32Array, time: float) -> None:
        """Add the (12, 2) landmarks of an unoccluded frame at `time` seconds."""
        self._recent_offsets.append(compute_nose_position(landmarks)[0])
        if self.progress == 1 or len(self._recent_offsets) < MEDIAN_LENGTH:
            return
        offset = statistics.median(self._recent_offsets)
        previous_offset, previous_time = self._previous or (offset, time)
        self._previous, step = (offset, time), offset - previous_offset
        if abs(step) > min(MIN_PARALLAX, max(MAX_STEP, MAX_SPEED * (time - previous_time))):
            self._lowest = self._highest = self._position
        else:
            self._position += min(max(step, -MAX_STEP), MAX_STEP)
            self._lowest, self._highest = min(self._lowest, self._position), max(self._highest, self._position)
        self.progress = min(1.0, (self._highest - self._lowest) / MIN_PARALLAX)
