"""Whether a person who comes to a station is arriving or leaving."""

from dataclasses import dataclass

from eigenblock.core.gallery.records import Direction
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.clock import SECONDS_PER_HOUR, SECONDS_PER_MINUTE
from eigenblock.core.kiosk.settings import KioskSettings

# Entries of one person that are closer than this describe one passage, seen twice or by two stations.
REPEAT_WINDOW_SECONDS = 2 * SECONDS_PER_MINUTE
# How far another station's clock may be ahead. Later entries are ignored until their time has come.
MAX_CLOCK_SKEW_SECONDS = SECONDS_PER_HOUR


@dataclass(frozen=True)
class DirectionSuggestion:
    direction: Direction
    is_repeat: bool  # the person's latest entry is `direction` and only just happened, so nothing is to be recorded


def suggest_direction(
    repositories: Repositories, settings: KioskSettings, person_id: str, timestamp: float
) -> DirectionSuggestion:
    """Return OUT if the person has an open visit at any station, else IN. A screen must let the visitor override it."""
    start = timestamp - settings.max_visit_hours * SECONDS_PER_HOUR
    entries = repositories.attendance.list_latest(start, timestamp + MAX_CLOCK_SKEW_SECONDS, person_id)
    if not entries:
        return DirectionSuggestion(Direction.IN, is_repeat=False)
    latest_direction = Direction(entries[0].direction or Direction.IN)
    if timestamp - entries[0].timestamp < REPEAT_WINDOW_SECONDS:
        return DirectionSuggestion(latest_direction, is_repeat=True)
    return DirectionSuggestion(Direction.OUT if latest_direction is Direction.IN else Direction.IN, is_repeat=False)
