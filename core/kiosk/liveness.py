"""Decides whether the visitor has passed the operator's liveness check, and what to ask of them until then."""

import math
import random
from dataclasses import dataclass

from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.kiosk.screens import TurnCue
from eigenblock.core.kiosk.settings import LivenessCheck
from eigenblock.core.results import Face

DIRECTIONS = (TurnCue.LEFT, TurnCue.RIGHT, TurnCue.UP, TurnCue.DOWN)
SEQUENCE_LENGTH = 4  # a recording matches one in 256 sequences
MAX_SEQUENCE_ATTEMPTS = 3  # per track, so that a looped recording cannot wait for its sequence
STEP_TIMEOUT_SECONDS = 5.0
MAX_GAP_SECONDS = 1.0  # without the visitor's face; a longer gap discards the sequence
TURN_YAW_DEGREES = 15.0
TURN_PITCH_DEGREES = 10.0
MAX_CENTERED_FRACTION = 0.5  # of those angles


@dataclass(frozen=True)
class LivenessPrompt:
    cue: TurnCue
    progress: float  # 0 to 1


class TurnSequence:
    """A challenge of turns, each from the centered pose. A direction is revealed only when it is due."""

    def __init__(self, directions: list[TurnCue], time: float) -> None:
        self.has_failed = False
        self._directions = directions
        self._completed_count = 0
        self._is_direction_shown = False
        self._step_start_time = time
        self._centered_pitch: float | None = None  # depends on the camera's height

    @property
    def is_complete(self) -> bool:
        return self._completed_count == len(self._directions)

    @property
    def prompt(self) -> LivenessPrompt:
        cue = self._directions[self._completed_count] if self._is_direction_shown else TurnCue.CENTER
        return LivenessPrompt(cue, self._completed_count / len(self._directions))

    def add_pose(self, pose: HeadPose, time: float) -> None:
        if self.is_complete:
            return
        self.has_failed |= time - self._step_start_time > STEP_TIMEOUT_SECONDS
        x = pose.yaw / TURN_YAW_DEGREES  # the image's right is the visitor's left
        y = 0.0 if self._centered_pitch is None else (pose.pitch - self._centered_pitch) / TURN_PITCH_DEGREES
        extents = {TurnCue.LEFT: x, TurnCue.RIGHT: -x, TurnCue.UP: y, TurnCue.DOWN: -y}
        direction = max(extents, key=extents.__getitem__)
        if not self._is_direction_shown:
            if extents[direction] <= MAX_CENTERED_FRACTION:
                self._is_direction_shown, self._step_start_time = True, time
                self._centered_pitch = pose.pitch if self._centered_pitch is None else self._centered_pitch
        elif extents[direction] >= 1:
            self.has_failed |= direction is not self._directions[self._completed_count]
            self._completed_count += not self.has_failed
            self._is_direction_shown, self._step_start_time = False, time


class LivenessVerifier:
    """A sequence starts once the face is live, and is discarded with the parallax evidence or a change of identity."""

    def __init__(self) -> None:
        self.check = LivenessCheck.TURN
        self.random: random.Random = random.SystemRandom()
        self._face: Face | None = None  # the visitor's most recent face
        self._time = -math.inf
        self._person_id: str | None = None  # the most recent identity of that face's track
        self._sequence: TurnSequence | None = None
        self._failure_count = 0

    @property
    def is_passed(self) -> bool:
        """Whether the face has shown the evidence of the check, or that of a turn if the check is off."""
        is_sequence_passed = self._sequence is not None and self._sequence.is_complete
        return bool(self._face and self._face.live) and (is_sequence_passed or self.check is not LivenessCheck.SEQUENCE)

    @property
    def is_satisfied(self) -> bool:
        """Whether the face may be checked in or stored."""
        return self.check is LivenessCheck.OFF or self.is_passed

    def add_face(self, face: Face, time: float) -> None:
        person_id = face.decision.person.id if face.decision.person else None
        if self._face is None or face.track != self._face.track:
            self._sequence, self._person_id, self._failure_count = None, None, 0
        is_other_person = bool(person_id and self._person_id and person_id != self._person_id)
        if not face.live or is_other_person or time - self._time > MAX_GAP_SECONDS:
            self._sequence = None
        self._face, self._time, self._person_id = face, time, person_id or self._person_id
        if self._sequence:
            self._sequence.add_pose(face.head_pose, time)
            if self._sequence.has_failed:
                self._sequence, self._failure_count = None, self._failure_count + 1

    def reset(self) -> None:
        self._face = self._sequence = None

    def request_prompt(self) -> LivenessPrompt | None:
        """Return what to ask of a visitor who has not passed, starting a sequence if one is due.

        Return None if the visitor has used all attempts.
        """
        if not (self._face and self._face.live):
            return LivenessPrompt(TurnCue.SIDE_TO_SIDE, self._face.liveness_progress if self._face else 0.0)
        if self._failure_count >= MAX_SEQUENCE_ATTEMPTS:
            return None
        if self._sequence is None:
            self._sequence = TurnSequence(self.random.choices(DIRECTIONS, k=SEQUENCE_LENGTH), self._time)
        return self._sequence.prompt
