"""Hours per person and week. A week starts on Monday at 00:00 in the stations' local time, as in ISO 8601."""

import calendar
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from eigenblock.core.gallery.records import Person, is_uuid
from eigenblock.core.gallery.repositories.attendance import AttendanceEntry
from eigenblock.core.gallery.schema import MAX_UTC_OFFSET_SECONDS
from eigenblock.core.kiosk.attendance.visits import iterate_entries, pair_entries
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY, SECONDS_PER_HOUR
from eigenblock.core.kiosk.csv_table import escape_cell
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import load_settings

SECONDS_PER_WEEK = 7 * SECONDS_PER_DAY
FIRST_MONDAY = date(1970, 1, 5)  # the start of week 0
FIRST_MONDAY_TIMESTAMP = 4 * SECONDS_PER_DAY
HOURS_HEADINGS = (
    "Name",
    "Member ID",
    "Group",
    "Week",
    "Week start",
    "Hours",
    "Visits",
    "Missing check-outs",
    "Missing check-ins",
    "Person id",
)


@dataclass(slots=True)
class WeekTotal:
    seconds: float = 0.0  # elapsed time of the complete visits
    visit_count: int = 0  # the complete visits that start in the week
    missing_check_outs: tuple[AttendanceEntry, ...] = ()  # the unpaired arrivals
    missing_check_ins: tuple[AttendanceEntry, ...] = ()  # the unpaired departures


@dataclass(frozen=True, slots=True)
class HoursRow:
    person: Person
    week_start: date
    total: WeekTotal


def compute_weekly_hours(
    services: KioskServices, first_day: date | None = None, last_day: date | None = None, person_id: str | None = None
) -> list[HoursRow]:
    """Return the totals of the whole weeks that contain `first_day` to `last_day`, sorted by week and name."""
    max_visit_seconds = load_settings(services).max_visit_hours * SECONDS_PER_HOUR
    first_week, last_week = ((day - FIRST_MONDAY).days // 7 for day in (first_day or date.min, last_day or date.max))
    margin_seconds = max_visit_seconds + MAX_UTC_OFFSET_SECONDS  # includes the other end of every visit in the range
    start, end = _get_week_start(first_week) - margin_seconds, _get_week_start(last_week + 1) + margin_seconds
    entries = iterate_entries(services.gallery, start, end, person_id)

    totals: defaultdict[tuple[int, str], WeekTotal] = defaultdict(WeekTotal)
    for arrival, departure in pair_entries(entries, max_visit_seconds, services.clock.now().timestamp()):
        if arrival and departure:
            _add_visit(totals, arrival, departure)
        elif arrival:
            totals[_get_week(arrival), arrival.person_id].missing_check_outs += (arrival,)
        elif departure:
            totals[_get_week(departure), departure.person_id].missing_check_ins += (departure,)

    people = {person.id: person for person in services.gallery.people()}
    rank_by_id = {each_id: rank for rank, each_id in enumerate(people)}  # `people` is sorted by name
    keys = [(week, each_id) for week, each_id in totals if first_week <= week <= last_week and each_id in people]
    keys.sort(key=lambda key: (key[0], rank_by_id[key[1]]))
    return [HoursRow(people[key[1]], FIRST_MONDAY + timedelta(weeks=key[0]), totals[key]) for key in keys]


def get_month_range(monday: date) -> tuple[date, date]:
    """Return the first and last Thursday of the month to which the week of `monday` belongs.

    As in ISO 8601, a week belongs to the month of its Thursday, so the reports of two months share no week.
    """
    thursday = monday + timedelta(days=3)
    remaining_day_count = calendar.monthrange(thursday.year, thursday.month)[1] - thursday.day
    return thursday - timedelta(weeks=(thursday.day - 1) // 7), thursday + timedelta(weeks=remaining_day_count // 7)


def format_hours_cells(rows: list[HoursRow], decimal_comma: bool = False) -> Iterator[tuple[object, ...]]:
    """Yield the CSV cells under `HOURS_HEADINGS`."""
    for row in rows:
        person, total, (year, week_number, _) = row.person, row.total, row.week_start.isocalendar()
        hours = f"{total.seconds / SECONDS_PER_HOUR:.2f}"
        yield (
            *map(escape_cell, (person.name, person.member_id, person.group)),
            f"{year}-W{week_number:02}",
            row.week_start,
            hours.replace(".", ",") if decimal_comma else hours,
            total.visit_count,
            len(total.missing_check_outs),
            len(total.missing_check_ins),
            person.id if is_uuid(person.id) else escape_cell(person.id),
        )


def _add_visit(
    totals: defaultdict[tuple[int, str], WeekTotal], arrival: AttendanceEntry, departure: AttendanceEntry
) -> None:
    """Split the visit at the end of its week. `max_visit_hours` is too short for it to span a second boundary."""
    week, person_id = _get_week(arrival), arrival.person_id
    # Clocks change on Saturday night or earlier, so the departure has the UTC offset of the end of Sunday.
    split_timestamp = max(arrival.timestamp, _get_week_start(week + 1) - departure.utc_offset)
    total = totals[week, person_id]
    total.visit_count += 1
    total.seconds += min(departure.timestamp, split_timestamp) - arrival.timestamp
    if departure.timestamp > split_timestamp:
        totals[week + 1, person_id].seconds += departure.timestamp - split_timestamp


def _get_week(entry: AttendanceEntry) -> int:
    return int((entry.timestamp + entry.utc_offset - FIRST_MONDAY_TIMESTAMP) // SECONDS_PER_WEEK)


def _get_week_start(week: int) -> float:
    """Return the timestamp at which `week` starts in UTC."""
    return float(FIRST_MONDAY_TIMESTAMP + week * SECONDS_PER_WEEK)
