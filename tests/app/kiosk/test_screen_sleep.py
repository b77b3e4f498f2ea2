"""`eigenblock kiosk` inhibits screen sleep while its window is open."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.cli import CLI_COMMAND, run_cli
from support.sources import create_scene, write_video
from support.waiting import TIMEOUT_SECONDS

INHIBIT_COOKIE = 42
BUS_CONFIGURATION = """<busconfig>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"""


@contextmanager
def run_process(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def kiosk_arguments(tmp_path):
    return "kiosk", "--source", write_video(tmp_path / "door.avi", [create_scene()] * 2)


@pytest.fixture
def answer_screen_saver_call(tmp_path, monkeypatch):
    """Serve org.freedesktop.ScreenSaver on a private session bus. The function answers and returns the next call."""
    jeepney = pytest.importorskip("jeepney")
    blocking_io = pytest.importorskip("jeepney.io.blocking")
    (tmp_path / "bus.conf").write_text(BUS_CONFIGURATION)
    command = ["dbus-daemon", f"--config-file={tmp_path / 'bus.conf'}", "--print-address"]
    with run_process(command, stdout=subprocess.PIPE) as daemon:
        address = daemon.stdout.readline().strip()
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        monkeypatch.delenv("WAKEPY_FAKE_SUCCESS")
        with blocking_io.open_dbus_connection(address) as connection:
            connection.send_and_get_reply(jeepney.message_bus.RequestName("org.freedesktop.ScreenSaver"))

            def answer_call():
                while True:
                    message = connection.receive(timeout=TIMEOUT_SECONDS)
                    if message.header.message_type is jeepney.MessageType.method_call:
                        break
                member = message.header.fields[jeepney.HeaderFields.member]
                reply = ("u", (INHIBIT_COOKIE,)) if member == "Inhibit" else ()
                connection.send(jeepney.new_method_return(message, *reply))
                return member, message.body

            yield answer_call
        daemon.terminate()  # removes its socket


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("dbus-daemon"), reason="needs dbus-daemon")
def test_screen_saver_is_inhibited_while_window_is_open(answer_screen_saver_call, kiosk_arguments):
    # The event loop is replaced by a read from standard input, so that the test decides when the window closes.
    program = f"""
from eigenblock.app.cli.commands import kiosk
kiosk.run_event_loop = lambda window: (print("open", flush=True), input(), window.shut_down())
{CLI_COMMAND[-1]}
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with run_process([sys.executable, "-c", program, *kiosk_arguments], **pipes) as process:
        assert answer_screen_saver_call()[0] == "Inhibit"
        assert process.stdout.readline() == "open\n"
        print(file=process.stdin, flush=True)
        assert answer_screen_saver_call() == ("UnInhibit", (INHIBIT_COOKIE,))
        assert "cannot inhibit" not in process.communicate(timeout=TIMEOUT_SECONDS)[1]


def test_kiosk_warns_and_runs_without_inhibitor(monkeypatch, qapp, kiosk_arguments):
    windows = []
    monkeypatch.delenv("WAKEPY_FAKE_SUCCESS")
    monkeypatch.setenv("WAKEPY_FORCE_FAILURE", "1")
    monkeypatch.setattr("eigenblock.app.cli.commands.kiosk.run_event_loop", windows.append)
    result = run_cli(*kiosk_arguments)
    [window] = windows
    window.shut_down()
    assert (result.status, result.stderr.count("\n")) == (0, 1)
    assert "cannot inhibit screen sleep" in result.stderr
