"""The data of the report's two charts. The report template draws them as SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenblock.core.evaluation.metrics import Metrics

HISTOGRAM_BIN_COUNT = 40
CURVE_POINT_COUNT = 160


class Series(NamedTuple):
    rate_key: str  # a key of RATE_TITLES; it selects the color
    margins: Sequence[float]
    percents: Sequence[float]


@dataclass(frozen=True)
class Chart:
    """Percentages (y) over the margin to the threshold (x)."""

    series: Sequence[Series]
    min_margin: float
    max_margin: float
    y_ticks: Sequence[float]  # percentages, ascending from 0 to the top of the axis
    y_transform: Callable[[float], float] = float

    @property
    def x_ticks(self) -> list[float]:
        step = _round_up_tick_step((self.max_margin - self.min_margin) / 7)
        first_index, last_index = math.ceil(self.min_margin / step), math.floor(self.max_margin / step)
        return [index * step for index in range(first_index, last_index + 1)]

    def normalize_x(self, margin: float) -> float:
        """Return the position of `margin` on the x axis, from 0 to 1."""
        return (margin - self.min_margin) / (self.max_margin - self.min_margin)

    def normalize_y(self, percent: float) -> float:
        """Return the position of `percent` on the y axis, from 0 to 1."""
        return self.y_transform(percent) / self.y_transform(self.y_ticks[-1])


def build_error_chart(metrics: Metrics) -> Chart:
    """Return the error rates by threshold offset, on a square-root scale that resolves rates below 1%."""
    min_margin, max_margin = _compute_margin_range(_group_margins(metrics))
    offsets = sorted([0.0, *np.linspace(min_margin, max_margin, CURVE_POINT_COUNT).tolist()])
    rates_by_offset = [metrics.compute_rates(offset) for offset in offsets]
    series = [
        Series(key, offsets, [rates[key].percent or 0 for rates in rates_by_offset])
        for key in ("missed", "misnamed", "strangers_named")
        if rates_by_offset[0][key].total
    ]
    return Chart(series, min_margin, max_margin, (0, 1, 5, 10, 25, 50, 100), math.sqrt)


def build_score_chart(metrics: Metrics) -> Chart:
    """Return the outlines of the margin histograms of correct, incorrect and impostor trials."""
    margins_by_key = _group_margins(metrics)
    edges = np.linspace(*_compute_margin_range(margins_by_key), HISTOGRAM_BIN_COUNT + 1)
    # Both histograms of enrolled people use one denominator, so that their areas are comparable.
    enrolled_count = len(margins_by_key["named"]) + len(margins_by_key["misnamed"])
    percents_by_key = {
        key: 100 * np.histogram(margins, edges)[0] / (len(margins) if key == "strangers_named" else enrolled_count)
        for key, margins in margins_by_key.items()
        if margins
    }
    max_percent = max((percents.max() for percents in percents_by_key.values()), default=100)
    step = _round_up_tick_step(max_percent / 5)
    y_ticks = [step * index for index in range(math.ceil(max_percent / step) + 1)]
    vertices = edges.repeat(2).tolist()
    series = [Series(key, vertices, [0, *percents.repeat(2), 0]) for key, percents in percents_by_key.items()]
    return Chart(series, edges[0], edges[-1], y_ticks)


def _group_margins(metrics: Metrics) -> dict[str, list[float]]:
    margins_by_key: dict[str, list[float]] = {"strangers_named": [], "named": [], "misnamed": []}
    for trial in metrics.trials:
        if trial.predictions and trial.predictions[0].nearest_name is not None:
            key = "named" if trial.is_rank1 else "misnamed" if trial.is_enrolled else "strangers_named"
            margins_by_key[key].append(trial.predictions[0].margin)
    return margins_by_key


def _compute_margin_range(margins_by_key: Mapping[str, list[float]]) -> tuple[float, float]:
    values = [0.0, *(margin for margins in margins_by_key.values() for margin in margins)]
    minimum, maximum = min(values), max(values)
    padding = 0.05 * (maximum - minimum) or 1.0
    return minimum - padding, maximum + padding


def _round_up_tick_step(min_step: float) -> float:
    """Return the smallest value of the form {1, 2, 5} * 10**n that is at least `min_step`."""
    power = 10.0 ** math.floor(math.log10(min_step))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step)
