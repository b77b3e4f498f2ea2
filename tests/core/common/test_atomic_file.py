import os
import signal
import subprocess
import sys

import pytest

from eigenblock.core.common.atomic_file import open_private_file, write_private_file


def test_file_is_replaced_only_on_success(tmp_path):
    path = tmp_path / "export"
    with write_private_file(path) as file:
        file.write(b"first")
    with pytest.raises(ValueError, match="interrupted"), write_private_file(path) as file:
        file.write(b"second")
        raise ValueError("interrupted")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"first")
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


KILLED_WRITER_PROGRAM = """
import signal, sys
from pathlib import Path
from eigenblock.core.common.atomic_file import write_private_file

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup ignores it
with write_private_file(Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    signal.raise_signal(signal.Signals[sys.argv[2]])
"""


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_killed_writer_leaves_no_file(tmp_path, signal_name):
    process = subprocess.run(
        [sys.executable, "-c", KILLED_WRITER_PROGRAM, tmp_path / "export", signal_name], check=False
    )
    assert (process.returncode, list(tmp_path.iterdir())) == (-signal.Signals[signal_name], [])


def test_file_system_without_links(tmp_path, monkeypatch):
    def reject_link(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", reject_link)
    with write_private_file(path := tmp_path / "export") as file:
        file.write(b"content")
    assert (list(tmp_path.iterdir()), path.read_bytes(), path.stat().st_mode & 0o777) == ([path], b"content", 0o600)


def test_only_stale_part_files_are_removed(tmp_path):
    for name in ("eigenblock-0123abcd.part", "download.part"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    (tmp_path / "eigenblock-4567abcd.part").touch()
    with write_private_file(tmp_path / "export"):
        pass
    assert {path.name for path in tmp_path.iterdir()} == {"download.part", "eigenblock-4567abcd.part", "export"}


def test_existing_file_becomes_private(tmp_path):
    (path := tmp_path / "image.png").touch(0o644)
    with open_private_file(path):
        assert path.stat().st_mode & 0o777 == 0o600
