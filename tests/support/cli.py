"""Runs the `eigenblock` command, in this process or in a child process."""

import json
import sys
from dataclasses import dataclass

from typer.testing import CliRunner

from eigenblock.app.cli.main import run_command

CLI_COMMAND = [sys.executable, "-c", "from eigenblock.app.cli.main import main; main()"]


@dataclass(frozen=True)
class CommandResult:
    status: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return decode_output(self.stdout_bytes)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def decode_output(output):
    return output.decode().replace("\r\n", "\n")


def run_cli(*arguments, stdin=None):
    """Run the command in this process, and return its exit status and captured output."""
    with CliRunner().isolation(input=stdin) as (stdout, stderr, *_):
        status = run_command([str(argument) for argument in arguments])
        sys.stdout.flush()
        sys.stderr.flush()
        return CommandResult(status, stdout.getvalue(), decode_output(stderr.getvalue()))
