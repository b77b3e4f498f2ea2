"""Capture of one person's samples from a camera, with a prompt for each frame."""

from dataclasses import dataclass
from enum import StrEnum

from eigenblock.core.enrollment.cluster import SAMPLE_INTERVAL_SECONDS, SampleCluster
from eigenblock.core.enrollment.primary_face import find_primary_face, is_isolated
from eigenblock.core.enrollment.quality_check import (
    GUIDED_FRONTAL,
    GUIDED_TURN,
    LightingIssue,
    SampleIssue,
    check_sample_quality,
)
from eigenblock.core.enrollment.selection import SampleCandidate, create_sample_candidate
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.faces.quality import QualityIssue
from eigenblock.core.frames import Frame
from eigenblock.core.methods import Method
from eigenblock.core.results import Face, FrameResult

MIN_TURN_DEGREES = 8.0
MIN_TURN_SECONDS = 0.4
# Capture restarts after this duration of rejected candidates. On an unchanged track the head may only be pitched back,
# which is as dissimilar as another identity, so the timeout allows for reading the prompt and correcting the pose.
MISMATCH_TIMEOUT_SECONDS = 1.0
SAME_TRACK_MISMATCH_TIMEOUT_SECONDS = 3.0
MAX_FRAME_SECONDS = 0.5  # the longest duration that one frame adds to the progress


class Prompt(StrEnum):
    """The value is the text shown to the person."""

    NO_FACE = "Look at the camera"
    ONE_PERSON = "One person only, please"
    CLOSER = "Come a little closer"
    MORE_LIGHT = "Find more even light on your face"
    UNCOVER = "Keep your face uncovered"
    FACE_CAMERA = "Face the camera"
    HOLD_STILL = "Hold still"
    TURN_LEFT = "Turn a little to your left"
    TURN_RIGHT = "Turn a little to your right"
    DONE = "Done"


@dataclass(frozen=True)
class CaptureStage:
    prompt: Prompt
    duration_seconds: float  # of accepted frames; a completed turn ends the stage earlier, but is not required
    yaw_sign: int = 0  # of the requested turn; 0 for a frontal pose


FRONTAL_STAGES = (CaptureStage(Prompt.HOLD_STILL, 2.0),)
STAGES_WITH_TURNS = (
    CaptureStage(Prompt.HOLD_STILL, 1.2),
    CaptureStage(Prompt.TURN_LEFT, 2.5, 1),
    CaptureStage(Prompt.TURN_RIGHT, 2.5, -1),
)
PROMPT_BY_ISSUE: dict[SampleIssue, Prompt] = {
    QualityIssue.TOO_SMALL: Prompt.CLOSER,
    QualityIssue.BLURRED: Prompt.HOLD_STILL,
    QualityIssue.TURNED_AWAY: Prompt.FACE_CAMERA,
    QualityIssue.OCCLUDED: Prompt.UNCOVER,
    LightingIssue.POORLY_LIT: Prompt.MORE_LIGHT,
}


class GuidedCapture:
    """Collects candidates of one identity in memory. Call `process_result` on each result until `is_complete`."""

    def __init__(self, method: Method, with_turns: bool = False) -> None:
        self._method = method
        self._stages = STAGES_WITH_TURNS if with_turns else FRONTAL_STAGES
        self._last_frame_time: float | None = None
        self.prompt = Prompt.NO_FACE
        self.identity_changed = False  # whether capture has restarted on a face that does not match the first
        self._restart_capture()

    @property
    def is_complete(self) -> bool:
        return self._stage_index == len(self._stages)

    @property
    def progress(self) -> float:
        """The completed fraction, from 0 to 1."""
        if self.is_complete:
            return 1.0
        stage_fraction = max(self._stage_seconds / self._stage.duration_seconds, self._turn_seconds / MIN_TURN_SECONDS)
        return (self._stage_index + stage_fraction) / len(self._stages)

    @property
    def candidates(self) -> list[SampleCandidate]:
        return self._cluster.candidates

    @property
    def crops(self) -> list[FaceCrop]:
        return [candidate.crop for candidate in self.candidates]

    def process_result(self, result: FrameResult) -> Prompt:
        """Process the result of the next frame, and return the prompt to show."""
        if self.is_complete:
            return self.prompt
        frame_seconds = self._measure_frame_seconds(result.frame)
        face = find_primary_face(result.faces)
        if face is None or not is_isolated(face, result.faces):
            self.prompt = Prompt.ONE_PERSON if result.faces else Prompt.NO_FACE
        elif issue := check_sample_quality(face.quality, GUIDED_TURN if self._stage.yaw_sign else GUIDED_FRONTAL):
            self.prompt = PROMPT_BY_ISSUE[issue]
        else:
            self._sample_face(result.frame, face, frame_seconds)
            self.prompt = self._get_stage_prompt()
        return self.prompt

    @property
    def _stage(self) -> CaptureStage:
        return self._stages[self._stage_index]

    def _restart_capture(self) -> None:
        self._cluster = SampleCluster(self._method)
        self._stage_index = 0
        self._stage_seconds = self._turn_seconds = self._mismatch_seconds = self._seconds_since_sample = 0.0

    def _get_stage_prompt(self) -> Prompt:
        if self.is_complete:
            return Prompt.DONE
        return Prompt.FACE_CAMERA if self._mismatch_seconds else self._stage.prompt

    def _measure_frame_seconds(self, frame: Frame) -> float:
        previous_time, self._last_frame_time = self._last_frame_time, frame.time
        if frame.is_still:
            return MAX_FRAME_SECONDS
        return 0.0 if previous_time is None else min(max(frame.time - previous_time, 0.0), MAX_FRAME_SECONDS)

    def _sample_face(self, frame: Frame, face: Face, frame_seconds: float) -> None:
        self._seconds_since_sample += frame_seconds
        if self.candidates and self._seconds_since_sample < SAMPLE_INTERVAL_SECONDS:
            return
        elapsed_seconds, self._seconds_since_sample = self._seconds_since_sample, 0.0
        cluster, candidate = self._cluster, create_sample_candidate(self._method, frame, face)
        is_same_track = face.track == cluster.track
        # A turned head may not match the cluster. That candidate is dropped, but does not count as a mismatch.
        if cluster.add_candidate(candidate, face.track) or (is_same_track and self._stage.yaw_sign):
            self._mismatch_seconds = 0.0
            self._advance_stage(face.quality.yaw_degrees, elapsed_seconds)
            return
        self._mismatch_seconds += elapsed_seconds
        timeout_seconds = SAME_TRACK_MISMATCH_TIMEOUT_SECONDS if is_same_track else MISMATCH_TIMEOUT_SECONDS
        if self._mismatch_seconds >= timeout_seconds:
            is_same_identity = cluster.is_plausible_match(candidate) if is_same_track else cluster.is_similar(candidate)
            self.identity_changed |= not is_same_identity
            self._restart_capture()

    def _advance_stage(self, yaw_degrees: float, elapsed_seconds: float) -> None:
        self._stage_seconds += elapsed_seconds
        if self._stage.yaw_sign * yaw_degrees >= MIN_TURN_DEGREES:
            self._turn_seconds += elapsed_seconds
        if self._stage_seconds >= self._stage.duration_seconds or self._turn_seconds >= MIN_TURN_SECONDS:
            self._stage_index += 1
            self._stage_seconds = self._turn_seconds = 0.0
