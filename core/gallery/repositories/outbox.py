"""Queries on the outbox: the events that a station's webhook or MQTT broker has not yet acknowledged."""

import json
import logging
from collections.abc import Collection, Sequence
from itertools import batched

from sqlalchemy import ColumnElement, and_, select

from eigenblock.core.events import MAX_QUEUED_EVENTS, Event, EventKind, EventRecord, EventRoute, get_default_station
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import event_outputs, outbox_events, people

logger = logging.getLogger(__name__)

MAX_IDS_PER_QUERY = 10_000


class OutboxRepository(Repository):
    """Each pair of a station and an output name has one queue."""

    def register_route(self, route: EventRoute) -> None:
        """Replace the outputs of `route.station`. A removed output's queue stops growing, and retains its events."""
        is_of_station = event_outputs.c.station == route.station
        if set(self._connection.scalars(select(event_outputs.c.output).where(is_of_station))) != route.output_names:
            self._delete_rows(event_outputs, is_of_station)
            self._insert_rows(event_outputs, [{"station": route.station, "output": x} for x in route.output_names])

    def add_events(self, events: Sequence[Event], route: EventRoute | None) -> None:
        """Append `events` to the queues of `route.station`, or to all queues if they were not made at a station.

        An erasure goes to all queues, because any receiver may store data of that person.
        """
        if route:
            self.register_route(route)
        queues = self._connection.execute(select(event_outputs.c.station, event_outputs.c.output)).all()
        if not queues:
            return
        origin = route.station if route else get_default_station()
        existing_ids = self._find_people({event.person_id for event in events})
        for station, output_name in queues:
            rows = [
                {
                    "station": station,
                    "output": output_name,
                    "event_id": event.id,
                    # The foreign key erases the event with its person. A `forgotten` event must outlive them.
                    "person_id": None if event.kind is EventKind.FORGOTTEN else event.person_id,
                    "record": json.dumps({"id": event.id, **event.to_record(origin)}),
                }
                for event in events
                if event.kind is EventKind.FORGOTTEN
                or (event.person_id in existing_ids and (not route or route.station == station))
            ]
            if rows:
                self._insert_rows(outbox_events, rows)
                self._discard_excess(station, output_name)

    def get_first(self, station: str, output_name: str, excluded_ids: Collection[str] = ()) -> EventRecord | None:
        """Return the oldest event of a queue whose id is not in `excluded_ids`."""
        query = select(outbox_events.c.record).where(
            _match_queue(station, output_name), outbox_events.c.event_id.not_in(excluded_ids)
        )
        record = self._connection.scalar(query.order_by(outbox_events.c.sequence).limit(1))
        return None if record is None else json.loads(record)

    def remove(self, station: str, output_name: str, event_ids: Collection[str]) -> None:
        self._delete_rows(outbox_events, _match_queue(station, output_name), outbox_events.c.event_id.in_(event_ids))

    def _find_people(self, person_ids: Collection[str]) -> set[str]:
        return {
            person_id
            for batch in batched(person_ids, MAX_IDS_PER_QUERY, strict=False)
            for person_id in self._connection.scalars(select(people.c.id).where(people.c.id.in_(batch)))
        }

    def _discard_excess(self, station: str, output_name: str) -> None:
        is_in_queue, sequence = _match_queue(station, output_name), outbox_events.c.sequence
        query = select(sequence).where(is_in_queue).order_by(sequence.desc()).offset(MAX_QUEUED_EVENTS).limit(1)
        if (last_excess := self._connection.scalar(query)) is not None:
            count = self._delete_rows(outbox_events, is_in_queue, sequence <= last_excess)
            logger.warning("The %s queue of %r is full: discarded the oldest %d events.", output_name, station, count)


def _match_queue(station: str, output_name: str) -> ColumnElement[bool]:
    return and_(outbox_events.c.station == station, outbox_events.c.output == output_name)
