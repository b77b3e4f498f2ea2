"""Queries on the versions of the privacy notice."""

from sqlalchemy import func, insert, select

from eigenblock.core.gallery.records import Notice, generate_id
from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import notices


class NoticeRepository(Repository):
    def get(self, notice_id: str | None) -> Notice | None:
        row = self._connection.execute(select(notices).where(notices.c.id == notice_id)).first()
        return Notice(row.id, row.version, row.text, row.keep_days, row.created_at) if row else None

    def add(self, text: str, retention_days: int, created_at: float) -> Notice:
        """Insert a notice with the next version number."""
        version = (self._connection.scalar(select(func.max(notices.c.version))) or 0) + 1
        notice = Notice(generate_id(), version, text, retention_days, created_at)
        row = {"id": notice.id, "version": version, "text": text, "keep_days": retention_days, "created_at": created_at}
        self._connection.execute(insert(notices), row)
        return notice
