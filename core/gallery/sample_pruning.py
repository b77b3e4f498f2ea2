"""Selection of the sample to drop when a set exceeds its limit."""

from collections.abc import Callable, Sequence

from eigenblock.core.common.array_types import Float32Array


def find_redundant_sample(
    descriptors: Float32Array,
    compute_similarity: Callable[[Float32Array, Float32Array], Float32Array],
    priorities: Sequence[float],
    first_index: int = 1,
) -> tuple[int, float]:
    """Return the index of the lower-priority sample of the most similar pair, and that pair's similarity.

    `descriptors` is (n, descriptor_size) with n >= 2, and `priorities` has n values; on a tie, the later sample is
    returned. `compute_similarity` maps one descriptor and (m, descriptor_size) references to (m,) similarities. Only
    pairs whose later index is at least `first_index` are compared.
    """
    similarities_by_index = {
        index: compute_similarity(descriptors[index], descriptors[:index])
        for index in range(first_index, len(descriptors))
    }
    later_index, similarities = max(similarities_by_index.items(), key=lambda item: item[1].max())
    earlier_index = int(similarities.argmax())
    redundant_index = earlier_index if priorities[earlier_index] < priorities[later_index] else later_index
    return redundant_index, float(similarities[earlier_index])
