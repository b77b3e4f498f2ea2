"""The data that the tour's overlays and figures display."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenblock.app.rendering.blocks import get_overview_level
from eigenblock.app.rendering.detection import find_face_peak
from eigenblock.core.faces.peak import Peak
from eigenblock.core.matching.explanation import Explanation
from eigenblock.core.qceb.blocks import BlockLevel
from eigenblock.core.qceb.detection import DetectionResult
from eigenblock.core.results import Face, FrameResult


@dataclass(frozen=True, eq=False)
class TourState:
    result: FrameResult
    detection: DetectionResult  # has at least one pyramid level
    face: Face | None  # the face that the tour follows
    explanation: Explanation | None  # of `face`, from a recent frame
    mirrored: bool

    @cached_property
    def level(self) -> int:
        return get_overview_level(self.detection.blocks)

    @cached_property
    def block_level(self) -> BlockLevel:
        return self.detection.blocks.get_level(self.level)

    @cached_property
    def peak(self) -> Peak | None:
        return find_face_peak(self.result, self.face) if self.face else None

    @cached_property
    def example_block(self) -> tuple[int, int]:
        """The row and column of the block on the face's first eye or, without a face, at the center of the frame."""
        frame, settings = self.result.frame, self.detection.blocks.settings
        point = self.face.eyes[0][::-1] / frame.scale if self.face else np.array(frame.gray.shape) / 2
        cell = np.rint((point * self.block_level.scale - settings.size / 2) / settings.step).astype(int)
        row, column = np.clip(cell, 0, np.array(self.block_level.classes.shape) - 1).tolist()
        return row, column
