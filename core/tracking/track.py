"""One face's identity over time: the running average of its descriptors, and hysteresis on its decision."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.faces.quality import FaceQuality
from eigenblock.core.matching.decision import Decision, Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method
from eigenblock.core.tracking.appearance import has_appearance_changed
from eigenblock.core.tracking.continuity import TrackState
from eigenblock.core.tracking.liveness import ParallaxMonitor

MAX_DESCRIPTOR_AGE_SECONDS = 0.25  # the descriptor is recomputed this often even if the appearance is unchanged
AVERAGE_DECAY_SECONDS = 1.0  # the time constant of the weights in `DescriptorAverage`
HOLD_TIMEOUT_SECONDS = 2.0  # an average expires after this long without an observation that supports it
MIN_RELIABLE_QUALITY_SCORE = 0.6
MAX_POSE_DIFFERENCE_DEGREES = 15.0
SAME_VIEW_FRACTION = 0.35  # of the way from `same_identity_threshold` to the similarity of identical descriptors
# Each new descriptor gives an impostor another chance to exceed the threshold. A track that stays unmatched for this
# long therefore gets a higher threshold; the increase is the difference between normal and strict.
UNMATCHED_TIMEOUT_SECONDS, THRESHOLD_INCREASE = 0.4, 0.06


@dataclass(frozen=True, eq=False)
class DescriptorObservation:
    """The descriptor and quality of a face in one frame."""

    state: TrackState
    quality: FaceQuality
    descriptor: Float32Array

    @property
    def direction(self) -> complex:
        """The head's yaw + j pitch, in degrees."""
        return complex(self.quality.yaw_degrees, self.state.fit.head_pose.pitch)


class DescriptorAverage:
    """The mean of one person's descriptors, weighted by quality score with exponential decay."""

    def __init__(self, first: DescriptorObservation) -> None:
        self.descriptor = first.descriptor
        self.direction = first.direction
        self.time = first.state.time
        self.has_usable_quality = first.quality.issue is None
        self.matched_person_id: str | None = None
        self._total_weight = first.quality.quality_score

    def add_observation(self, observation: DescriptorObservation) -> None:
        quality, time = observation.quality, observation.state.time
        decay = math.exp((self.time - time) / AVERAGE_DECAY_SECONDS)
        self._total_weight = self._total_weight * decay + quality.quality_score
        fraction = quality.quality_score / self._total_weight
        self.descriptor = self.descriptor + fraction * (observation.descriptor - self.descriptor)
        self.direction += fraction * (observation.direction - self.direction)
        self.time = time

    def is_comparable(self, observation: DescriptorObservation) -> bool:
        """Return whether, at the quality and pose of `observation`, the same person would match the average."""
        quality = observation.quality
        return (
            observation.state.is_unoccluded
            and not quality.issue
            and quality.quality_score >= MIN_RELIABLE_QUALITY_SCORE
            and abs(observation.direction - self.direction) < MAX_POSE_DIFFERENCE_DEGREES
        )


class Track:
    def __init__(self, track_id: int, method: Method, observation: DescriptorObservation) -> None:
        self.id = track_id
        self.state = observation.state
        self.latest_observation = observation
        self._method = method
        self._average = DescriptorAverage(observation)
        self._parallax = ParallaxMonitor()
        self._unmatched_since = math.inf
        self._uses_raised_threshold = False
        self._cached_decision: tuple[GallerySnapshot, Strictness, Decision] | None = None

    @property
    def liveness_progress(self) -> float:
        return self._parallax.progress

    def set_state(self, state: TrackState) -> None:
        self.state = state
        if state.is_unoccluded:
            self._parallax.add_landmarks(state.fit.landmarks, state.time)

    def needs_descriptor(self, state: TrackState) -> bool:
        """Return whether the latest descriptor is out of date for `state`."""
        previous = self.latest_observation.state
        return (
            state.time - previous.time >= MAX_DESCRIPTOR_AGE_SECONDS
            or not state.is_continuous
            or has_appearance_changed(previous.appearance, state.appearance)
        )

    def add_observation(self, observation: DescriptorObservation) -> bool:
        """Add `observation` and return True, or return False if it may belong to another person."""
        average = self._average
        is_continuous = observation.state.is_continuous or self._is_same_view(observation.descriptor)
        similarity = self._method.embedder.compute_similarity(observation.descriptor, average.descriptor[None])[0]
        is_similar = similarity >= self._method.policy.same_identity_threshold
        is_expired = observation.state.time - average.time > HOLD_TIMEOUT_SECONDS
        if not is_similar and (is_expired or not is_continuous or average.is_comparable(observation)):
            return False
        if is_similar and is_continuous and average.has_usable_quality and not observation.quality.issue:
            average.add_observation(observation)
        elif is_similar and (is_expired or not is_continuous or not average.has_usable_quality):
            # After a discontinuity this may be a similar-looking person, who must not inherit the average.
            self._average = DescriptorAverage(observation)
        if is_expired or not is_continuous:
            self._parallax = ParallaxMonitor()
        self.latest_observation, self._cached_decision = observation, None
        return True

    def _is_same_view(self, descriptor: Float32Array) -> bool:
        """A fast turn changes the whole appearance between two frames, but hardly changes the descriptor."""
        references = np.stack([self.latest_observation.descriptor, descriptor])
        similarity, maximum = self._method.embedder.compute_similarity(descriptor, references).tolist()
        minimum = self._method.policy.same_identity_threshold
        return similarity >= minimum + SAME_VIEW_FRACTION * (maximum - minimum)

    def decide_identity(self, snapshot: GallerySnapshot, strictness: Strictness) -> Decision:
        """Return the current decision, which is recomputed only for a new observation, snapshot or strictness."""
        if self._cached_decision is None or self._cached_decision[:2] != (snapshot, strictness):
            average = self._average
            decision = self._method.identify(
                average.descriptor, snapshot, strictness, has_usable_quality=average.has_usable_quality
            )
            if self._uses_raised_threshold:
                decision = _raise_threshold(decision)
            self._cached_decision = snapshot, strictness, self._apply_hysteresis(decision)
        decision, time = self._cached_decision[2], self.state.time
        self._unmatched_since = min(self._unmatched_since, time) if decision.reason is Reason.NO_MATCH else math.inf
        self._uses_raised_threshold |= time - self._unmatched_since >= UNMATCHED_TIMEOUT_SECONDS
        return decision

    def _apply_hysteresis(self, decision: Decision) -> Decision:
        """Retain a matched identity while it stays plausible, so that the label does not flicker."""
        average, nearest = self._average, decision.nearest
        if nearest is None:
            return decision
        is_retained = (
            decision.reason is Reason.NO_MATCH and decision.is_plausible and nearest.id == average.matched_person_id
        )
        average.matched_person_id = nearest.id if decision.person or is_retained else None
        is_held = is_retained or (decision.person and average.time < self.latest_observation.state.time)
        return replace(decision, reason=Reason.HELD) if is_held else decision


def _raise_threshold(decision: Decision) -> Decision:
    threshold = decision.threshold + THRESHOLD_INCREASE
    is_rejected = decision.person is not None and decision.person.score < threshold
    return replace(decision, threshold=threshold, reason=Reason.NO_MATCH if is_rejected else decision.reason)
