import pytest
from support.gallery import gallery, gallery_location, postgres_url, tcp_proxy  # noqa: F401
from support.kiosk import (  # noqa: F401
    VisitorSimulator,
    events,
    fast_passcode_hashing,
    long_database_timeouts,
    register_test_member,
    services,
    sqlite_services,
    visitor,
)


@pytest.fixture
def simulator(sqlite_services, events):  # noqa: F811
    """A simulator at a station where Ada (identity 1) and Grace (identity 2) registered one day earlier."""
    register_test_member(sqlite_services, "Ada", identity=1)
    register_test_member(sqlite_services, "Grace", identity=2)
    sqlite_services.clock.advance(days=1)
    events.clear()
    return VisitorSimulator(sqlite_services)
