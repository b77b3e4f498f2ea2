"""The soak test detects leaks, stalls and untested flows."""

from collections import Counter

import pytest
from soak import REQUIRED_EVENTS, find_failures

COMPLETE_COUNTS = Counter({"frames": 100, **dict.fromkeys(REQUIRED_EVENTS, 1)})


def create_usage_samples(**leak_rates):
    """Return samples in which caches fill at the start, and threads and handles fluctuate."""
    baseline = [
        {"megabytes": 200 + 5 * min(index, 15), "threads": 6 + index % 3, "handles": 9 + index % 2}
        for index in range(100)
    ]
    return [
        {resource: value + int(index * leak_rates.get(resource, 0)) for resource, value in sample.items()}
        for index, sample in enumerate(baseline)
    ]


@pytest.mark.parametrize(("resource", "leak_rate"), [("megabytes", 0.2), ("threads", 0.02), ("handles", 0.02)])
def test_leak_fails_but_warm_up_passes(resource, leak_rate):
    assert find_failures(100, COMPLETE_COUNTS, create_usage_samples()) == []
    [failure] = find_failures(100, COMPLETE_COUNTS, create_usage_samples(**{resource: leak_rate}))
    assert failure.startswith(f"{resource} grew")


def test_stall_or_missing_event_fails():
    samples = create_usage_samples()
    assert find_failures(200, COMPLETE_COUNTS, samples) == ["stopped after 100 frames"]
    assert find_failures(100, COMPLETE_COUNTS - Counter(["undone"]), samples) == ["never occurred: undone"]
