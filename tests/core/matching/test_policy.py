import numpy as np
import pytest

from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness

POLICY = MatchPolicy(
    normalize_scores=lambda similarities: similarities - 1,
    thresholds={Strictness.STRICT: 0.75, Strictness.NORMAL: 0.5, Strictness.LENIENT: 0.25},
    candidate_threshold=0.25,
    min_margin=0.125,
    same_identity_threshold=1.5,
)


def decide_identity(scores, strictness=Strictness.NORMAL):
    people = [(str(index), f"person {index}", [np.zeros(1)]) for index in range(len(scores))]
    snapshot = GallerySnapshot.from_people("test", people)
    return POLICY.decide_identity(np.array(scores, np.float32) + 1, snapshot, strictness)


@pytest.mark.parametrize(
    ("scores", "strictness", "expected_reason", "is_plausible"),
    [
        ([], Strictness.NORMAL, Reason.EMPTY_GALLERY, False),
        ([0.5], Strictness.NORMAL, Reason.MATCH, True),
        ([0.5], Strictness.STRICT, Reason.NO_MATCH, True),
        ([0.25], Strictness.LENIENT, Reason.MATCH, True),
        ([0.375, 0.5], Strictness.NORMAL, Reason.MATCH, True),
        ([0.8, 0.9], Strictness.NORMAL, Reason.AMBIGUOUS, True),
        ([0.2, 0.2], Strictness.NORMAL, Reason.NO_MATCH, False),
    ],
)
def test_reason_follows_thresholds_and_margin(scores, strictness, expected_reason, is_plausible):
    decision = decide_identity(scores, strictness)
    assert (decision.reason, decision.is_plausible) == (expected_reason, is_plausible)


def test_candidates_are_top_five_in_descending_order():
    decision = decide_identity([0.1, 0.9, 0.3, 0.0, 0.5, 0.2, 0.4])
    assert [candidate.id for candidate in decision.candidates] == ["1", "4", "6", "2", "5"]
    assert (decision.person.name, decision.person.score) == ("person 1", pytest.approx(0.9))


def test_snapshot_groups_descriptors_by_person():
    rows = np.arange(6, dtype=np.float32).reshape(3, 2)
    snapshot = GallerySnapshot.from_people("test", [("1", "Ada", rows[:2]), ("2", "Grace", rows[2:])])
    assert (len(snapshot), snapshot.row_offsets.tolist()) == (2, [0, 2, 3])
    assert snapshot.get_descriptors(1).tolist() == [[4, 5]]
