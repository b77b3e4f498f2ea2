import pytest
from support.kiosk import events, fast_passcode_hashing, long_database_timeouts, sqlite_services  # noqa: F401
from support.window import TIMEOUT_MS

from eigenblock.app.kiosk.operator import prompt_bar


@pytest.fixture(autouse=True)
def persistent_console_messages(monkeypatch):
    """Keep a message from expiring before a slow test reads it."""
    monkeypatch.setattr(prompt_bar, "MESSAGE_DISPLAY_MS", TIMEOUT_MS)


@pytest.fixture(autouse=True)
def fake_sleep_inhibitor(monkeypatch):
    """Keep `eigenblock kiosk` from contacting the desktop session of the machine that runs the tests."""
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
