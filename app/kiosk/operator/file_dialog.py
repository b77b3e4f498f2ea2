"""A file dialog inside the console.

QFileDialog is a separate window with small controls and no on-screen keyboard, and would outlive the idle lock.
"""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QDir, QLocale, QStandardPaths, QStorageInfo, Qt
from PySide6.QtGui import QKeyEvent

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, ItemTable, create_text_field
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.common.text import get_natural_sort_key
from eigenblock.core.errors import EigenblockError

REMOVABLE_MOUNT_PREFIXES = ("/media/", "/run/media/", "/Volumes/")

type PathCallback = Callable[[Path], object]


class DirectoryEntry(NamedTuple):
    label: str
    path: Path
    is_directory: bool


class FileDialog(AdaptivePage):
    """Selects a file to open, a file to save if `file_name` is given, or a directory if `suffixes` is empty."""

    def __init__(
        self, context: ConsoleContext, suffixes: Collection[str], on_selected: PathCallback, file_name: str = ""
    ) -> None:
        super().__init__()
        self._context, self._suffixes, self._on_selected = context, suffixes, on_selected
        self._save_suffix = Path(file_name).suffix
        self.directory: Path | None = None  # None while the drives are listed
        columns = {"Name": lambda entry: entry.label, "Type": lambda entry: "Folder" if entry.is_directory else "File"}
        self.table = ItemTable("Files and folders", columns)
        self.table.clicked.connect(self._open_selected_entry)
        self._path_label = create_label(role="muted", wrap=True)
        self._up_button = create_button("↑ Up", self._open_parent_directory)
        self.name_field = create_text_field("File name", file_name)
        self.name_field.returnPressed.connect(self._accept_selection)
        self._accept_button = create_button(
            "Save" if file_name else "Use this folder", self._accept_selection, "primary"
        )
        path_row = create_row(self._up_button, create_button("Drives", self._show_drives), self._path_label)
        path_row.setStretch(2, 1)
        # The name comes first, because the virtual keyboard covers the bottom of the page.
        self.setLayout(create_column(create_row(self.name_field, self._accept_button), path_row, self.table))
        self.name_field.setVisible(bool(file_name))  # only now: a widget without a parent would open as a window
        self._accept_button.setVisible(bool(file_name) or not suffixes)
        self._accept_button.setEnabled(False)
        context.worker.submit_job(lambda: list_drives()[0].path, self.open_directory)

    def open_directory(self, directory: Path) -> None:
        self._context.worker.submit_job(
            partial(self._list_directory, directory), partial(self._show_entries, directory)
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.table.hasFocus():
            self._open_selected_entry()
        else:
            event.ignore()

    def _open_parent_directory(self) -> None:
        if self.directory:
            self.open_directory(self.directory.parent)

    def _list_directory(self, directory: Path) -> list[DirectoryEntry]:
        try:
            entries = [DirectoryEntry(path.name, path, path.is_dir()) for path in directory.iterdir()]
        except OSError as error:
            raise EigenblockError(f"Cannot open {directory}: {error.strerror}.") from error
        entries = [each for each in entries if each.is_directory or each.path.suffix.lower() in self._suffixes]
        entries = [each for each in entries if not each.label.startswith(".")]
        return sorted(entries, key=lambda entry: (not entry.is_directory, get_natural_sort_key(entry.label)))

    def _show_drives(self) -> None:
        self._context.worker.submit_job(list_drives, partial(self._show_entries, None))

    def _show_entries(self, directory: Path | None, entries: list[DirectoryEntry]) -> None:
        self.directory = directory
        self._path_label.setText(str(directory or ""))
        self._up_button.setEnabled(directory is not None and directory != directory.parent)
        self._accept_button.setEnabled(directory is not None)
        kinds = " or ".join(("folders", *sorted(self._suffixes)))
        self.table.show_items(entries, f"No {kinds}{' files' if self._suffixes else ''} here.")

    def _open_selected_entry(self) -> None:
        if not (entry := self.table.selected_item):
            return
        if entry.is_directory:
            self.open_directory(entry.path)
        elif self._save_suffix:
            self.name_field.setText(entry.label)
        else:
            self._finish_selection(entry.path)

    def _accept_selection(self) -> None:
        name = self.name_field.text().strip()
        if self.directory is None:
            return
        if not self._save_suffix:
            self._finish_selection(self.directory)
        elif not name or name.startswith(".") or any(separator in name for separator in "/\\:"):
            self._context.prompt_bar.show_error("Enter a file name without a leading dot, a slash or a colon.")
        else:
            path = self.directory / (name if name.lower().endswith(self._save_suffix) else name + self._save_suffix)
            self._context.worker.submit_job(path.exists, partial(self._confirm_replacement, path))

    def _confirm_replacement(self, path: Path, exists: bool) -> None:
        if exists and self.isVisible():
            callbacks = {"Replace": partial(self._finish_selection, path)}
            self._context.prompt_bar.show_choices(f"{path.name} already exists.", callbacks, "danger")
        else:
            self._finish_selection(path)

    def _finish_selection(self, path: Path) -> None:
        if self.isVisible():  # false if it was closed while a job ran
            self._context.back_requested.emit()
            self._on_selected(path)


def show_open_dialog(context: ConsoleContext, title: str, suffixes: Collection[str], on_selected: PathCallback) -> None:
    """Without `suffixes`, a directory is selected."""
    context.subpage_requested.emit(title, FileDialog(context, suffixes, on_selected))


def show_save_dialog(context: ConsoleContext, title: str, file_name: str, write_file: PathCallback) -> None:
    """Select a path with the suffix of `file_name`, and call `write_file` with it on the background worker."""

    def save_file(path: Path) -> None:
        context.prompt_bar.show_info(f"Saving {path}\N{HORIZONTAL ELLIPSIS}")
        context.background_worker.submit_job(
            partial(write_file, path), lambda _: context.prompt_bar.show_result(f"Saved {path}")
        )

    context.subpage_requested.emit(title, FileDialog(context, [Path(file_name).suffix], save_file, file_name))


def list_drives() -> list[DirectoryEntry]:
    """Return the removable drives, then the documents, home and root directories. The first is the default."""
    paths_by_label = {
        f"Drive {Path(volume.rootPath()).name}": Path(volume.rootPath())
        for volume in QStorageInfo.mountedVolumes()
        if volume.rootPath().startswith(REMOVABLE_MOUNT_PREFIXES)
    }
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    paths_by_label |= {"Documents": Path(documents), "Home": Path.home()}
    paths_by_label |= {f"Computer {root.filePath()}": Path(root.filePath()) for root in QDir.drives()}
    return [DirectoryEntry(label, path, True) for label, path in paths_by_label.items() if path.is_dir()]


def uses_decimal_comma() -> bool:
    """Excel then expects semicolons between the cells of a CSV file."""
    return QLocale.system().decimalPoint() == ","
