"""The quality check for enrollment samples, and its requirements for each kind of input."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from eigenblock.core.faces.quality import FaceQuality, QualityIssue


class LightingIssue(StrEnum):
    """Unlike a `QualityIssue`, it does not prevent identification."""

    POORLY_LIT = "poorly lit"


type SampleIssue = QualityIssue | LightingIssue


@dataclass(frozen=True)
class QualityRequirements:
    """Limits on a sample's quality. The defaults reject exactly the faces that have a `FaceQuality.issue`."""

    min_eye_distance: float = 0.0  # source pixels
    requires_good_lighting: bool = False
    max_yaw_degrees: float = math.inf
    min_score_despite_issue: float = math.inf  # from this `quality_score` up, `FaceQuality.issue` is tolerated


# An image that is too poor for identification can still be a useful sample, and may be the only one.
STILL_IMAGE = QualityRequirements(min_score_despite_issue=0.05)
VIDEO_FRAME = QualityRequirements()
KIOSK_VISIT = QualityRequirements(requires_good_lighting=True)
GUIDED_TURN = QualityRequirements(min_eye_distance=20, requires_good_lighting=True)
GUIDED_FRONTAL = replace(GUIDED_TURN, max_yaw_degrees=25.0)


def check_sample_quality(quality: FaceQuality, requirements: QualityRequirements) -> SampleIssue | None:
    """Return the first issue that violates `requirements`, or None if the face is acceptable as a sample."""
    if quality.eye_distance < requirements.min_eye_distance:
        return QualityIssue.TOO_SMALL
    if requirements.requires_good_lighting and not quality.is_well_lit:
        return LightingIssue.POORLY_LIT
    if abs(quality.yaw_degrees) > requirements.max_yaw_degrees:
        return QualityIssue.TURNED_AWAY
    # A covering would make the sample resemble everyone who wears a similar one.
    is_tolerated = (
        quality.issue is not QualityIssue.OCCLUDED and quality.quality_score >= requirements.min_score_despite_issue
    )
    return None if is_tolerated else quality.issue
