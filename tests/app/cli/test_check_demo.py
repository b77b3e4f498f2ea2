"""The demo smoke test of `.ci/install` passes on working code, and fails on broken code."""

import subprocess
import sys
from pathlib import Path

import check_demo
import pytest
from support.waiting import TIMEOUT_SECONDS

RAISE_ON_VIDEO_FRAMES = """
from eigenblock.core.pipeline import Pipeline
process = Pipeline.process
def process_stills_only(self, frame, *args, **kwargs):
    return process(self, frame, *args, **kwargs) if frame.is_still else 1 / 0
Pipeline.process = process_stills_only
"""
RAISE_ON_PAINT = """
from eigenblock.app.widgets.frame_view import FrameView
FrameView.paintEvent = lambda self, event: 1 / 0 if self.result else None
"""
DELIVER_NO_FRAME = """
import time
from eigenblock.core.demo.source import DemoSource
DemoSource.read = lambda self: time.sleep(0.1)
"""


def run_check(patch, timeout_seconds):
    command = [sys.executable, "-c", f"{patch}\nimport check_demo; check_demo.main()", f"--timeout={timeout_seconds}"]
    return subprocess.run(command, cwd=Path(check_demo.__file__).parent, capture_output=True, text=True)


def test_working_demo_passes():
    process = run_check("", TIMEOUT_SECONDS)
    assert (process.returncode, process.stdout) == (0, "The demo identified faces in 30 frames.\n"), process.stderr


@pytest.mark.parametrize(
    ("patch", "timeout_seconds", "expected_message"),
    [
        pytest.param(RAISE_ON_VIDEO_FRAMES, TIMEOUT_SECONDS, "ZeroDivisionError", id="pipeline raises"),
        pytest.param(RAISE_ON_PAINT, TIMEOUT_SECONDS, "ZeroDivisionError", id="painting raises"),
        pytest.param(DELIVER_NO_FRAME, 3, "timed out after 0 of 30 frames", id="no frame"),
    ],
)
def test_broken_demo_fails(patch, timeout_seconds, expected_message):
    process = run_check(patch, timeout_seconds)
    assert (process.returncode, process.stdout) == (1, "")
    assert expected_message in process.stderr.partition("check_demo: ")[2]
