"""Encoding of each reliable block as one code word, which reduces matching to a table lookup."""

from dataclasses import dataclass

import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array, UInt16Array
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.qceb.blocks import BlockFeatures


@dataclass(frozen=True, eq=False)
class Codebook:
    """A code word is 1 plus these bit fields: class, polarity, contrast, and the sign of each local feature.

    Code word 0 denotes an unreliable block.
    """

    contrast_threshold: float  # ratio of AC energy to DC above which the contrast bit is set
    feature_count: int
    class_count: int  # excluding the unreliable class

    def __len__(self) -> int:
        return 1 + self.class_count * 2 ** (2 + self.feature_count)

    def encode_blocks(self, blocks: BlockFeatures) -> UInt16Array:
        """Return the code word of each block, (cells,)."""
        frequency_count, planes = blocks.settings.frequency_count, blocks.coefficients
        return _encode_blocks(
            blocks.classes,
            self.class_count,
            (planes[0], planes[frequency_count], planes[frequency_count + 1]),
            blocks.energy,
            blocks.features,
            self.contrast_threshold,
        )


@jit_compile
def _encode_blocks(
    classes: UInt8Array,
    unreliable_class: int,
    coefficients: tuple[Float32Array, Float32Array, Float32Array],
    energy: Float32Array,
    features: Float32Array,
    contrast_threshold: float,
) -> UInt16Array:
    dc, b01, b11 = coefficients
    codes = np.empty(len(classes), np.uint16)
    for i in range(len(codes)):
        polarity = (b11[i] if classes[i] == unreliable_class - 1 else b01[i]) < 0
        codes[i] = 4 * classes[i] + 2 * polarity + (energy[i] > np.float32(contrast_threshold) * dc[i])
    for feature in range(len(features)):
        values = features[feature]
        for i in range(len(codes)):
            codes[i] = 2 * codes[i] + (values[i] > 0)
    for i in range(len(codes)):
        codes[i] = 0 if classes[i] == unreliable_class else codes[i] + 1
    return codes
