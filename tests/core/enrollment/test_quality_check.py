"""The sample quality check under each set of requirements."""

from dataclasses import replace

import pytest
from support.enrollment import GOOD_QUALITY

from eigenblock.core.enrollment.quality_check import (
    GUIDED_FRONTAL,
    GUIDED_TURN,
    KIOSK_VISIT,
    STILL_IMAGE,
    VIDEO_FRAME,
    LightingIssue,
    check_sample_quality,
)
from eigenblock.core.faces.quality import QualityIssue

BLURRED, TOO_SMALL, TURNED_AWAY = QualityIssue.BLURRED, QualityIssue.TOO_SMALL, QualityIssue.TURNED_AWAY
POORLY_LIT = LightingIssue.POORLY_LIT
REQUIREMENTS = (STILL_IMAGE, VIDEO_FRAME, KIOSK_VISIT, GUIDED_TURN, GUIDED_FRONTAL)


@pytest.mark.parametrize(
    ("overrides", "expected_issues"),
    [
        ({}, [None] * 5),
        ({"quality_score": 0.01}, [None] * 5),
        ({"issue": BLURRED, "quality_score": 0.04}, [BLURRED] * 5),
        ({"issue": BLURRED, "quality_score": 0.05}, [None, BLURRED, BLURRED, BLURRED, BLURRED]),
        ({"contrast": 0.01}, [None, None, POORLY_LIT, POORLY_LIT, POORLY_LIT]),
        ({"eye_distance": 18, "contrast": 0.01}, [None, None, POORLY_LIT, TOO_SMALL, TOO_SMALL]),
        ({"yaw_degrees": -30}, [None, None, None, None, TURNED_AWAY]),
    ],
)
def test_issue_under_each_set_of_requirements(overrides, expected_issues):
    quality = replace(GOOD_QUALITY, **overrides)
    assert [check_sample_quality(quality, requirements) for requirements in REQUIREMENTS] == expected_issues
