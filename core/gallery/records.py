"""The value types that the gallery returns. Timestamps are Unix time in seconds; ids are UUID strings."""

import re
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from typing import NamedTuple

from eigenblock.core.faces.crop import FaceCrop


class SampleOrigin(StrEnum):
    """The values are stored in `samples.origin`."""

    ENROLLED = "enrolled"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    enrolled_at: float
    samples: int  # the sample count; 0 for a person registered without a face
    member_id: str | None = None  # the organization's own identifier
    group: str | None = None
    imported_at: float | None = None  # set if the person was created from a membership list
    face_withdrawn_at: float | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    id: str
    person_id: str
    origin: SampleOrigin
    added_at: float
    crop: FaceCrop


@dataclass(frozen=True)
class PendingSample:
    """A face crop that awaits the operator's approval, with its person's name."""

    id: str
    person_id: str
    name: str
    timestamp: float


@dataclass(frozen=True)
class PendingRegistration:
    """A registration that awaits the operator's approval."""

    id: str
    name: str
    timestamp: float
    utc_offset: int  # seconds, at the station at `timestamp`
    station: str
    notice_id: str
    consented_at: float
    passcode_hash: str = field(repr=False)


@dataclass(frozen=True)
class Notice:
    """One version of the kiosk's privacy notice."""

    id: str
    version: int
    text: str
    retention_days: int
    created_at: float


class Direction(StrEnum):
    """The values are stored in `check_ins.direction`."""

    IN = "in"
    OUT = "out"


class CheckIn(NamedTuple):
    id: str
    person_id: str
    timestamp: float
    utc_offset: int  # seconds, at the station at `timestamp`
    method: str  # "face", "code" or "enrollment"
    station: str
    name: str
    live: bool | None = None  # whether the face passed the liveness check; None if logged in format 1
    member_id: str | None = None
    group: str | None = None
    direction: str | None = None  # a `Direction`; None for a plain check-in

    @property
    def local_time(self) -> datetime:
        """The timestamp in the station's time zone."""
        return get_local_time(self.timestamp, self.utc_offset)


def get_local_time(timestamp: float, utc_offset: int) -> datetime:
    return datetime.fromtimestamp(timestamp, timezone(timedelta(seconds=utc_offset)))


def get_utc_offset_seconds(time: datetime) -> int:
    return int((time.utcoffset() or timedelta()).total_seconds())


def generate_id() -> str:
    return str(uuid.uuid4())


def is_uuid(text: str) -> bool:
    """Return whether `text` is a hyphenated UUID, in either case."""
    return bool(re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()))
