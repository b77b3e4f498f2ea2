"""Selection of the primary face, and of diverse samples."""

from hypothesis import given
from hypothesis import strategies as st
from support.enrollment import METHOD, make_candidate, make_face

from eigenblock.core.enrollment.primary_face import find_primary_face
from eigenblock.core.enrollment.selection import select_diverse_samples


def test_primary_face_is_only_or_dominant_face():
    near, far, similar_size = make_face(), make_face(scale=0.5), make_face(scale=0.8)
    assert find_primary_face([near]) is find_primary_face([far, near]) is near
    assert find_primary_face([]) is find_primary_face([near, far, similar_size]) is None


def test_higher_quality_duplicate_is_retained():
    poor, good, other = make_candidate(0, quality_score=0.2), make_candidate(0), make_candidate(0, 1)
    assert select_diverse_samples(METHOD, [poor, other, good, make_candidate(0)], 5) == [other, good]


@given(st.lists(st.integers(0, 11), max_size=30), st.integers(1, 8))
def test_selection_retains_distinct_candidates_up_to_limit(sample_indices, limit):
    selected = select_diverse_samples(METHOD, [make_candidate(0, index) for index in sample_indices], limit)
    assert (
        len({candidate.descriptor.tobytes() for candidate in selected})
        == len(selected)
        == min(limit, len(set(sample_indices)))
    )


def test_dissimilar_candidate_survives_many_similar_ones():
    rare = make_candidate(1)
    assert rare in select_diverse_samples(
        METHOD, [make_candidate(0), rare, *(make_candidate(0, index) for index in range(1, 20))], 3
    )
