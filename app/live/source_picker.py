"""The drop-down menu of sources."""

from collections.abc import Sequence
from enum import IntEnum, auto

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog

from eigenblock.core.common.urls import is_url


class EntryKind(IntEnum):
    DEMO = auto()
    CAMERA = auto()
    LOCATION = auto()  # the active file, directory or stream
    FILE_DIALOG = auto()
    DIRECTORY_DIALOG = auto()
    STREAM_DIALOG = auto()


DIALOG_LABELS = {
    EntryKind.FILE_DIALOG: "Video or picture…",
    EntryKind.DIRECTORY_DIALOG: "Folder…",
    EntryKind.STREAM_DIALOG: "Stream address…",
}


class SourcePicker(QComboBox):
    """Only emits requests. The current item changes when `set_active_source` is called."""

    demo_requested = Signal()
    camera_requested = Signal(str)
    location_requested = Signal(str)  # a path or a URL
    error_occurred = Signal(str)
    popup_opening = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Source")
        self.setAccessibleName("Source")
        self.setMinimumWidth(130)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.view().setMinimumWidth(260)
        self._camera_names: Sequence[str] = ()
        self._active_entry: tuple[EntryKind, str] | None = None  # has the kind, since a directory may be named "Demo"
        self._active_index = -1
        self.activated.connect(self._handle_activation)
        self._rebuild_items()

    def set_camera_names(self, names: Sequence[str]) -> None:
        if names != self._camera_names:
            self._camera_names = names
            self._rebuild_items()

    def set_active_source(self, kind: EntryKind, name: str) -> None:
        self._active_entry = kind, name
        self._rebuild_items()

    def sizeHint(self) -> QSize:
        return QSize(220, super().sizeHint().height())  # a constant width keeps the header's layout stable

    def showPopup(self) -> None:
        self.popup_opening.emit()
        super().showPopup()

    def _rebuild_items(self) -> None:
        self.clear()
        entries = [*((EntryKind.CAMERA, name) for name in self._camera_names), (EntryKind.DEMO, "Demo")]
        if self._active_entry and self._active_entry not in entries:
            entries.append(self._active_entry)
        for kind, name in entries:
            self.addItem(name, kind)
        self.insertSeparator(self.count())
        for kind, label in DIALOG_LABELS.items():
            self.addItem(label, kind)
        self._active_index = entries.index(self._active_entry) if self._active_entry else -1
        self.setCurrentIndex(self._active_index)

    def _handle_activation(self, index: int) -> None:
        kind, text = self.itemData(index), self.itemText(index)
        self.setCurrentIndex(self._active_index)
        if index == self._active_index:
            return
        match kind:
            case EntryKind.DEMO:
                self.demo_requested.emit()
            case EntryKind.CAMERA:
                self.camera_requested.emit(text)
            case EntryKind.STREAM_DIALOG:
                self._open_url_dialog()
            case EntryKind.DIRECTORY_DIALOG:
                self._open_path_dialog("Play a folder", QFileDialog.FileMode.Directory)
            case EntryKind.FILE_DIALOG:
                self._open_path_dialog("Play a video or picture", QFileDialog.FileMode.ExistingFile)

    def _open_url_dialog(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Open a stream")
        dialog.setLabelText("Address, such as rtsp://camera.local/live\nOne with a password is not remembered.")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(lambda text: self._submit_url(text.strip()))
        dialog.open()

    def _submit_url(self, text: str) -> None:
        if is_url(text):
            self.location_requested.emit(text)
        elif text:  # omitted from the message: without a scheme, its password cannot be redacted
            self.error_occurred.emit("A stream URL must start with a scheme such as rtsp:// or http://.")

    def _open_path_dialog(self, title: str, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self.window(), title)  # as a child of the combo box, it would inherit the popup's style
        dialog.setFileMode(mode)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(self.location_requested)
        dialog.open()
