"""Non-blocking file dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

type PathCallback = Callable[[Path], object]


def request_output_file(parent: QWidget, title: str, default_name: str, on_selected: PathCallback) -> None:
    suffix = Path(default_name).suffix
    dialog = QFileDialog(parent, title, default_name, f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    _open_dialog(dialog, on_selected)


def request_input_file(parent: QWidget, title: str, suffix: str, on_selected: PathCallback) -> None:
    dialog = QFileDialog(parent, title, "", f"*{suffix}")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open_dialog(dialog, on_selected)


def request_directory(parent: QWidget, title: str, on_selected: PathCallback) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open_dialog(dialog, on_selected)


def _open_dialog(dialog: QFileDialog, on_selected: PathCallback) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_selected(Path(name)))
    dialog.open()
