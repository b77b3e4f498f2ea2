"""Runs a Python program or an `eigenblock` command, and returns the resources that it used. Requires Linux."""

import json
import subprocess
import sys
from typing import NamedTuple

CLI_PROGRAM = "from eigenblock.app.cli.main import main; main()"
# A process inherits the peak memory of its parent, so this small process starts the measured one.
LAUNCHER_PROGRAM = """
import resource, subprocess, sys, time
start_time = time.monotonic()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_utime + usage.ru_stime, time.monotonic() - start_time, usage.ru_maxrss / 1024])
sys.exit(status)
"""


class Usage(NamedTuple):
    cpu_seconds: float  # of all threads and child processes
    wall_seconds: float
    peak_mebibytes: float  # of the largest process


def measure_program(program: str, *arguments: object) -> Usage:
    """Exit with the program's error output if it fails."""
    command = [sys.executable, "-S", "-c", LAUNCHER_PROGRAM, sys.executable, "-P", "-c", program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    # Exit status 1 alone is not a failure: real data sets contain files that are rejected.
    if result.returncode not in (0, 1) or "Traceback" in result.stderr or "eigenblock: " in result.stderr:
        sys.exit(f"Exit status {result.returncode} for {arguments}:\n{result.stderr}")
    return Usage(*json.loads(result.stdout))


def measure_command(*arguments: object) -> Usage:
    return measure_program(CLI_PROGRAM, *arguments)
