"""Section 3: the directional class of each block, from D = B(1,0) + j B(0,1)."""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import register_jitable

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.numeric.jit import jit_compile

type _Thresholds = tuple[np.float32, np.float32, np.float32]  # min_energy, min_direction, mixed_ratio


@dataclass(frozen=True)
class ClassificationRules:
    """The first matching rule gives the class.

    1. Unreliable, if the AC energy is below `min_energy`: normalization would only amplify noise.
    2. Mixed, if |B(1,1)| > `mixed_ratio` * |D| and |B(1,1)| >= `min_direction` * energy.
    3. Unreliable, if |D| < `min_direction` * energy.
    4. Direction k, if the angle of D modulo 180 degrees is in the k-th of `direction_count` equal sectors.
    """

    direction_count: int = 9
    min_energy: float = 16.0
    min_direction: float = 0.3
    mixed_ratio: float = 0.8

    @property
    def mixed_class(self) -> int:
        return self.direction_count

    @property
    def unreliable_class(self) -> int:
        return self.direction_count + 1

    @property
    def class_count(self) -> int:
        """L in eq. (7)."""
        return self.direction_count + 2


@dataclass(frozen=True)
class RuleEvaluation:
    """The outcome and operands of every rule in `ClassificationRules`, for one block."""

    is_low_energy: bool  # rule 1
    is_mixed: bool  # rule 2
    is_nondirectional: bool  # rule 3
    direction_class: int  # rule 4, even if an earlier rule matches
    d: complex  # eq. (4)
    b11_magnitude: float
    mixed_threshold: float  # for `b11_magnitude`
    direction_threshold: float  # for |D|

    @property
    def angle_degrees(self) -> float:
        """The angle of D modulo 180."""
        return math.degrees(cmath.phase(self.d)) % 180


def classify_blocks(coefficients: Float32Array, energy: Float32Array, rules: ClassificationRules) -> UInt8Array:
    """Return each block's class, (cells,), from `coefficients`, (frequency_count ** 2, cells), and AC `energy`."""
    return _classify_blocks(*_get_low_frequencies(coefficients), energy, rules.direction_count, _get_thresholds(rules))


def evaluate_rules(coefficients: Float32Array, energy: float, rules: ClassificationRules) -> RuleEvaluation:
    """Explain the class of one block, from its `coefficients`, (frequency_count ** 2,), and AC `energy`."""
    b10, b01, b11 = _get_low_frequencies(coefficients)
    is_low_energy, is_mixed, is_nondirectional, mixed_threshold, direction_threshold = _apply_thresholds(
        b10, b01, b11, np.float32(energy), _get_thresholds(rules)
    )
    direction_only = ClassificationRules(rules.direction_count, min_energy=0, min_direction=0, mixed_ratio=0)
    direction_coefficients = np.array([[0], [b10], [b01], [0]], np.float32)
    (direction_class,) = classify_blocks(direction_coefficients, np.ones(1, np.float32), direction_only).tolist()
    return RuleEvaluation(
        bool(is_low_energy),
        bool(is_mixed),
        bool(is_nondirectional),
        direction_class,
        complex(b10, b01),
        float(abs(b11)),
        float(mixed_threshold),
        float(direction_threshold),
    )


def _get_low_frequencies(coefficients: Float32Array) -> tuple[Any, Any, Any]:
    """Return B(1,0), B(0,1) and B(1,1): arrays for many blocks, scalars for one."""
    frequency_count = math.isqrt(len(coefficients))
    return coefficients[1], coefficients[frequency_count], coefficients[frequency_count + 1]


def _get_thresholds(rules: ClassificationRules) -> _Thresholds:
    return np.float32(rules.min_energy), np.float32(rules.min_direction), np.float32(rules.mixed_ratio)


@register_jitable
def _apply_thresholds(
    b10: np.float32, b01: np.float32, b11: np.float32, energy: np.float32, thresholds: _Thresholds
) -> tuple[np.bool, np.bool, np.bool, np.float32, np.float32]:
    """Return the outcomes of rules 1 to 3 and the thresholds for |B(1,1)| and |D|, in Python or in a kernel."""
    min_energy, min_direction, mixed_ratio = thresholds
    d_magnitude, b11_magnitude = np.sqrt(b10 * b10 + b01 * b01), abs(b11)
    ratio_threshold, direction_threshold = mixed_ratio * d_magnitude, min_direction * energy
    return (
        (energy < min_energy) | (energy == 0),
        (b11_magnitude > ratio_threshold) & (b11_magnitude >= direction_threshold),
        d_magnitude < direction_threshold,
        max(ratio_threshold, direction_threshold),
        direction_threshold,
    )


@jit_compile
def _classify_blocks(
    b10: Float32Array,
    b01: Float32Array,
    b11: Float32Array,
    energy: Float32Array,
    direction_count: int,
    thresholds: _Thresholds,
) -> UInt8Array:
    classes = np.zeros(len(energy), np.uint8)
    # Counting the sector boundaries below the angle of D vectorizes, and arctan2 does not.
    for boundary in range(1, direction_count):
        cotangent = np.float32(1 / math.tan(boundary * math.pi / direction_count))
        for i in range(len(classes)):
            x = -b10[i] if b01[i] < 0 else b10[i]
            classes[i] += x <= cotangent * abs(b01[i])
    mixed_class, unreliable_class = np.uint8(direction_count), np.uint8(direction_count + 1)
    for i in range(len(classes)):
        outcomes = _apply_thresholds(b10[i], b01[i], b11[i], energy[i], thresholds)
        is_low_energy, is_mixed, is_nondirectional = outcomes[:3]
        is_unreliable = is_low_energy | (is_nondirectional & ~is_mixed)
        # Branches here would prevent vectorization on AVX2.
        classes[i] = max(classes[i], np.uint8(mixed_class * is_mixed), np.uint8(unreliable_class * is_unreliable))
    return classes
