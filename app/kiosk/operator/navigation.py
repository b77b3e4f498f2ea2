"""The containers that switch between the console's pages."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.app.widgets.segmented_control import SegmentedControl


class ClippingPageStack(QWidget):
    """Shows one page, clipped above the keyboard. A layout would compress the page or displace the keyboard."""

    def __init__(self, *pages: QWidget) -> None:
        super().__init__()
        self.current_page = pages[0]
        size_policy = self.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(size_policy)
        for page in pages:
            page.setParent(self)
            page.setVisible(page is self.current_page)

    def show_page(self, page: QWidget) -> None:
        """Display `page`, which becomes a child if it is not one."""
        if page is not self.current_page:
            self.current_page.hide()
            self.current_page = page
            page.setParent(self)
            self._resize_page()
            page.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_page()

    def _resize_page(self) -> None:
        page = self.current_page
        page.resize(self.width(), self.height())
        # A second step, because the new size can change the page's orientation and thus its minimum height.
        page.resize(self.width(), max(self.height(), page.minimumSizeHint().height()))


def create_banner_overlay(page: QWidget, banner: QWidget) -> QGridLayout:
    """Lay `banner` over `page`, above its footer. A message then neither moves a control nor intercepts a tap."""
    banner.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    banner_row = create_row(STRETCH, banner, STRETCH, spacing=0)
    banner_row.setStretch(1, 8)
    banner_column = create_column(STRETCH, banner_row, STRETCH, spacing=0)
    banner_column.setStretch(0, 4)
    grid = QGridLayout()
    grid.addWidget(page, 0, 0)
    grid.addLayout(banner_column, 0, 0)
    return grid


class SectionedPage(QWidget):
    """A row of buttons that selects one of `pages_by_title`."""

    section_changed = Signal()

    def __init__(self, pages_by_title: Mapping[str, QWidget]) -> None:
        super().__init__()
        self._pages_by_title = pages_by_title
        self._page_stack = ClippingPageStack(*pages_by_title.values())
        self.selector = SegmentedControl({title: title for title in pages_by_title}, next(iter(pages_by_title)))
        self.selector.setAccessibleName("Section")
        self.selector.value_changed.connect(self.show_section)
        layout = create_column(self.selector, self._page_stack)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_section(self, title: str) -> None:
        self.selector.show_value(title)
        self.selector.buttons[title].setFocus()  # otherwise hiding a focused field would focus the next one
        self.section_changed.emit()
        self._page_stack.show_page(self._pages_by_title[title])
