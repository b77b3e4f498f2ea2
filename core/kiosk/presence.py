"""Tracking of the visitor: the person who stands at the station, as opposed to passers-by and the queue."""

import math
from collections import deque
from dataclasses import dataclass, replace

from eigenblock.core.enrollment.guided_capture import Prompt
from eigenblock.core.enrollment.primary_face import find_foreground_faces, find_primary_face, is_isolated
from eigenblock.core.enrollment.quality_check import KIOSK_VISIT, check_sample_quality
from eigenblock.core.faces.crop import FaceCrop, crop_face
from eigenblock.core.frames import Frame
from eigenblock.core.kiosk.clock import Clock
from eigenblock.core.kiosk.liveness import LivenessVerifier
from eigenblock.core.kiosk.settings import DetectionRange
from eigenblock.core.matching.decision import Reason
from eigenblock.core.results import Face, FrameResult

# As a fraction of the square root of the image area. NORMAL corresponds to about 0.8 m from a typical webcam.
MIN_EYE_DISTANCE_BY_RANGE = {DetectionRange.NEAR: 0.12, DetectionRange.NORMAL: 0.08, DetectionRange.FAR: 0.0}
MAX_CENTER_OFFSET = 0.42  # horizontal, as a fraction of the image height
MAX_YAW_DEGREES = 30.0
MAX_DWELL_DRIFT = 1.0  # eye distances; a slow walk covers about 6 in `MIN_DWELL_SECONDS`
CHEST_OFFSET = 2.8  # eye distances; the chest region starts this far below the eyes and extends this far to each side
MAX_PRINTED_FACE_QUALITY = 0.5
MIN_EDGE_DISTANCE = 0.1  # eye distances; the landmarks of a truncated face are often fitted just inside the frame
MIN_DWELL_FRAMES = 3
MIN_MATCH_FRACTION = 0.75  # of the frames in the dwell window

MIN_DWELL_SECONDS = 0.4
ABSENCE_TIMEOUT_SECONDS = 4.0
MAX_OBSERVATION_AGE_SECONDS = 2.0


def remove_printed_faces(result: FrameResult) -> FrameResult:
    """Remove low-quality faces in the chest region of a better face, so a shirt print is not a second person."""

    def is_printed_on(face: Face, wearer: Face) -> bool:
        dx, dy = (face.eyes - wearer.eyes).mean(axis=0) / wearer.quality.eye_distance
        max_quality_score = min(MAX_PRINTED_FACE_QUALITY, wearer.quality.quality_score)
        return abs(dx) < CHEST_OFFSET and dy > CHEST_OFFSET and face.quality.quality_score < max_quality_score

    faces = tuple(face for face in result.faces if not any(is_printed_on(face, other) for other in result.faces))
    return replace(result, faces=faces)


def _is_truncated(face: Face, width: int, height: int) -> bool:
    edge_distance = min(face.landmarks.min(), ((width, height) - face.landmarks).min())
    return bool(edge_distance < MIN_EDGE_DISTANCE * face.quality.eye_distance)


@dataclass(frozen=True)
class Observation:
    time: float  # monotonic seconds, like all times in this module
    position: tuple[float, float]  # of the midpoint between the eyes, in source pixels
    matched_id: str | None


@dataclass(frozen=True)
class BestFace:
    time: float
    frame: Frame
    face: Face


@dataclass(frozen=True)
class HandledVisit:
    track: int | None
    last_seen_time: float
    is_misidentified: bool  # the visitor chose `Choice.NOT_ME`


class PresenceTracker:
    """Selects the visitor in each frame, and reports each identified visitor once per visit."""

    def __init__(self, clock: Clock) -> None:
        self.detection_range = DetectionRange.NORMAL
        self.face: Face | None = None  # the visitor's face in the latest frame
        self.is_face_truncated = False  # whether a landmark of `face` is at or beyond the edge of the frame
        self.is_camera_lost = False
        self.hint = Prompt.NO_FACE  # the reason why `face` is None
        self.liveness = LivenessVerifier()
        self._clock = clock
        self._track: int | None = None
        self._arrival_time = self._last_seen_time = -math.inf
        self._observations: deque[Observation] = deque()  # the dwell window
        self._best_face: BestFace | None = None
        self._handled_visits: dict[str, HandledVisit] = {}  # by person id
        self._faces_in_range: list[Face] = []  # in the latest frame

    def process_result(self, result: FrameResult) -> None:
        self.is_camera_lost, now = False, self._clock.monotonic()
        height, width = result.frame.picture.shape[:2]
        min_eye_distance = MIN_EYE_DISTANCE_BY_RANGE[self.detection_range] * math.sqrt(width * height)
        self._faces_in_range = [face for face in result.faces if face.quality.eye_distance >= min_eye_distance]
        self.face = face = self._select_visitor(result)
        self.is_face_truncated = face is not None and _is_truncated(face, width, height)
        self._update_handled_visits(result, now)
        if face is None:
            self._observations.clear()
            return
        if face.track != self._track:
            self._track, self._best_face, self._arrival_time = face.track, None, now
            self._observations.clear()
        if self.is_visitor_handled or now - self._last_seen_time > MAX_OBSERVATION_AGE_SECONDS:
            self._arrival_time = now
        self._last_seen_time = now
        self.liveness.add_face(face, now)
        self._add_observation(face, now)
        self._update_best_face(result, face, now)

    def handle_camera_loss(self) -> None:
        """Drop the current track, because tracking restarts with the next frame."""
        self.face = self._track = self._best_face = None
        self.is_camera_lost, self.hint, self._faces_in_range = True, Prompt.NO_FACE, []
        self.is_face_truncated = False
        self.liveness.reset()
        self._observations.clear()

    @property
    def track(self) -> int | None:
        """The track of the most recent visitor."""
        return self._track

    @property
    def unhandled_seconds(self) -> float:
        """The duration for which the visitor has been present without being handled."""
        return self._last_seen_time - self._arrival_time if self.face else 0.0

    @property
    def seconds_since_visitor(self) -> float:
        return self._clock.monotonic() - self._last_seen_time

    @property
    def is_visitor_handled(self) -> bool:
        """Whether `mark_handled` applies to the visitor, who has not left since."""
        return bool(self.face and self._find_handled_ids(self.face))

    @property
    def is_visitor_misidentified(self) -> bool:
        """Whether the visitor is suppressed only by a `Choice.NOT_ME`, and therefore has no check-in."""
        handled_ids = self._find_handled_ids(self.face) if self.face else []
        return bool(handled_ids) and all(self._handled_visits[person_id].is_misidentified for person_id in handled_ids)

    def has_other_visitor(self, person_id: str) -> bool:
        """Return whether there are foreground faces in range, and none was handled as `person_id`."""
        faces = find_foreground_faces(self._faces_in_range)
        return bool(faces) and not any(person_id in self._find_handled_ids(face) for face in faces)

    def get_identified_id(self) -> str | None:
        """Return the person id of an unhandled visitor who is stationary, frontal and consistently matched."""
        face = self.face
        if face is None or face.decision.person is None or self.is_visitor_handled or not self._is_dwelling(face):
            return None
        person_id = face.decision.person.id
        matched_ids = [observation.matched_id for observation in self._observations]
        has_enough_matches = matched_ids.count(person_id) >= MIN_MATCH_FRACTION * len(matched_ids)
        return person_id if has_enough_matches and set(matched_ids) <= {person_id, None} else None

    def mark_handled(self, person_id: str, is_misidentified: bool = False) -> None:
        """Suppress `person_id` and the visitor's track until both are absent for `ABSENCE_TIMEOUT_SECONDS`."""
        track = self._track if self.seconds_since_visitor < MAX_OBSERVATION_AGE_SECONDS else None
        self._handled_visits[person_id] = HandledVisit(track, self._clock.monotonic(), is_misidentified)

    def crop_best_face(self) -> FaceCrop | None:
        """Return a recent, good-quality crop of the visitor that satisfies the liveness check and has no other face."""
        best = self._best_face
        if best is None or self._clock.monotonic() - best.time > MAX_OBSERVATION_AGE_SECONDS:
            return None
        return crop_face(best.frame.picture, best.face.landmarks)

    def restart_unhandled_timer(self) -> None:
        self._arrival_time = self._last_seen_time

    def _find_handled_ids(self, face: Face) -> list[str]:
        """Return the person ids of the handled visits that have the track or the identity of `face`."""
        identified_id = face.decision.person and face.decision.person.id
        return [
            person_id
            for person_id, visit in self._handled_visits.items()
            if visit.track == face.track or person_id == identified_id
        ]

    def _add_observation(self, face: Face, now: float) -> None:
        decision, observations = face.decision, self._observations
        matched_id = decision.person.id if decision.person and decision.reason is Reason.MATCH else None
        x, y = face.eyes.mean(axis=0).tolist()
        observations.append(Observation(now, (x, y), matched_id))
        while len(observations) > MIN_DWELL_FRAMES and now - observations[1].time >= MIN_DWELL_SECONDS:
            observations.popleft()

    def _update_best_face(self, result: FrameResult, face: Face, now: float) -> None:
        if not self.liveness.is_satisfied:
            self._best_face = None
            return
        if check_sample_quality(face.quality, KIOSK_VISIT) or not is_isolated(face, result.faces):
            return
        best = self._best_face
        if (
            best is None
            or now - best.time > MAX_OBSERVATION_AGE_SECONDS / 2
            or face.quality.quality_score >= best.face.quality.quality_score
        ):
            self._best_face = BestFace(now, result.frame, face)

    def _is_dwelling(self, face: Face) -> bool:
        """Return whether the visitor has been stationary for `MIN_DWELL_SECONDS` and faces the camera."""
        observations = self._observations
        if len(observations) < MIN_DWELL_FRAMES or observations[-1].time - observations[0].time < MIN_DWELL_SECONDS:
            return False
        drift = max(math.dist(observation.position, observations[-1].position) for observation in observations)
        return drift <= MAX_DWELL_DRIFT * face.quality.eye_distance and abs(face.quality.yaw_degrees) <= MAX_YAW_DEGREES

    def _select_visitor(self, result: FrameResult) -> Face | None:
        """Return the primary face in range if it is near the center. Otherwise set `hint` and return None."""
        height, width = result.frame.picture.shape[:2]
        face = find_primary_face(self._faces_in_range)
        if face is None:
            self.hint = Prompt.ONE_PERSON if self._faces_in_range else Prompt.CLOSER if result.faces else Prompt.NO_FACE
        elif abs(face.eyes[:, 0].mean() - width / 2) > MAX_CENTER_OFFSET * height:
            self.hint, face = Prompt.NO_FACE, None
        return face

    def _update_handled_visits(self, result: FrameResult, now: float) -> None:
        visible_ids = {person_id for face in result.faces for person_id in self._find_handled_ids(face)}
        self._handled_visits = {
            person_id: replace(visit, last_seen_time=now) if person_id in visible_ids else visit
            for person_id, visit in self._handled_visits.items()
            if now - visit.last_seen_time <= ABSENCE_TIMEOUT_SECONDS
        }
