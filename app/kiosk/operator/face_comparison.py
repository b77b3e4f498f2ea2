"""The layout of the pages on which the operator decides about two faces."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QPushButton, QWidget

from eigenblock.app.kiosk.image_card import ImageCard
from eigenblock.app.kiosk.operator.controls import AdaptivePage, ItemTable
from eigenblock.app.widgets.controls import create_label, set_role
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.faces.crop import FaceCrop


class FaceComparisonPage(AdaptivePage):
    """`table` beside two captioned faces, a hint and `buttons`, which are enabled while faces are shown."""

    def __init__(self, table: ItemTable, *buttons: QPushButton) -> None:
        super().__init__()
        self.table, self._buttons = table, buttons
        self.cards = ImageCard(), ImageCard()
        self._caption_labels = [create_label(role="caption", wrap=True) for _ in self.cards]
        self.hint_label = create_label(wrap=True)
        captions_row, cards_row = create_row(*self._caption_labels), create_row(*self.cards)
        self._detail_view = QWidget()
        detail_layout = create_column(cards_row, captions_row, self.hint_label, create_row(*buttons))
        self._detail_view.setLayout(detail_layout)
        self.table_column = create_column(table)
        split_layout = create_row(self.table_column, self._detail_view, spacing=16)
        for layout, stretches in ((captions_row, (1, 1)), (detail_layout, (1,)), (split_layout, (1, 1))):
            for index, stretch in enumerate(stretches):
                layout.setStretch(index, stretch)
        self.setLayout(split_layout)
        self.adaptive_rows = [split_layout]
        self.clear_faces()

    def show_rows(self, items: Sequence[Any], empty_text: str) -> None:
        """Fill the table, and select the row at the previous index."""
        row_index = max(0, min(self.table.currentIndex().row(), len(items) - 1))
        self.table.show_items(items, empty_text)
        self.table.selectRow(row_index)
        self._detail_view.setVisible(bool(items))

    def clear_faces(self) -> None:
        for card, label in zip(self.cards, self._caption_labels, strict=True):
            card.set_content(None)
            label.clear()
        self.hint_label.clear()
        for button in self._buttons:
            button.setEnabled(False)

    def show_faces(
        self, captions: Sequence[str], crops: Sequence[FaceCrop | None], hint: str, is_warning: bool = False
    ) -> None:
        for card, label, caption, crop in zip(self.cards, self._caption_labels, captions, crops, strict=True):
            card.set_content(crop.image if crop else None)
            label.setText(caption if crop else f"{caption}: no picture")
            card.setAccessibleName(label.text())
        set_role(self.hint_label, "danger" if is_warning else "muted")
        self.hint_label.setText(hint)
        for button in self._buttons:
            button.setEnabled(True)
