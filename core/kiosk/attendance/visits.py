"""Pairs arrivals with departures. An entry without its counterpart is reported, and never completed by a guess."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eigenblock.core.gallery.records import Direction
from eigenblock.core.gallery.repositories.attendance import AttendanceEntry
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.attendance.direction import REPEAT_WINDOW_SECONDS

PAGE_SIZE = 20_000


class Visit(NamedTuple):
    """At most one end is None, which means that the entry is missing."""

    arrival: AttendanceEntry | None
    departure: AttendanceEntry | None


def iterate_entries(gallery: Gallery, start: float, end: float, person_id: str | None) -> Iterator[AttendanceEntry]:
    """Yield the entries between two timestamps, oldest first. Short transactions let stations write meanwhile."""
    last_entry = None
    while True:
        with gallery.read() as repositories:
            page = repositories.attendance.list_page(start, end, PAGE_SIZE, last_entry, person_id)
        yield from page
        if len(page) < PAGE_SIZE:
            return
        last_entry = page[-1]


def pair_entries(entries: Iterable[AttendanceEntry], max_visit_seconds: float, now: float) -> Iterator[Visit]:
    """Yield the visits in `entries`, which are in chronological order, except those still in progress at `now`.

    A plain check-in, which has no direction, can start a visit but does not require a departure.
    """
    latest_by_person: dict[str, AttendanceEntry] = {}
    arrival_value, departure_value = Direction.IN.value, Direction.OUT.value
    for entry in entries:
        previous = latest_by_person.get(entry.person_id)
        is_departure = entry.direction == departure_value
        if previous:
            elapsed_seconds = entry.timestamp - previous.timestamp
            was_departure = previous.direction == departure_value
            if is_departure == was_departure and elapsed_seconds < REPEAT_WINDOW_SECONDS:
                continue
            if is_departure and not was_departure and elapsed_seconds <= max_visit_seconds:
                latest_by_person[entry.person_id] = entry
                yield Visit(previous, entry)
                continue
            if previous.direction == arrival_value:
                yield Visit(previous, None)
        latest_by_person[entry.person_id] = entry
        if is_departure:
            yield Visit(None, entry)
    for entry in latest_by_person.values():
        if entry.direction == arrival_value and now - entry.timestamp > max_visit_seconds:
            yield Visit(entry, None)
