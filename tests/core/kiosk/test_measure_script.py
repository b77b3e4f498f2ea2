"""The bounds of scripts/measure_kiosk.py."""

import pytest
from measure_kiosk import check_approval_bounds, check_clip_bounds, check_liveness_bounds

PASSING_DURATIONS = {"registrations": [6.5] * 20, "member_visits": [0.5] * 70, "impostor_visits": [None] * 310}


def test_durations_within_bounds_pass():
    assert list(check_clip_bounds(**PASSING_DURATIONS)) == []


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"member_visits": [None] * 70}, "members greeted: 0 of 70"),
        ({"member_visits": [0.5] * 67 + [None] * 3}, "members greeted: 67 of 70"),
        ({"member_visits": []}, "members greeted: 0 of 0"),
        ({"member_visits": [0.5] * 69 + [1.1]}, "members greeted: slowest 1.10 s"),
        ({"registrations": [6.5] * 18 + [None] * 2}, "registered: 18 of 20"),
        ({"registrations": [20.0] * 20}, "registered: slowest 20.00 s"),
        ({"impostor_visits": [None] * 309 + [0.5]}, "impostors greeted: 1 of 310"),
        ({"impostor_visits": []}, "no impostor visit"),
    ],
)
def test_each_clip_bound_can_fail(overrides, expected_message):
    (message,) = check_clip_bounds(**PASSING_DURATIONS | overrides)
    assert message.startswith(expected_message)


def test_each_liveness_bound_can_fail():
    assert list(check_liveness_bounds([0.5], [None], [2.0])) == []
    unchecked_message, print_message, turn_message = check_liveness_bounds([0.5, None], [0.5, None], [2.0, None])
    assert unchecked_message.startswith("prints checked in without the check: 1 of 2")
    assert print_message.startswith("prints checked in: 1 of 2")
    assert turn_message.startswith("head turns checked in: 1 of 2")
    assert len(list(check_liveness_bounds([], [], []))) == 2


def test_each_approval_bound_can_fail():
    assert list(check_approval_bounds([True], [False])) == []
    genuine_message, impostor_message = check_approval_bounds([False], [True] * 2 + [False] * 98)
    assert genuine_message.startswith("genuine approvals 0.00%")
    assert impostor_message.startswith("impostor approvals 2.00%")
