"""Refits a tracked face in the next frame without the detector, and tests whether it is still the same head."""

import math
from dataclasses import dataclass, replace
from typing import Self

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.faces.landmark_model import LandmarkFit, LandmarkModel
from eigenblock.core.numeric.pyramid import Pyramid
from eigenblock.core.tracking.appearance import compute_appearance_features, compute_stable_region_change

MIN_TRACKED_CONFIDENCE = 0.0  # log-odds; a face that is already tracked needs less than a new one
MAX_UNOCCLUDED_FRACTION = 0.2
# The network does not report every occluder, but one that it misses still lowers its confidence.
UNOCCLUDED_CONFIDENCE_FRACTION = 0.8  # an unoccluded face retains this fraction of its recent maximum confidence
MAX_CONFIDENCE_DECAY_SECONDS = 3.0  # the time constant of that maximum's exponential decay
MAX_CONTINUOUS_CHANGE = 0.011  # below the minimum `compute_stable_region_change` between two different people
MAX_OCCLUDED_CHANGE = 0.025  # a hand's shadow and head motion need a higher limit
LOW_CONFIDENCE_TIMEOUT_SECONDS = 1.0  # a track ends after this long below MIN_TRACKED_CONFIDENCE
# Older references are retained because the newest may already contain the edge of an occluding hand.
OLDER_REFERENCE_COUNT, REFERENCE_INTERVAL_SECONDS = 2, 0.3


@dataclass(frozen=True, eq=False)
class Observation:
    """A face in one frame."""

    fit: LandmarkFit
    appearance: Float32Array
    time: float  # seconds on the source's clock


@dataclass(frozen=True, eq=False)
class TrackState(Observation):
    """A track's current observation, with the history that the continuity test needs."""

    is_continuous: bool  # the same head as in the previous frame; False for a new detection and after a cut
    last_confident_time: float  # when the fit last reached MIN_TRACKED_CONFIDENCE
    max_confidence: float  # the recent maximum, with exponential decay
    references: tuple[Observation, ...]  # at least two recent unoccluded observations, newest first

    @classmethod
    def from_fit(cls, fit: LandmarkFit, octaves: Pyramid, time: float) -> Self:
        """Return a state without history."""
        appearance = compute_appearance_features(octaves, fit.transform)
        return cls(fit, appearance, time, False, time, fit.confidence, (Observation(fit, appearance, time),) * 2)

    @property
    def is_unoccluded(self) -> bool:
        return _is_unoccluded(self.fit, self.max_confidence)


def advance_state(
    previous: TrackState, landmark_model: LandmarkModel, octaves: Pyramid, time: float
) -> TrackState | None:
    """Return the face's state in the frame `octaves` at `time` seconds, or None if the face is lost.

    The face is compared with unoccluded references only, so that a stationary occluder cannot establish continuity.
    """
    fit = landmark_model.fit_landmarks(octaves, previous.fit.transform)
    is_confident = fit.confidence >= MIN_TRACKED_CONFIDENCE
    if not is_confident and time - previous.last_confident_time > LOW_CONFIDENCE_TIMEOUT_SECONDS:
        return None

    decay = math.exp((previous.time - time) / MAX_CONFIDENCE_DECAY_SECONDS)
    max_confidence = max(fit.confidence, decay * previous.max_confidence)
    max_change = MAX_CONTINUOUS_CHANGE if _is_unoccluded(fit, max_confidence) else MAX_OCCLUDED_CHANGE
    current = Observation(fit, compute_appearance_features(octaves, fit.transform), time)
    has_changed = compute_stable_region_change(previous.references[0].appearance, current.appearance) >= max_change
    if has_changed or not is_confident:
        stationary = _match_reference_positions(previous, octaves, time, max_change)
        if stationary is None:
            return TrackState.from_fit(fit, octaves, time) if is_confident else None
        current = replace(stationary, fit=replace(stationary.fit, confidence=fit.confidence, occlusion=1.0, peak=None))

    return TrackState(
        current.fit,
        current.appearance,
        time,
        is_continuous=True,
        last_confident_time=time if is_confident else previous.last_confident_time,
        max_confidence=max_confidence,
        references=_add_reference(previous.references, current)
        if _is_unoccluded(current.fit, max_confidence)
        else previous.references,
    )


def _is_unoccluded(fit: LandmarkFit, max_confidence: float) -> bool:
    return (
        fit.confidence >= UNOCCLUDED_CONFIDENCE_FRACTION * max_confidence and fit.occlusion <= MAX_UNOCCLUDED_FRACTION
    )


def _match_reference_positions(
    previous: TrackState, octaves: Pyramid, time: float, max_change: float
) -> Observation | None:
    """Test the positions of the references for the face's visible part, since an occluder can displace the fit."""
    for reference in previous.references:
        appearance = compute_appearance_features(octaves, reference.fit.transform)
        if compute_stable_region_change(reference.appearance, appearance) < max_change:
            return Observation(reference.fit, appearance, time)
    return None


def _add_reference(references: tuple[Observation, ...], observation: Observation) -> tuple[Observation, ...]:
    is_interval_elapsed = references[0].time - references[1].time >= REFERENCE_INTERVAL_SECONDS
    older_references = references if is_interval_elapsed else references[1:]
    return observation, *older_references[:OLDER_REFERENCE_COUNT]
