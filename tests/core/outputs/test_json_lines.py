import io
import json
import threading
from datetime import UTC, datetime

from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.events import Event, EventKind
from eigenblock.core.outputs.json_lines import JsonLinesWriter

EVENTS = [Event(EventKind.FORGOTTEN, datetime(2027, 3, 1, tzinfo=UTC), str(index)) for index in range(5)]


def test_stalled_stream_does_not_block_and_is_drained_in_order():
    resumed, errors = threading.Event(), []

    class StalledStream(io.StringIO):
        def write(self, text):
            resumed.wait(TIMEOUT_SECONDS)
            return super().write(text)

    stream = StalledStream()
    with JsonLinesWriter(stream, "door", errors.append) as writer:
        for event in EVENTS:
            writer.write_event(event)
        assert stream.getvalue() == ""
        resumed.set()
    assert [json.loads(line)["person_id"] for line in stream.getvalue().splitlines()] == list("01234")
    assert not errors


def test_write_error_is_reported_once():
    class ClosedPipe(io.StringIO):
        def flush(self):
            raise BrokenPipeError

    stream, errors = ClosedPipe(), []
    with JsonLinesWriter(stream, "door", errors.append) as writer:
        for event in EVENTS:
            writer.write_event(event)
    assert [type(error) for error in errors] == [BrokenPipeError]
    assert stream.getvalue().count("\n") == 1
