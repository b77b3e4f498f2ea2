"""The list of people who are present, and its printable page."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

lazy import jinja2

from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.common.text import get_natural_sort_key
from eigenblock.core.errors import EigenblockError
from eigenblock.core.gallery.records import Direction, Person, get_local_time
from eigenblock.core.kiosk.attendance.direction import MAX_CLOCK_SKEW_SECONDS
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY, SECONDS_PER_HOUR
from eigenblock.core.kiosk.namesakes import mark_namesakes
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import read_settings

TEMPLATE_PATH = Path(__file__).with_name("roll_call.html")
OVERDUE_LOOKBACK_SECONDS = 7 * SECONDS_PER_DAY


@dataclass(frozen=True)
class Attendee:
    person: Person
    display_name: str
    check_in_id: str
    arrival_time: datetime
    station: str


@dataclass(frozen=True)
class RollCall:
    """Both lists are sorted by name."""

    time: datetime
    in_and_out: bool  # if false, departures are not recorded, so `present` includes people who have left
    max_visit_hours: int
    present: list[Attendee]  # arrived within `max_visit_hours`, and did not check out
    overdue: list[Attendee]  # arrived before that, within OVERDUE_LOOKBACK_SECONDS, and did not check out
    is_offline: bool = False  # read from a replica, which lacks the entries of other stations since the outage


def load_roll_call(services: KioskServices) -> RollCall:
    time = services.clock.now()
    now = time.timestamp()
    with services.gallery.read() as repositories:
        settings = read_settings(repositories)
        start, end = now - OVERDUE_LOOKBACK_SECONDS, now + MAX_CLOCK_SKEW_SECONDS
        entries = repositories.attendance.list_latest(start, end)
        people = {person.id: person for person in repositories.people.list_all()}
    names = mark_namesakes({person.id: person.name for person in people.values()})
    roll_call = RollCall(time, settings.in_and_out, settings.max_visit_hours, [], [])
    arrivals = [entry for entry in entries if entry.direction != Direction.OUT]
    for entry in sorted(arrivals, key=lambda entry: get_natural_sort_key(names[entry.person_id])):
        arrival_time = get_local_time(entry.timestamp, entry.utc_offset)
        attendee = Attendee(people[entry.person_id], names[entry.person_id], entry.id, arrival_time, entry.station)
        if now - entry.timestamp <= settings.max_visit_hours * SECONDS_PER_HOUR:
            roll_call.present.append(attendee)
        elif entry.direction == Direction.IN:
            roll_call.overdue.append(attendee)
    return roll_call


def render_roll_call(roll_call: RollCall) -> str:
    """Return a self-contained HTML page."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(TEMPLATE_PATH.read_text("utf-8")).render(roll_call=roll_call)


def save_roll_call(path: Path, roll_call: RollCall) -> None:
    """Write the page to `path`, readable only by its owner."""
    if path.suffix.lower() not in (".html", ".htm"):  # a mistyped path could overwrite the gallery
        raise EigenblockError(f"{path} was not written: the file's name must end in .html.")
    try:
        with write_private_file(path) as file:
            file.write(render_roll_call(roll_call).encode())
    except OSError as error:
        raise EigenblockError(f"Cannot write {path}: {error.strerror}.") from error
