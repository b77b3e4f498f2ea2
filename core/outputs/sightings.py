"""Reduces the per-frame results of `identify` to one event per track and identity."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import uuid4

from eigenblock.core.events import EventRecord

# A track is often unnamed in its first frames, so it is reported as unidentified only after this delay or at its end.
IDENTIFICATION_DELAY_FRAMES = 30
TRACK_EXPIRY_FRAMES = 30


class SightingKind(StrEnum):
    """The values are the documented `event` strings."""

    IDENTIFIED = "identified"
    UNIDENTIFIED = "unidentified"


@dataclass
class _Track:
    first_frame: int
    last_frame: int
    last_face: Mapping[str, Any]
    reported_person_ids: set[str | None] = field(default_factory=set)


class SightingAggregator:
    """Frames are counted as they arrive, since a live source skips indices."""

    def __init__(self, station: str) -> None:
        self._station = station
        self._source = ""
        self._frame_index = -1
        self._frame_count = 0
        self._tracks: dict[int, _Track] = {}

    def add_frame(self, source: str, frame_index: int, faces: Sequence[Mapping[str, Any]]) -> Iterator[EventRecord]:
        """Yield the events that this frame causes. `faces` are the face objects of `identify --json`."""
        if source != self._source or frame_index <= self._frame_index:
            yield from self.end_source()
        self._source, self._frame_index = source, frame_index
        self._frame_count = now = self._frame_count + 1
        for face in faces:
            track = self._tracks.setdefault(face["track"], _Track(now, now, face))
            track.last_frame, track.last_face = now, {**face, "frame": frame_index}
            if face["person_id"] or now - track.first_frame >= IDENTIFICATION_DELAY_FRAMES:
                yield from self._report_track(track)
        for track_id, track in list(self._tracks.items()):
            if now - track.last_frame >= TRACK_EXPIRY_FRAMES:
                yield from self._report_track(self._tracks.pop(track_id))

    def end_source(self) -> Iterator[EventRecord]:
        """Yield an event for each track that has had none."""
        for track in self._tracks.values():
            yield from self._report_track(track)
        self._tracks.clear()

    def _report_track(self, track: _Track) -> Iterator[EventRecord]:
        face, person_id = track.last_face, track.last_face["person_id"]
        if person_id in track.reported_person_ids or (person_id is None and track.reported_person_ids):
            return
        track.reported_person_ids.add(person_id)
        yield {
            "id": str(uuid4()),
            "event": (SightingKind.IDENTIFIED if person_id else SightingKind.UNIDENTIFIED).value,
            "time": datetime.now().astimezone().isoformat(timespec="seconds"),
            "station": self._station,
            "person_id": person_id,
            "name": face["name"],
            "source": self._source,
            **{key: face[key] for key in ("frame", "track", "reason", "live")},
        }
