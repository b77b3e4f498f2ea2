"""Queries on recent passcode and PIN attempts, for rate limiting."""

from collections.abc import Iterable

from sqlalchemy import func, select

from eigenblock.core.gallery.records import generate_id
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import attempts


class AttemptRepository(Repository):
    def add(self, scopes: Iterable[str], timestamp: float) -> list[str]:
        """Insert one attempt per scope, and return their ids."""
        scope_by_id = {generate_id(): scope for scope in scopes}
        rows = [{"id": attempt_id, "scope": scope, "at": timestamp} for attempt_id, scope in scope_by_id.items()]
        self._insert_rows(attempts, rows)
        return list(scope_by_id)

    def list_timestamps(self, scope: str) -> list[float]:
        return list(self._connection.scalars(select(attempts.c.at).where(attempts.c.scope == scope)))

    def remove(self, attempt_ids: Iterable[str]) -> None:
        self._delete_rows(attempts, attempts.c.id.in_(list(attempt_ids)))

    def remove_scopes(self, scopes: Iterable[str]) -> None:
        self._delete_rows(attempts, attempts.c.scope.in_(list(scopes)))

    def remove_expired(self, timestamp: float, max_age_seconds: float) -> None:
        """Delete the attempts that are at least `max_age_seconds` before or after `timestamp`."""
        self._delete_rows(attempts, func.abs(attempts.c.at - timestamp) >= max_age_seconds)
