"""The Notice section: the consent text and the retention period."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import create_text_field
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.records import Notice
from eigenblock.core.kiosk.notices import MAX_RETENTION_DAYS, NoticeConflictError, get_current_notice, publish_notice


class NoticeForm(QWidget):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._services, self._worker, self._prompt_bar = context.services, context.worker, context.prompt_bar
        self._base_notice: Notice | None = None  # the version that the fields were filled from
        self.text_editor = QPlainTextEdit(tabChangesFocus=True)
        self.text_editor.setAccessibleName("Notice")
        self.days_field = create_text_field("Days", prefers_digits=True)
        self.days_field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.days_field.setValidator(QIntValidator(1, MAX_RETENTION_DAYS, self))
        self._version_label = create_label(role="caption", wrap=True)
        publish_button = create_button("Publish", self._publish_notice, "primary")
        retention_row = create_row(
            create_label("Erase after"), self.days_field, create_label("days away"), STRETCH, publish_button
        )
        retention_row.setStretch(1, 1)
        retention_row.setStretch(3, 3)
        # The editor comes last, because the virtual keyboard covers the bottom of the page.
        self.setLayout(create_column(retention_row, self._version_label, self.text_editor))
        self._worker.submit_job(lambda: get_current_notice(self._services), self._show_notice)

    def _show_notice(self, notice: Notice) -> None:
        self._base_notice = notice
        self.text_editor.setPlainText(notice.text)
        self.days_field.setText(str(notice.retention_days))
        self._version_label.setText(f"Version {notice.version}. Say what is kept and why; the period is added for you.")

    def _publish_notice(self) -> None:
        text = self.text_editor.toPlainText()
        retention_days = self.days_field.locale().toInt(self.days_field.text())[0]

        def publish_edits() -> Notice:
            try:
                return publish_notice(self._services, text, retention_days, self._base_notice)
            except NoticeConflictError:
                self._base_notice = get_current_notice(self._services)  # the edits stay, and a retry is deliberate
                raise

        self._worker.submit_job(publish_edits, self._confirm_publication)

    def _confirm_publication(self, notice: Notice) -> None:
        self._show_notice(notice)
        self._prompt_bar.show_info(
            f"Version {notice.version} is shown from now on. Earlier consents keep their own period."
        )
