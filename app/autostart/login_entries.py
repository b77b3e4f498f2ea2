"""Each operating system's way to run a command when the current user logs in. None needs administrator rights."""

import plistlib
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol
lazy import winreg

import platformdirs

from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.errors import EigenblockError

ENTRY_NAME = "eigenblock-kiosk"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
MAX_RUN_COMMAND_LENGTH = 260


class LoginEntry(Protocol):
    label: str

    def install(self, command: Sequence[str]) -> None:
        """Create or replace the entry."""

    def remove(self) -> None:
        """Raise `FileNotFoundError` if there is no entry."""


class _FileEntry:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.label = str(path)

    def remove(self) -> None:
        self.path.unlink()

    def _write_content(self, content: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with write_private_file(self.path) as file:
            file.write(content)


class XdgAutostartEntry(_FileEntry):
    """Unlike a systemd user unit, it also starts on desktops that never activate `graphical-session.target`."""

    def __init__(self) -> None:
        super().__init__(platformdirs.user_config_path() / "autostart" / f"{ENTRY_NAME}.desktop")

    def install(self, command: Sequence[str]) -> None:
        command_line = " ".join(map(_quote_desktop_argument, command))
        self._write_content(f"[Desktop Entry]\nType=Application\nName=Eigenblock kiosk\nExec={command_line}\n".encode())


class LaunchAgentEntry(_FileEntry):
    def __init__(self) -> None:
        super().__init__(Path.home() / "Library" / "LaunchAgents" / f"{ENTRY_NAME}.plist")

    def install(self, command: Sequence[str]) -> None:
        properties = {
            "Label": ENTRY_NAME,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",  # launchd throttles the CPU use of other agents
        }
        self._write_content(plistlib.dumps(properties))


class RunKeyEntry:
    label = rf"HKEY_CURRENT_USER\{RUN_KEY}\{ENTRY_NAME}"

    def __init__(self) -> None:
        self._registry: Any = winreg

    def install(self, command: Sequence[str]) -> None:
        command_line, registry = subprocess.list2cmdline(command), self._registry
        if len(command_line) > MAX_RUN_COMMAND_LENGTH:
            raise EigenblockError(
                f"Windows ignores a login command of over {MAX_RUN_COMMAND_LENGTH} characters. "
                "Install Eigenblock in a directory with a shorter path."
            )
        with registry.CreateKey(registry.HKEY_CURRENT_USER, RUN_KEY) as key:
            registry.SetValueEx(key, ENTRY_NAME, 0, registry.REG_SZ, command_line)

    def remove(self) -> None:
        with self._registry.CreateKey(self._registry.HKEY_CURRENT_USER, RUN_KEY) as key:
            self._registry.DeleteValue(key, ENTRY_NAME)


def create_login_entry() -> LoginEntry:
    entry_classes: dict[str, type[LoginEntry]] = {"win32": RunKeyEntry, "darwin": LaunchAgentEntry}
    return entry_classes.get(sys.platform, XdgAutostartEntry)()


def build_module_command(module: str, *arguments: str) -> list[str]:
    """Return a command that runs `module` in this environment, with no console window on Windows."""
    interpreter = Path(sys.executable).with_name("pythonw.exe") if sys.platform == "win32" else sys.executable
    return [str(interpreter), "-P", "-m", module, *arguments]  # -P: import nothing from the working directory


def _quote_desktop_argument(argument: str) -> str:
    """Apply the quoting rule of the Desktop Entry Specification, and then its escapes for string values."""
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument) + '"'
    return quoted.replace("\\", "\\\\").replace("\n", r"\n").replace("%", "%%")
