"""This machine's backups: their schedule and directory, creating one, and restoring."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtGui import QShowEvent

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, ItemTable, create_choice_control, format_time
from eigenblock.app.kiosk.operator.file_dialog import show_open_dialog
from eigenblock.app.widgets.controls import create_button, create_label, set_role
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.backups.manager import Backup, BackupManager, BackupSettings
from eigenblock.core.gallery.errors import GalleryError

LABEL_BY_INTERVAL_HOURS = {"0": "Off", "1": "Hourly", "24": "Daily", "168": "Weekly"}
LABEL_BY_KEEP_COUNT = {str(count): str(count) for count in (3, 7, 14, 30)}
SI_FORMAT = QLocale.DataSizeFormat.DataSizeSIFormat
OVERDUE_MARGIN = timedelta(minutes=15)  # longer than the scheduler takes to write or retry a backup


@dataclass(frozen=True)
class BackupStatus:
    settings: BackupSettings
    directory: Path
    size_by_backup: dict[Backup, int]  # in bytes, newest first
    warning: str


class BackupsPage(AdaptivePage):
    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context, self._manager = context, BackupManager(context.services.gallery)
        self._size_by_backup: dict[Backup, int] = {}
        self._is_busy = False
        columns = {
            "Created": lambda backup: format_time(backup.created_at.astimezone()),
            "Size": lambda backup: QLocale().formattedDataSize(self._size_by_backup[backup], 1, SI_FORMAT),
        }
        self.table = ItemTable("Backups", columns)
        self.table.selection_changed.connect(self._update_buttons)
        self.interval_control = create_choice_control("Schedule", LABEL_BY_INTERVAL_HOURS, "24")
        self.interval_control.value_changed.connect(lambda value: self._save_schedule(interval_hours=int(value)))
        self.keep_control = create_choice_control("Backups to keep", LABEL_BY_KEEP_COUNT, "7")
        self.keep_control.value_changed.connect(lambda value: self._save_schedule(keep_count=int(value)))
        self.status_label = create_label(role="caption", wrap=True)
        self._create_button = create_button("Back up now", self._create_backup, "primary")
        self._restore_button = create_button("Restore", self._prompt_for_restore)
        self._directory_button = create_button("Change folder", self._select_directory)
        settings_column = create_column(
            create_label("Schedule", "heading"),
            self.interval_control,
            create_label("Backups to keep", "heading"),
            self.keep_control,
            self.status_label,
            STRETCH,
            self._directory_button,
        )
        list_column = create_column(self.table, create_row(self._restore_button, self._create_button))
        layout = create_row(settings_column, list_column, spacing=16)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.adaptive_rows = [layout]
        self.setLayout(layout)
        self._update_buttons()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload_status()

    def _reload_status(self) -> None:
        self._context.worker.submit_job(self._load_status, self._show_status)

    def _load_status(self) -> BackupStatus:
        settings, directory = self._manager.load_settings(), self._manager.directory
        try:
            sizes = {backup: backup.path.stat().st_size for backup in reversed(self._manager.list_backups())}
        except GalleryError as error:
            return BackupStatus(settings, directory, {}, str(error))
        max_age = timedelta(hours=settings.interval_hours) + OVERDUE_MARGIN
        is_overdue = settings.interval_hours and sizes and datetime.now(UTC) - next(iter(sizes)).created_at > max_age
        warning = "A backup is overdue. If it keeps failing, Back up now shows why." if is_overdue else ""
        return BackupStatus(settings, directory, sizes, warning)

    def _show_status(self, status: BackupStatus) -> None:
        settings, self._size_by_backup = status.settings, status.size_by_backup
        self.table.show_items(list(status.size_by_backup), "There is no backup yet.")
        self.interval_control.show_value(str(settings.interval_hours))
        self.keep_control.show_value(str(settings.keep_count))
        schedule = f"Every {settings.interval_hours} h" if settings.interval_hours else "No schedule"
        set_role(self.status_label, "danger" if status.warning else "caption")
        self.status_label.setText(status.warning or f"{schedule}, keeping {settings.keep_count}, in {status.directory}")

    def _update_buttons(self) -> None:
        for widget in (self._create_button, self._directory_button, self.interval_control, self.keep_control):
            widget.setEnabled(not self._is_busy)
        self._restore_button.setEnabled(not self._is_busy and self.table.selected_item is not None)

    def _run_job(self, progress_text: str, job: Callable[[], str]) -> None:
        """Run `job`, which returns its success message, and reload the list."""

        def finish_job(show_message: Callable[[str], object], message: str) -> None:
            self._is_busy = False
            self._update_buttons()
            self._reload_status()
            show_message(message)

        prompt_bar = self._context.prompt_bar
        self._is_busy = True
        self._update_buttons()
        self.status_label.setText(f"{progress_text}\N{HORIZONTAL ELLIPSIS}")
        self._context.background_worker.submit_job(
            job, partial(finish_job, prompt_bar.show_result), partial(finish_job, prompt_bar.show_error)
        )

    def _save_schedule(self, **changes: int) -> None:
        def save_settings() -> None:
            settings = self._manager.load_settings().model_copy(update=changes)
            self._manager.set_schedule(settings.interval_hours, settings.keep_count)

        # Not on the page worker, because it waits for the lock of a scheduled backup.
        self._context.background_worker.submit_job(save_settings, lambda _: self._reload_status())

    def _create_backup(self) -> None:
        def create_backup() -> str:
            self._manager.create_backup(datetime.now(UTC))
            self._manager.purge_backups()
            return "The backup is written and verified."

        self._run_job("Backing up", create_backup)

    def _select_directory(self) -> None:
        def move_backups(directory: Path) -> str:
            self._manager.set_directory(directory)
            return f"The backups are now in {self._manager.directory}."

        show_open_dialog(
            self._context, "Folder for backups", (), lambda path: self._run_job("Moving", partial(move_backups, path))
        )

    def _prompt_for_restore(self) -> None:
        backup = self.table.selected_item

        def restore_backup() -> str:
            inserted = self._manager.restore_backup(backup.number).inserted
            if not inserted.total():
                return "Nothing was missing: the gallery has all that this backup holds."
            counts = format_count(inserted["people"], "person", "people"), format_count(inserted["samples"], "picture")
            return f"Restored {', '.join(counts)} and {format_count(inserted['check_ins'], 'entry', 'entries')}."

        question = (
            "Add what this backup holds and the gallery lacks? Nothing is replaced, and erased people stay erased."
        )
        callbacks = {"Restore backup": partial(self._run_job, "Restoring", restore_backup)}
        self._context.prompt_bar.show_choices(question, callbacks)
