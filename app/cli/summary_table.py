"""The table that `identify` prints without `--json`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from eigenblock.app.cli.frame_record import FaceRecord, FrameRecord
from eigenblock.app.cli.output import format_table

HEADERS = ("Source", "Frames", "Name", "Why", "Nearest", "Score", "Box (x, y, w, h)")


@dataclass
class TrackSummary:
    """The frames in which one track had one identity, and its highest-scoring record."""

    first_frame_index: int
    last_frame_index: int
    best_face: FaceRecord


@dataclass
class SourceSummary:
    source: str
    frame_count: int = 0
    tracks: dict[tuple[int, str | None], TrackSummary] = field(default_factory=dict)  # by (track, person_id)


class SummaryTable:
    """Aggregates frame records into one row per source, track and identity."""

    def __init__(self) -> None:
        self._summaries: list[SourceSummary] = []

    def add_record(self, record: FrameRecord) -> None:
        frame_index = record["frame"]
        if frame_index == 0:
            self._summaries.append(SourceSummary(record["source"]))
        summary = self._summaries[-1]
        summary.frame_count += 1
        for face in record["faces"]:
            key = face["track"], face["person_id"]
            track = summary.tracks.setdefault(key, TrackSummary(frame_index, frame_index, face))
            track.last_frame_index = frame_index
            track.best_face = max(track.best_face, face, key=lambda face: face["score"] or 0)

    def format_lines(self) -> list[str]:
        """Return the table without its empty columns, or no lines if no record was added."""
        if not self._summaries:
            return []
        rows = list(self._iterate_rows())
        columns = [column for column in range(len(HEADERS)) if any(row[column] for row in rows)]
        headers = [HEADERS[column] for column in columns]
        return format_table(headers, ([row[column] for column in columns] for row in rows), right_aligned=["Score"])

    def _iterate_rows(self) -> Iterator[list[str]]:
        for summary in self._summaries:
            is_video = summary.frame_count > 1
            if not summary.tracks:
                yield [summary.source, f"0-{summary.frame_count - 1}" if is_video else "", "(no face)", "", "", "", ""]
            for track in summary.tracks.values():
                face = track.best_face
                yield [
                    summary.source,
                    f"{track.first_frame_index}-{track.last_frame_index}" if is_video else "",
                    face["name"] or "Unknown",
                    "" if face["name"] else face["reason"],
                    "" if face["name"] else face["nearest"] or "",
                    "" if face["score"] is None else f"{face['score']:.2f}",
                    ", ".join(str(round(value)) for value in face["box"]),
                ]
