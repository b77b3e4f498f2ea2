"""A table that formats only the visible rows, so its opening time is independent of the row count."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QScroller, QTableView

from eigenblock.app.rendering import theme
from eigenblock.core.common.text import get_search_key

type ColumnFormatters = Mapping[str, Callable[[Any], str]]  # column title to the function that formats an item's cell
type ModelIndex = QModelIndex | QPersistentModelIndex
ROOT_INDEX = QModelIndex()
COLUMN_WIDTH = 150  # the maximum for all columns but the first, and the mean below which the optional one is hidden


def find_matching_rows(search_keys: Sequence[str], query: str) -> Sequence[int]:
    """Return the indices of the keys that contain every word of `query`."""
    rows: Sequence[int] = range(len(search_keys))
    for word in get_search_key(query).split():
        rows = [row for row in rows if word in search_keys[row]]
    return rows


class TableModel(QAbstractTableModel):
    """One row per element of `items`."""

    def __init__(self, columns: ColumnFormatters) -> None:
        super().__init__()
        self.items: Sequence[Any] = ()
        self._titles, self._formatters = list(columns), list(columns.values())

    def set_items(self, items: Sequence[Any]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if is_title else None

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.ForegroundRole and index.column() > 0:
            return theme.create_color(theme.MUTED)
        if role == Qt.ItemDataRole.DisplayRole:
            return self._formatters[index.column()](self.items[index.row()])
        return None


class TableView(QTableView):
    """The first column stretches. The column at index `optional_column` is hidden when the table is narrow."""

    def __init__(self, model: TableModel, row_height: int = 34, optional_column: int | None = None) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.table_model, self._row_height, self._optional_column = model, row_height, optional_column
        self.setTabKeyNavigation(False)
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(0)  # measure only the visible rows
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self._update_row_height()

    def sizeHintForColumn(self, column: int) -> int:
        return min(super().sizeHintForColumn(column), theme.scale_to_font(COLUMN_WIDTH, self))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and not self.selectionModel().hasSelection():
            self.selectRow(0)  # Qt would move to row 1, so a single row could never be selected
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._optional_column is not None:
            required_width = self.table_model.columnCount() * theme.scale_to_font(COLUMN_WIDTH, self)
            self.setColumnHidden(self._optional_column, self.width() < required_width)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._update_row_height()

    def _update_row_height(self) -> None:
        self.verticalHeader().setDefaultSectionSize(theme.scale_to_font(self._row_height, self))
