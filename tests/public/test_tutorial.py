"""Performs docs/tutorial.md: its shell blocks verbatim, and its kiosk steps by the button labels that it gives."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import run_cli
from support.kiosk import PIN
from support.kiosk_window import SceneSource
from support.operator_console import OperatorSimulator, read_csv

from eigenblock.app.cli.commands import kiosk
from eigenblock.core.kiosk.screens import Step
from eigenblock.resources import RESOURCE_DIRECTORY

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def list_code_blocks(language, step_number):
    section = TUTORIAL.split(f"\n## {step_number}. ")[1].split("\n## ")[0]
    return re.findall(f"```{language}\n(.*?)```", section, re.DOTALL)


def run_step_commands(step_number, monkeypatch):
    """Run the step's shell commands, and return the output of the `eigenblock` ones."""
    output = ""
    for line in "".join(list_code_blocks("sh", step_number)).splitlines():
        match shlex.split(line):
            case ["eigenblock", *arguments]:
                result = run_cli(*arguments)
                assert result.status == 0, (line, result.stderr)
                output += result.stdout
            case ["cd", directory]:
                os.chdir(directory)
            case ["export", assignment]:
                monkeypatch.setenv(*assignment.split("="))
            case ["python", *arguments]:
                subprocess.run([sys.executable, *arguments], check=True)
            case arguments:
                subprocess.run(arguments, check=True)
    return output


def set_up_station(user):
    user.wait_for_step(Step.FIRST_PIN)
    user.answer_by_keyboard(PIN)
    user.answer_by_keyboard(PIN)
    user.wait_until(lambda: user.window.current_screen.cue)
    user.unlock_console()
    user.open_page("Settings", "Notice")
    user.wait_for_jobs()
    user.tap_buttons("Publish")
    user.wait_for_message("is shown from now on")
    user.tap_buttons("Visitors", "On", "Camera", "Off", "Lock")
    assert user.wait_for_step(Step.GREETING).title == "Hello, Grace Hopper"
    assert user.find_buttons("Finish registering")
    user.answer_by_touch("Done")
    user.unlock_console()
    user.open_page("Settings", "Camera", "Head turn", "Station", "Quit")
    assert not user.window.isVisible()


def register_visitor(user):
    user.wait_for_step(Step.WELCOME)
    user.answer_by_touch("Register")
    user.answer_by_touch("I agree")
    for text in "Subject 5", "2580", "2580":
        user.answer_by_keyboard(text)
    user.wait_for_step(Step.REVIEW)
    assert user.answer_by_touch("Save").title == "Welcome, Subject 5"


@pytest.mark.skipif(sys.platform == "win32", reason="needs mkdir and cp")
def test_tutorial_from_enrollment_to_report(tmp_path, monkeypatch, qtbot):
    kiosk_sessions = iter([set_up_station, register_visitor])

    def run_next_session(window):
        window.show()
        try:
            next(kiosk_sessions)(OperatorSimulator(qtbot, window))
        finally:
            window.shut_down()
            window.close()

    camera = SceneSource()
    camera.subject, camera.is_turning = "s05", True
    monkeypatch.setattr(kiosk, "list_cameras", list)
    monkeypatch.setattr(kiosk, "CameraSource", lambda *_, **__: camera)
    monkeypatch.setattr(kiosk, "run_event_loop", run_next_session)
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    monkeypatch.chdir(tmp_path)
    Path("resources").symlink_to(RESOURCE_DIRECTORY)

    assert re.search(r"08.png +Subject 10 .*\n.*astronaut.jpg +Unknown +no match", run_step_commands(2, monkeypatch))
    assert len(list(Path("out").iterdir())) == 2
    Path("members.csv").write_text(*list_code_blocks("csv", 3), "utf-8")
    assert "Grace Hopper" in run_step_commands(3, monkeypatch)
    run_step_commands(4, monkeypatch)
    run_step_commands(6, monkeypatch)
    assert run_step_commands(7, monkeypatch).count("present") == 2
    entries = [(row["Name"], row["Way"], row["Live"], row["Direction"]) for row in read_csv(Path("log.csv"))]
    assert entries == [("Grace Hopper", "face", "no", "in"), ("Subject 5", "enrollment", "yes", "in")]
    assert Path("hours.csv").exists()
