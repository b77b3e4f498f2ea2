"""Queries on the key-value settings that all stations share."""

import json
from typing import Any

from sqlalchemy import insert, select

from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import CorruptValueError, station_settings


class SettingRepository(Repository):
    def get_value(self, key: str) -> Any:
        """Return the decoded JSON value, or None if `key` is not set."""
        text = self._connection.scalar(select(station_settings.c.value).where(station_settings.c.key == key))
        try:
            return json.loads(text or "null")
        except ValueError, TypeError:
            raise CorruptValueError from None

    def set_value(self, key: str, value: object) -> None:
        self._delete_rows(station_settings, station_settings.c.key == key)
        self._connection.execute(insert(station_settings), {"key": key, "value": json.dumps(value)})
