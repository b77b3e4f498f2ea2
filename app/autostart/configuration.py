"""The file that tells the supervisor what to run. Only its owner can read it, because it contains secrets."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import platformdirs

from eigenblock.core.common.atomic_file import write_private_file


def get_configuration_path() -> Path:
    return platformdirs.user_config_path("eigenblock", appauthor=False) / "autostart.json"


def get_log_path(configuration_path: Path) -> Path:
    return configuration_path.with_suffix(".log")


@dataclass(frozen=True)
class AutostartConfiguration:
    command: list[str]
    working_directory: str
    environment: dict[str, str]  # added to the login session's

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with write_private_file(path) as file:
            file.write(json.dumps(asdict(self), indent=2).encode())
