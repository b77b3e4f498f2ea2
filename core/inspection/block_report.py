"""The intermediate values of one block: pixels, DCT coefficients, class and local feature vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.qceb.blocks import BlockFeatures
from eigenblock.core.qceb.classification import ClassificationRules, RuleEvaluation, evaluate_rules
from eigenblock.core.qceb.dct import compute_inverse_dct


@dataclass(frozen=True)
class RuleDescription:
    """One classification rule as text, with the values that it compared."""

    question: str
    comparison: str
    is_satisfied: bool
    class_name: str  # the block's class, if this is the first satisfied rule


@dataclass(frozen=True, eq=False)
class BlockReport:
    """Shapes use N for the block size and K for the number of DCT frequencies per axis."""

    rules: ClassificationRules
    pixels: UInt8Array  # (N, N)
    coefficients: Float32Array  # (K, K), B(u,v) at [v, u]
    energy: float  # AC energy
    class_index: int
    features: Float32Array  # (feature_count,)
    class_mean: Float32Array | None  # (K * K,); None for an unreliable block
    eigenblocks: Float32Array | None  # (feature_count, K * K), quantized; None for an unreliable block

    @classmethod
    def from_blocks(cls, blocks: BlockFeatures, level: int, row: int, column: int) -> Self:
        """Return the report of the block at `row` and `column` of pyramid level `level`."""
        block_level, settings = blocks.get_level(level), blocks.settings
        top, left = row * settings.step, column * settings.step
        class_index = int(block_level.classes[row, column])
        is_reliable = class_index != settings.rules.unreliable_class
        return cls(
            settings.rules,
            block_level.image[top : top + settings.size, left : left + settings.size],
            block_level.coefficients[:, row, column].reshape(settings.frequency_count, settings.frequency_count),
            float(block_level.energy[row, column]),
            class_index,
            block_level.features[:, row, column],
            blocks.eigenblocks.means[class_index] if is_reliable else None,
            blocks.eigenblocks.quantized_vectors[class_index] if is_reliable else None,
        )

    @property
    def class_name(self) -> str:
        return format_class_name(self.class_index, self.rules)

    @cached_property
    def rule_evaluation(self) -> RuleEvaluation:
        return evaluate_rules(self.coefficients.ravel(), self.energy, self.rules)

    @cached_property
    def rule_descriptions(self) -> tuple[RuleDescription, ...]:
        """The classification rules in evaluation order."""
        evaluation = self.rule_evaluation
        return (
            RuleDescription(
                "Too faint?",
                f"AC energy {self.energy:.1f} against {self.rules.min_energy:.1f}",
                evaluation.is_low_energy,
                "unreliable",
            ),
            RuleDescription(
                "More than one edge?",
                f"|B(1,1)| {evaluation.b11_magnitude:.1f} against {evaluation.mixed_threshold:.1f}",
                evaluation.is_mixed,
                "mixed",
            ),
            RuleDescription(
                "No clear direction?",
                f"|D| {abs(evaluation.d):.1f} against {evaluation.direction_threshold:.1f}",
                evaluation.is_nondirectional,
                "unreliable",
            ),
            RuleDescription(
                "Which direction?",
                f"angle of D {evaluation.angle_degrees:.0f}°, modulo 180°",
                True,
                format_class_name(evaluation.direction_class, self.rules),
            ),
        )

    @property
    def deciding_rule_index(self) -> int:
        return next(index for index, rule in enumerate(self.rule_descriptions) if rule.is_satisfied)

    def reconstruct_pixels(self) -> Float32Array | None:
        """Return the (N, N) pixels given by the class mean, the features, and the block's DC term and AC energy.

        Return None for an unreliable block.
        """
        if self.class_mean is None or self.eigenblocks is None:
            return None
        coefficients = (self.class_mean + self.features @ self.eigenblocks) * self.energy
        coefficients[0] = self.coefficients[0, 0]
        return compute_inverse_dct(coefficients, len(self.pixels))


def format_class_name(class_index: int, rules: ClassificationRules) -> str:
    """Return "mixed", "unreliable", or the class's range of angles of D."""
    if class_index >= rules.direction_count:
        return "mixed" if class_index == rules.mixed_class else "unreliable"
    sector_degrees = 180 / rules.direction_count
    return f"{class_index * sector_degrees:.0f}° to {(class_index + 1) * sector_degrees:.0f}°"
