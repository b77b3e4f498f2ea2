"""The live window's persistent settings, in window.ini. No other command reads them."""

from enum import StrEnum
from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QSettings

FORMAT_VERSION = 1


def get_settings_path() -> Path:
    return user_config_path("eigenblock", appauthor=False) / "window.ini"


class WindowSettings:
    """A missing or invalid value reads as its default. With `path` None, nothing is persisted."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = QSettings(str(path), QSettings.Format.IniFormat) if path else None

    def set_value(self, key: str, value: str | bool | QByteArray) -> None:
        if self._file:
            self._file.setValue("version", FORMAT_VERSION)
            self._file.setValue(key, str(value).lower() if isinstance(value, bool | StrEnum) else value)
            self._file.sync()

    def get_string(self, key: str) -> str:
        value = self._get_value(key)
        return value if isinstance(value, str) else ""

    def get_enum[T: StrEnum](self, key: str, default: T) -> T:
        return next((member for member in type(default) if member == self.get_string(key)), default)

    def get_bool(self, key: str, default: bool) -> bool:
        return {"true": True, "false": False}.get(self.get_string(key), default)

    def get_bytes(self, key: str) -> QByteArray:
        value = self._get_value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def _get_value(self, key: str) -> object:
        return self._file.value(key) if self._file else None
