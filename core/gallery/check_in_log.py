"""Streams the check-in log with bounded memory, in read transactions that are too short to block a station."""

from collections.abc import Iterator
from datetime import date

from eigenblock.core.gallery.records import CheckIn
from eigenblock.core.gallery.store import Gallery

PAGE_ROWS = 2000


def iterate_check_ins(
    gallery: Gallery, first_day: date | None = None, last_day: date | None = None, person_id: str | None = None
) -> Iterator[CheckIn]:
    """Yield the check-ins, oldest first. Both days are inclusive, in the local time of the recording station."""
    last_timestamp = None
    while True:
        with gallery.read() as repositories:
            page = repositories.check_ins.list_entries(
                first_day, last_day, person_id, after=last_timestamp, page_size=PAGE_ROWS
            )
        yield from page
        if len(page) < PAGE_ROWS:
            return
        last_timestamp = page[-1].timestamp
