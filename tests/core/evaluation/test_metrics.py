from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.evaluation.metrics import Metrics, Rate
from eigenblock.core.evaluation.trials import Prediction, Trial


def create_trial(file, *prediction_fields, is_enrolled=True, frame_index=0, gallery_index=0):
    predictions = [Prediction((0, 0, 1, 1), *fields) for fields in prediction_fields]
    return Trial("Ada", Path(file), frame_index, gallery_index, is_enrolled, predictions)


METRICS = Metrics(
    [
        create_trial("identified", ("Ada", 0.2)),
        create_trial("below threshold", ("Ada", -0.1)),
        create_trial("rejected", ("Ada", 0.3, "look alikes")),
        create_trial("misidentified", ("Other", 0.05)),
        create_trial("identified, with a misidentified background face", ("Ada", 0.4), ("Other", 0.15)),
        create_trial("no face"),
        create_trial("no face", is_enrolled=False, gallery_index=1),
        create_trial("identified", ("Other", 0.1), is_enrolled=False, gallery_index=1),
        create_trial("below threshold", ("Other", -0.3), is_enrolled=False, gallery_index=1),
    ]
)


def test_rates_match_precomputed_values():
    assert METRICS.compute_rates() == {
        "not_found": Rate(1, 6),
        "rank1": Rate(4, 6),
        "named": Rate(2, 6),
        "missed": Rate(3, 6),
        "misnamed": Rate(2, 6),
        "strangers_named": Rate(1, 3),
    }


@pytest.mark.parametrize(("threshold_offset", "expected_counts"), [(-1, (3, 2, 2)), (0.12, (2, 1, 0)), (1, (0, 0, 0))])
def test_threshold_offset_never_overrides_rejection(threshold_offset, expected_counts):
    rates = METRICS.compute_rates(threshold_offset)
    assert tuple(rates[key].count for key in ("named", "misnamed", "strangers_named")) == expected_counts


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=30, unique=True), st.floats(0, 0.99))
def test_threshold_offset_is_minimal_for_false_accept_rate(margins, false_accept_rate):
    metrics = Metrics(create_trial("file", ("Other", margin), is_enrolled=False) for margin in margins)
    rates = metrics.compute_rates(metrics.find_threshold_offset(false_accept_rate))
    assert rates["strangers_named"].count == int(false_accept_rate * len(margins))


def test_identity_drops_are_counted_within_each_video():
    margins_by_file = {"a": (1, -1, 1, 1), "b": (-1, 1, -1)}
    trials = [
        create_trial(file, ("Ada", margin), frame_index=index)
        for file, margins in margins_by_file.items()
        for index, margin in enumerate(margins)
    ]
    assert Metrics(trials).count_identity_drops() == 2


def test_rate_is_not_rounded_to_zero_or_one_hundred():
    assert [str(Rate(count, 10_000)) for count in (0, 1, 9_999, 10_000)] == ["0.0%", "0.1%", "99.9%", "100.0%"]
    assert str(Rate(0, 0)) == "-"
