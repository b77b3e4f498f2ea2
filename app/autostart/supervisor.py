"""Runs the configured command until it exits with status 0. The login entry starts this module.

One supervisor serves all systems, since neither an XDG autostart entry nor a Windows Run key restarts a process.
"""

import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TextIO

from eigenblock.app.autostart.configuration import AutostartConfiguration, get_log_path

MIN_RESTART_DELAY_SECONDS, MAX_RESTART_DELAY_SECONDS = 1.0, 60.0
POLL_INTERVAL_SECONDS = 1.0
TERMINATION_TIMEOUT_SECONDS = 30
MAX_LOG_BYTES = 2**20


class Supervisor:
    """The most recently started supervisor is the only active one: one may survive its login session."""

    def __init__(self, configuration_path: Path) -> None:
        self._configuration_path = configuration_path
        self._token_path = configuration_path.with_suffix(".token")
        self._token = uuid.uuid4().hex

    def run_until_success(self) -> None:
        """Return when the command succeeds, or fails after the configuration is removed, or on being superseded."""
        with suppress(OSError):  # a full disk must not prevent the start
            self._token_path.unlink(missing_ok=True)
            self._token_path.write_text(self._token)
        delay_seconds = MIN_RESTART_DELAY_SECONDS
        while self._configuration_path.exists() and not self._is_superseded():
            start_time = time.monotonic()
            if self._run_command() == 0:
                return
            if time.monotonic() - start_time > MAX_RESTART_DELAY_SECONDS:
                delay_seconds = MIN_RESTART_DELAY_SECONDS
            time.sleep(delay_seconds)
            delay_seconds = min(2 * delay_seconds, MAX_RESTART_DELAY_SECONDS)

    def _run_command(self) -> int | None:
        """Return the exit status, or None if the command could not start."""
        with suppress(OSError), self._open_log() as log:
            try:
                configuration = AutostartConfiguration.load(self._configuration_path)
                process = subprocess.Popen(
                    configuration.command,
                    cwd=configuration.working_directory,
                    env=os.environ | configuration.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            except (OSError, ValueError, TypeError) as error:
                _write_log_line(log, f"cannot start: {error}")
                return None
            self._wait_for_exit(process)
            _write_log_line(log, f"exited with status {process.returncode}")
            return process.returncode
        return None

    def _wait_for_exit(self, process: subprocess.Popen[bytes]) -> None:
        try:
            while process.poll() is None and not self._is_superseded():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_INTERVAL_SECONDS)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(TERMINATION_TIMEOUT_SECONDS)
            process.kill()
            process.wait()

    def _is_superseded(self) -> bool:
        with suppress(FileNotFoundError):
            return self._token_path.read_text() not in ("", self._token)
        return False

    def _open_log(self) -> TextIO:
        path = get_log_path(self._configuration_path)
        with suppress(OSError):  # it is missing, or Windows has it open in a superseded process
            if path.stat().st_size > MAX_LOG_BYTES:
                path.replace(path.with_suffix(".log.1"))
        path.touch(0o600)
        return path.open("a", encoding="utf-8", errors="backslashreplace")


def _write_log_line(log: TextIO, message: str) -> None:
    with suppress(OSError):
        os.write(log.fileno(), f"{datetime.now():%Y-%m-%d %H:%M:%S} {message}\n".encode(errors="backslashreplace"))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds through the termination of the child
    Supervisor(Path(sys.argv[1])).run_until_success()
