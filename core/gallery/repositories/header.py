"""Queries on the gallery's revision."""

import secrets

from sqlalchemy import select, update

from eigenblock.core.gallery.repositories.base import Repository
from eigenblock.core.gallery.schema import header


class HeaderRepository(Repository):
    def get_revision(self) -> int:
        return self._connection.execute(select(header.c.revision)).scalar_one()

    def renew_revision(self) -> None:
        # Random, because a counter could have the same value in another gallery that is copied over this one.
        self._connection.execute(update(header).values(revision=secrets.randbits(63)))
