"""Cards and message banners."""

from PySide6.QtWidgets import QFrame, QWidget

from eigenblock.app.rendering.theme import GAP, MARGIN
from eigenblock.app.widgets.controls import create_label, set_role
from eigenblock.app.widgets.layouts import STRETCH, LayoutItem, create_column, create_row


class Card(QFrame):
    """A rounded panel that stacks its items vertically."""

    def __init__(self, *items: LayoutItem) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setLayout(create_column(*items, margin=MARGIN - 2))


class Banner(QFrame):
    """A message with optional buttons, placed below it if `stacked`. Hidden while the message is empty."""

    def __init__(self, *buttons: QWidget, stacked: bool = False) -> None:
        super().__init__()
        self._label = label = create_label(wrap=True)
        layout = create_column(label, create_row(STRETCH, *buttons)) if stacked else create_row(label, *buttons)
        layout.setStretch(0, 1)
        layout.setContentsMargins(MARGIN, GAP + 2, GAP + 2, GAP + 2)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def show_message(self, text: str, role: str = "info") -> None:
        """Display `text`, or hide the banner if it is empty. `role` is "info", "warning" or "error"."""
        set_role(self, role)
        self._label.setText(text)
        self.setVisible(bool(text))
