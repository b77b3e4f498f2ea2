"""The versioned privacy notice that visitors accept, with its retention period."""

from eigenblock.core.gallery.records import Notice
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text

CURRENT_NOTICE_KEY = "notice"
MAX_NOTICE_LENGTH = 5000
MAX_RETENTION_DAYS = 3650
DEFAULT_RETENTION_DAYS = 365
DEFAULT_NOTICE_TEXT = Text(
    "This station keeps your name, your code in scrambled form, the times of your visits and, if you agree, "
    "pictures of your face. They are used to recognise you here and to record your attendance.\n\n"
    "You can erase all of it at any time with “Forget me”."
)


class NoticeConflictError(ValidationError):
    """Another station has published a different change to the same field."""


def get_current_notice(services: KioskServices) -> Notice:
    """Return the notice to show. If there is none, publish the default one."""
    with services.gallery.read() as repositories:
        notice = _read_current_notice(repositories)
    return notice or publish_notice(services, DEFAULT_NOTICE_TEXT, DEFAULT_RETENTION_DAYS)


def publish_notice(services: KioskServices, text: str, retention_days: int, base: Notice | None = None) -> Notice:
    """Make this the current notice, as a new version if it differs. Earlier consents keep their version.

    `base` is the version that was edited. Changes that another station has published since then are retained.
    """
    text = text.strip()
    if not 0 < len(text) <= MAX_NOTICE_LENGTH:
        raise ValidationError(f"The notice text must have 1 to {MAX_NOTICE_LENGTH} characters, not {len(text)}.")
    if not 1 <= retention_days <= MAX_RETENTION_DAYS:
        raise ValidationError(f"The retention period must be 1 to {MAX_RETENTION_DAYS} days, not {retention_days}.")
    with services.begin_transaction() as transaction:
        notice = _read_current_notice(transaction)
        if notice and base:
            text = _merge_value(base.text, notice.text, text)
            retention_days = _merge_value(base.retention_days, notice.retention_days, retention_days)
        if not notice or (notice.text, notice.retention_days) != (text, retention_days):
            notice = transaction.notices.add(text, retention_days, transaction.timestamp)
            transaction.settings.set_value(CURRENT_NOTICE_KEY, notice.id)
    return notice


def format_retention_period(notice: Notice) -> str:
    """Return the sentence shown below the text. It is generated, so it always states the period that is applied."""
    if notice.retention_days == 1:
        return Text("Everything is erased after 1 day without a visit.")
    return Text("Everything is erased after {count} days without a visit.", count=notice.retention_days)


def _read_current_notice(repositories: Repositories) -> Notice | None:
    return repositories.notices.get(repositories.settings.get_value(CURRENT_NOTICE_KEY))


def _merge_value[T](base: T, stored: T, edited: T) -> T:
    """Return the three-way merge of one field, or raise `NoticeConflictError`."""
    if edited == base:
        return stored
    if stored not in (base, edited):
        raise NoticeConflictError("Another station has just changed the notice. Publish again to replace its version.")
    return edited
