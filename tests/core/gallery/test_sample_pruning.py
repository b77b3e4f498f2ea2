from itertools import combinations

import numpy as np
import pytest

from eigenblock.core.gallery.sample_pruning import find_redundant_sample


@pytest.mark.parametrize("first_index", [1, 4, 7])
@pytest.mark.parametrize("seed", range(5))
def test_matches_reference_implementation(seed, first_index):
    rng = np.random.default_rng(seed)
    descriptors, priorities = rng.normal(size=(8, 5)), rng.integers(0, 3, 8)
    pairs = [pair for pair in combinations(range(8), 2) if pair[1] >= first_index]
    earlier, later = max(pairs, key=lambda pair: descriptors[pair[0]] @ descriptors[pair[1]])
    index, similarity = find_redundant_sample(descriptors, np.inner, priorities, first_index)
    assert index == min(later, earlier, key=priorities.__getitem__)
    assert similarity == pytest.approx(descriptors[earlier] @ descriptors[later])
