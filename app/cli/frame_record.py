"""The JSON record that `identify` writes for each frame. Its keys are public."""

from typing import TypedDict

from eigenblock.core.results import Face, FrameResult


class FaceRecord(TypedDict):
    box: list[float]
    eyes: list[list[float]]
    track: int
    person_id: str | None
    name: str | None
    nearest: str | None
    score: float | None
    reason: str
    head_pose: dict[str, float]
    live: bool


class FrameRecord(TypedDict):
    source: str
    frame: int
    faces: list[FaceRecord]
    ms: dict[str, float]


def create_frame_record(source: str, result: FrameResult) -> FrameRecord:
    return {
        "source": source,
        "frame": result.frame.index,
        "faces": [_create_face_record(face) for face in result.faces],
        "ms": {stage: round(duration_ms, 3) for stage, duration_ms in result.ms.items()},
    }


def _create_face_record(face: Face) -> FaceRecord:
    person, nearest = face.decision.person, face.decision.nearest
    return {
        "box": [round(value, 1) for value in face.box],
        "eyes": [[round(x, 2), round(y, 2)] for x, y in face.eyes.tolist()],
        "track": face.track,
        "person_id": person.id if person else None,
        "name": person.name if person else None,
        "nearest": nearest.name if nearest else None,
        "score": round(float(nearest.score), 4) if nearest else None,
        "reason": face.reason_code,
        "head_pose": {axis: round(degrees, 1) for axis, degrees in face.head_pose._asdict().items()},
        "live": face.live,
    }
