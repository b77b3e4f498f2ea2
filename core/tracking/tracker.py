"""Maintains the tracks of one source: follows them, starts new ones from detections, and identifies them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from eigenblock.core.faces.landmark_model import MIN_CONFIDENCE, FaceCandidate, load_landmark_model
from eigenblock.core.faces.peak import Peak
from eigenblock.core.faces.quality import assess_quality
from eigenblock.core.frames import LIVE_MAX_PIXELS, Frame, convert_to_gray
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method
from eigenblock.core.numeric.pyramid import Pyramid, build_octave_pyramid
from eigenblock.core.qceb.vote_detector import VoteDetector
from eigenblock.core.results import Face
from eigenblock.core.tracking.continuity import TrackState, advance_state
from eigenblock.core.tracking.extra_search import find_distant_candidates, iterate_still_candidates
from eigenblock.core.tracking.track import DescriptorObservation, Track

DETECTION_INTERVAL_SECONDS = 0.09  # every third frame at 30 fps, so that a new face is detected within 100 ms
DISTANT_SEARCH_INTERVAL_SECONDS = 1.0
MAX_FRAME_GAP_SECONDS = 1.0  # a longer gap between frames ends all tracks
LOST_TRACK_TIMEOUT_SECONDS = 0.3  # bridges the dark frames of a blinking light
VIDEO_CONFIDENCE_MARGIN = 0.5  # log-odds
MIN_ANALYSIS_EYE_DISTANCE = 18  # pixels of `Frame.gray`; a smaller face is followed in the source's pixels


@dataclass
class TrackUpdate:
    """The intermediate results of one frame, passed from each step of `Tracker` to the next."""

    frame: Frame
    octaves: Pyramid
    followed_states: dict[Track, TrackState]
    needs_detection: bool  # the detection interval has elapsed, or a track was lost
    new_detections: list[TrackState] = field(default_factory=list)


class Tracker:
    """For each frame, call `follow_tracks`, `add_detections` if needed, `update_tracks` and `identify_faces`.

    The steps are separate so that the pipeline can run the detector between them, and time each one. All coordinates
    are in pixels of `Frame.picture`.
    """

    def __init__(self, method: Method) -> None:
        self._method = method
        self._landmark_model = load_landmark_model()
        self._track_ids = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """End all tracks. Their ids are not reused."""
        self._tracks: list[Track] = []  # includes recently lost ones
        self._last_detection_time = self._last_distant_search_time = self._last_frame_time = -math.inf
        self._last_video_shape: tuple[int, ...] = ()

    def follow_tracks(self, frame: Frame) -> TrackUpdate:
        """Refit the landmarks of each existing track in `frame`."""
        if not self._is_consecutive(frame):
            self.reset()
        visible_tracks = {track for track in self._tracks if track.state.time == self._last_frame_time}
        self._tracks = [
            track
            for track in self._tracks
            if track in visible_tracks or frame.time - track.state.time <= LOST_TRACK_TIMEOUT_SECONDS
        ]
        self._last_frame_time = frame.time
        self._last_video_shape = () if frame.is_still else frame.picture.shape
        min_eye_distance = min((track.state.fit.transform.eye_distance for track in self._tracks), default=math.inf)
        octaves = _build_octaves(frame, uses_source=min_eye_distance < MIN_ANALYSIS_EYE_DISTANCE * frame.scale)
        tracks_by_state = {
            state: track
            for track in self._tracks
            if (state := advance_state(track.state, self._landmark_model, octaves, frame.time))
        }
        followed_states = {tracks_by_state[state]: state for state in _remove_overlapping_states(tracks_by_state)}
        is_interval_elapsed = frame.time - self._last_detection_time >= DETECTION_INTERVAL_SECONDS
        return TrackUpdate(
            frame, octaves, followed_states, is_interval_elapsed or not visible_tracks <= followed_states.keys()
        )

    def add_detections(self, update: TrackUpdate, peaks: Iterable[Peak]) -> None:
        """Verify the detector's `peaks` with the landmark model, and add the untracked faces to `update`."""
        self._last_detection_time, scale = update.frame.time, update.frame.scale
        self._add_candidates(update, [FaceCandidate(peak.get_transform().rescale(scale), peak) for peak in peaks])

    def run_extra_searches(self, update: TrackUpdate) -> None:
        """Search a still without an unoccluded face again, and a large recording periodically for distant faces."""
        frame, detector = update.frame, self._method.detector
        if not isinstance(detector, VoteDetector):
            return  # the papers' method stays exact
        if frame.is_still:
            # The forehead and hair of an upside-down face can pass for a mask, so an occluded face ends no search.
            searches = iterate_still_candidates(detector, frame)
            while (
                not any(state.is_unoccluded for state in update.new_detections)
                and (candidates := next(searches, None)) is not None
            ):
                earlier_detections, update.new_detections = update.new_detections, []
                self._add_candidates(update, candidates)
                update.new_detections = _remove_overlapping_states(earlier_detections + update.new_detections)
        is_downscaled_recording = not frame.is_still and frame.gray.size > 2 * LIVE_MAX_PIXELS and frame.scale > 1.2
        if is_downscaled_recording and frame.time - self._last_distant_search_time >= DISTANT_SEARCH_INTERVAL_SECONDS:
            self._last_distant_search_time, update.octaves = frame.time, _build_octaves(frame, uses_source=True)
            self._add_candidates(update, find_distant_candidates(detector, frame))

    def update_tracks(self, update: TrackUpdate) -> None:
        """Recompute the descriptors that are out of date, and start a track for each new detection."""
        frame, states = update.frame, [*update.followed_states.values(), *update.new_detections]
        lost_tracks = [
            track
            for track in self._tracks
            if not any(track.state.fit.transform.overlaps(state.fit.transform) for state in states)
            and track not in update.followed_states
        ]
        self._tracks = [self._update_track(track, state, frame) for track, state in update.followed_states.items()]
        self._tracks += [self._start_track(self._observe_face(state, frame)) for state in update.new_detections]
        self._tracks += [track for track in lost_tracks if track.state.time < frame.time]

    def identify_faces(self, frame: Frame, snapshot: GallerySnapshot, strictness: Strictness) -> tuple[Face, ...]:
        """Return one face per track that is visible in `frame`, in descending order of eye distance."""
        faces = [
            Face(
                track.state.fit.landmarks,
                track.id,
                track.latest_observation.quality,
                track.latest_observation.descriptor,
                track.decide_identity(snapshot, strictness),
                track.state.fit.peak,
                track.state.fit.head_pose,
                track.liveness_progress,
            )
            for track in self._tracks
            if track.state.time == frame.time
        ]
        return tuple(sorted(faces, key=lambda face: -face.quality.eye_distance))

    def _is_consecutive(self, frame: Frame) -> bool:
        return (
            not frame.is_still
            and frame.picture.shape == self._last_video_shape
            and 0 <= frame.time - self._last_frame_time <= MAX_FRAME_GAP_SECONDS
        )

    def _add_candidates(self, update: TrackUpdate, candidates: Sequence[FaceCandidate]) -> None:
        known_fits = [state.fit for state in (*update.followed_states.values(), *update.new_detections)]
        min_confidence = MIN_CONFIDENCE + _get_confidence_margin(update.frame)
        fits = self._landmark_model.verify_candidates(update.octaves, candidates, known_fits, min_confidence)
        update.new_detections += [TrackState.from_fit(fit, update.octaves, update.frame.time) for fit in fits]

    def _update_track(self, track: Track, state: TrackState, frame: Frame) -> Track:
        """Return `track`, or a new track if the face may now belong to another person."""
        if track.needs_descriptor(state):
            observation = self._observe_face(state, frame)
            if not track.add_observation(observation):
                return self._start_track(observation)
        track.set_state(state)
        return track

    def _start_track(self, observation: DescriptorObservation) -> Track:
        return Track(next(self._track_ids), self._method, observation)

    def _observe_face(self, state: TrackState, frame: Frame) -> DescriptorObservation:
        descriptor = self._method.embedder.compute_descriptor(frame.picture, state.fit.landmarks)
        quality = assess_quality(frame.picture, state.fit, self._method.embedder.is_reliable(descriptor))
        return DescriptorObservation(state, quality, descriptor)


def _build_octaves(frame: Frame, uses_source: bool) -> Pyramid:
    """Return a pyramid whose scales refer to `frame.picture`, even if its first level is `frame.gray`."""
    if frame.scale == 1:
        return build_octave_pyramid(frame.gray)
    if uses_source:
        return build_octave_pyramid(convert_to_gray(frame.picture))
    octaves = build_octave_pyramid(frame.gray)
    return replace(octaves, scales=tuple(scale / frame.scale for scale in octaves.scales))


def _remove_overlapping_states(states: Iterable[TrackState]) -> list[TrackState]:
    """Among the states of one face, prefer a continuous one, and then the highest confidence."""
    retained: list[TrackState] = []
    for state in sorted(states, key=lambda state: (not state.is_continuous, -state.fit.confidence)):
        if not any(other.fit.transform.overlaps(state.fit.transform) for other in retained):
            retained.append(state)
    return retained


def _get_confidence_margin(frame: Frame) -> float:
    """Return the log-odds added to the detection threshold, to limit false positives per image or video."""
    return 0.25 * math.log(max(1, frame.gray.size / LIVE_MAX_PIXELS)) if frame.is_still else VIDEO_CONFIDENCE_MARGIN
