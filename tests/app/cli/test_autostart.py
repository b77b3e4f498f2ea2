import plistlib
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from support.cli import run_cli
from support.waiting import TIMEOUT_SECONDS, wait_until

from eigenblock.app.autostart import login_entries, supervisor
from eigenblock.app.autostart.configuration import AutostartConfiguration, get_configuration_path, get_log_path
from eigenblock.app.autostart.login_entries import LaunchAgentEntry, RunKeyEntry, XdgAutostartEntry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would change the user's real login items")

# Appends a character to the file `starts`, and binds the number of starts to `count`.
COUNT_START = "import os, time; f = open('starts', 'a'); f.write(os.environ['MARK']); f.flush(); count = f.tell()\n"


def save_script(directory, script):
    path = directory / "autostart.json"
    AutostartConfiguration([sys.executable, "-c", COUNT_START + script], str(directory), {"MARK": "x"}).save(path)
    return path


def test_install_and_remove(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EIGENBLOCK_WEBHOOK_SECRET", "hidden" * 4)
    monkeypatch.setenv("UNRELATED", "1")
    arguments = ["--station", 'Tür "1" $HOME', "--webhook", "http://127.0.0.1/hidden"]
    result = run_cli("autostart", "install", *arguments)
    entry_path, path = XdgAutostartEntry().path, get_configuration_path()
    assert result.status == 0
    assert "hidden" not in result.stdout + entry_path.read_text()
    assert shlex.split(entry_path.read_text().partition("Exec=")[2])[-2:] == [supervisor.__name__, str(path)]
    configuration = AutostartConfiguration.load(path)
    assert (configuration.command[-5:], configuration.working_directory) == (["kiosk", *arguments], str(tmp_path))
    assert configuration.environment["EIGENBLOCK_WEBHOOK_SECRET"] == "hidden" * 4
    assert "UNRELATED" not in configuration.environment
    assert path.stat().st_mode & 0o777 == 0o600
    assert b"--station" in subprocess.check_output([*configuration.command, "--help"])
    assert [run_cli("autostart", "remove").status for _ in range(2)] == [0, 0]
    assert not entry_path.exists()
    assert not path.exists()


@pytest.mark.parametrize("arguments", ["--unknown", "--rotate 7", "--reset-pin", "--mqtt host", "--gallery ftp://a"])
def test_invalid_options_install_nothing(arguments):
    assert run_cli("autostart", "install", *arguments.split()).status in (1, 2)
    assert not XdgAutostartEntry().path.exists()
    assert not get_configuration_path().exists()


@pytest.mark.parametrize(
    ("script", "expected_starts"),
    [
        ("count == 1 and os.kill(os.getpid(), 9); os._exit(int(count < 3))", "xxx"),
        ("os.remove('autostart.json'); os._exit(1)", "x"),
    ],
    ids=["until success", "until removal"],
)
def test_supervisor_restarts_after_failure(tmp_path, monkeypatch, script, expected_starts):
    monkeypatch.setattr(supervisor, "MIN_RESTART_DELAY_SECONDS", 0.01)
    supervisor.Supervisor(path := save_script(tmp_path, script)).run_until_success()
    assert (tmp_path / "starts").read_text() == expected_starts
    assert "exited with status 1" in get_log_path(path).read_text()


def test_new_supervisor_replaces_previous_one_and_forwards_termination(tmp_path):
    path = save_script(tmp_path, "open(f'pid{count}', 'w').write(str(os.getpid())); time.sleep(60)")
    command = login_entries.build_module_command(supervisor.__name__, str(path))

    def read_process_directory(name):
        return Path("/proc", wait_until(lambda: (tmp_path / name).exists() and (tmp_path / name).read_text()))

    with subprocess.Popen(command) as first:
        first_child = read_process_directory("pid1")
        with subprocess.Popen(command) as second:
            second_child = read_process_directory("pid2")
            first.wait(TIMEOUT_SECONDS)
            assert (first_child.exists(), second_child.exists()) == (False, True)
            second.terminate()
    assert not second_child.exists()


def test_desktop_entry_quoting():
    (entry := XdgAutostartEntry()).install(["/a b/python", '100% "$x" \\'])
    assert r'Exec="/a b/python" "100%% \\"\\$x\\" \\\\"' in entry.path.read_text().splitlines()


def test_launch_agent(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    LaunchAgentEntry().install(["/a b/python", "<&>"])
    properties = plistlib.loads((tmp_path / "Library/LaunchAgents/eigenblock-kiosk.plist").read_bytes())
    assert (properties["ProgramArguments"], properties["RunAtLoad"]) == (["/a b/python", "<&>"], True)


def test_run_key(monkeypatch):
    monkeypatch.setitem(vars(login_entries), "winreg", registry := MagicMock())
    RunKeyEntry().install([r"C:\Program Files\pythonw.exe", "-m", "module"])
    RunKeyEntry().remove()
    _, name, _, _, command_line = registry.SetValueEx.call_args.args
    assert command_line == r'"C:\Program Files\pythonw.exe" -m module'
    assert registry.DeleteValue.call_args.args[1] == name
