"""The operator console. It is constructed on unlocking and destroyed on locking."""

from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QTabBar, QWidget

from eigenblock.app.kiosk.operator.approvals_page import ApprovalsPage
from eigenblock.app.kiosk.operator.attendance.audit_page import AuditPage
from eigenblock.app.kiosk.operator.attendance.hours_page import HoursPage
from eigenblock.app.kiosk.operator.attendance.log_page import LogPage
from eigenblock.app.kiosk.operator.attendance.roll_call_page import RollCallPage
from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import PREFERS_DIGITS_PROPERTY
from eigenblock.app.kiosk.operator.navigation import ClippingPageStack, SectionedPage, create_banner_overlay
from eigenblock.app.kiosk.operator.people.people_page import PeoplePage
from eigenblock.app.kiosk.operator.settings.backups_page import BackupsPage
from eigenblock.app.kiosk.operator.settings.choice_form import CAMERA_SETTINGS, VISITOR_SETTINGS, ChoiceForm
from eigenblock.app.kiosk.operator.settings.notice_form import NoticeForm
from eigenblock.app.kiosk.operator.settings.station_form import StationForm
from eigenblock.app.kiosk.scaling import scale_layouts
from eigenblock.app.kiosk.virtual_keyboard import TextEditor, VirtualKeyboard
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.retention import erase_overdue_members, list_overdue_members

MIN_KEYBOARD_HEIGHT_EM = 14


class OperatorConsole(QWidget):
    lock_requested = Signal()
    activity_reported = Signal()  # a long job advanced, which postpones the idle lock

    def __init__(self, flow_context: FlowContext) -> None:
        super().__init__()
        self.uses_touch_input = True  # the last input was not a key press, so text entry needs the virtual keyboard
        self.context = context = ConsoleContext(flow_context)
        self.prompt_bar = context.prompt_bar
        self.subpages: list[QWidget] = []  # the last one is visible
        self._overdue_ids: list[str] = []
        self._create_pages()
        self._page_stack = ClippingPageStack(*self._pages_by_tab.values())
        self.tab_bar = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tab_bar.setAccessibleName("Pages")
        for title in self._pages_by_tab:
            self.tab_bar.addTab(title)
        self.tab_bar.currentChanged.connect(self._show_current_page)
        self._back_button, self._title_label = create_button("Back", self._close_subpage), create_label(role="title")
        self._title_label.setMinimumWidth(1)
        self.overdue_banner: Banner = Banner(
            create_button("Erase them", self._erase_overdue_members, "danger"),
            create_button("Not now", lambda: self.overdue_banner.show_message("")),
        )
        self.keyboard = VirtualKeyboard(None, "Done", capitalize_words=False)
        self.keyboard.enter_pressed.connect(self._finish_editing)
        self.keyboard.hide()
        lock_button = create_button("Lock", self.lock_requested.emit, "primary")
        header = create_row(self.tab_bar, self._back_button, self._title_label, STRETCH, lock_button)
        header.setStretch(0, 100)  # up to the style sheet's max-width
        body = create_banner_overlay(self._page_stack, self.prompt_bar.banner)
        layout = create_column(header, self.overdue_banner, self.prompt_bar, body, self.keyboard, margin=12)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        _enable_enter_key(self)
        self._show_current_page()
        self.prompt_bar.text_prompt_toggled.connect(self._page_stack.setHidden)  # the keyboard would clip the page
        context.subpage_requested.connect(self._open_subpage)
        context.activity_reported.connect(self.activity_reported)
        context.back_requested.connect(self._close_subpage)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._attach_keyboard)
        context.worker.submit_job(lambda: list_overdue_members(context.services), self._show_overdue_warning)

    def shut_down(self) -> None:
        self.hide()  # first, so that an edit committed by the focus loss is still saved, and searches are cancelled
        self.context.shut_down()
        self.people_panel.worker.shut_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_keyboard()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.subpages:
            self._close_subpage()
        else:
            event.ignore()

    def _create_pages(self) -> None:
        context = self.context
        self.people_panel = PeoplePage(context)
        self.people_panel.log_requested.connect(self._show_log)
        self.approvals_page = ApprovalsPage(context)
        self.approvals_page.pending_count_changed.connect(self._show_pending_count)
        self.roll_call_page, self.log_page = RollCallPage(context), LogPage(context)
        self.hours_page, self.audit_page = HoursPage(context), AuditPage(context)
        self.attendance_tab = SectionedPage(
            {
                "Who is here": self.roll_call_page,
                "Log": self.log_page,
                "Hours": self.hours_page,
                "Audit trail": self.audit_page,
            }
        )
        self.settings_form, self.notice_form = StationForm(context), NoticeForm(context)
        self.backups_page = BackupsPage(context)
        self.settings_tab = SectionedPage(
            {
                "Station": self.settings_form,
                "Visitors": ChoiceForm(context, VISITOR_SETTINGS),
                "Camera": ChoiceForm(context, CAMERA_SETTINGS),
                "Notice": self.notice_form,
                "Backups": self.backups_page,
            }
        )
        for tab in (self.attendance_tab, self.settings_tab):
            tab.section_changed.connect(self.prompt_bar.dismiss_prompt)
        self._pages_by_tab: dict[str, QWidget] = {
            "People": self.people_panel,
            "Approvals": self.approvals_page,
            "Attendance": self.attendance_tab,
            "Settings": self.settings_tab,
        }

    def _open_subpage(self, title: str, page: QWidget) -> None:
        page.setAccessibleName(title)
        scale_layouts(page, self.property("scale_factor") or 1.0)
        _enable_enter_key(page)
        self.subpages.append(page)
        self._show_current_page()

    def _close_subpage(self) -> None:
        page = self.subpages.pop()
        self._show_current_page()
        # A queued job may still call the page, so it is deleted only after both workers have passed this point.
        context = self.context
        context.background_worker.submit_job(lambda: context.worker.submit_job(list, lambda _: page.deleteLater()))

    def _show_current_page(self) -> None:
        tab_page = list(self._pages_by_tab.values())[self.tab_bar.currentIndex()]
        page = self.subpages[-1] if self.subpages else tab_page
        self._title_label.setText(page.accessibleName())
        self.tab_bar.setVisible(not self.subpages)
        for widget in (self._back_button, self._title_label):
            widget.setVisible(bool(self.subpages))
        self.prompt_bar.dismiss_prompt()
        self._reset_focus()
        self._page_stack.show_page(page)

    def _reset_focus(self) -> None:
        (self._back_button if self.subpages else self.tab_bar).setFocus()

    def _show_log(self, person: Person) -> None:
        self.log_page.filter_by_person(person)
        self.attendance_tab.show_section("Log")
        self.tab_bar.setCurrentIndex(list(self._pages_by_tab).index("Attendance"))

    def _show_pending_count(self, count: int) -> None:
        index = list(self._pages_by_tab).index("Approvals")
        self.tab_bar.setTabText(index, f"Approvals ({count})" if count else "Approvals")

    def _resize_keyboard(self) -> None:
        self.keyboard.setFixedHeight(max(MIN_KEYBOARD_HEIGHT_EM * self.tab_bar.font().pixelSize(), self.height() // 4))

    def _attach_keyboard(self, _previous: QWidget | None, focused: QWidget | None) -> None:
        editor = focused if isinstance(focused, TextEditor) and self.isAncestorOf(focused) else None
        self.keyboard.editor = editor
        self.keyboard.reset_layout(show_digits=bool(editor and editor.property(PREFERS_DIGITS_PROPERTY)))
        self._resize_keyboard()
        self.keyboard.setVisible(editor is not None and self.uses_touch_input)

    def _finish_editing(self) -> None:
        editor = self.keyboard.editor
        if isinstance(editor, QLineEdit):
            self.keyboard.send_key("", Qt.Key.Key_Return)
        if editor is self.keyboard.editor and editor is not self.prompt_bar.input_field:
            self._reset_focus()

    def _show_overdue_warning(self, person_ids: list[str]) -> None:
        self._overdue_ids = person_ids
        today, people = self.context.services.clock.now(), format_count(len(person_ids), "person", "people")
        warning = f"If today is really {today.day} {today:%B %Y}, the notice's period is over for {people}."
        self.overdue_banner.show_message(warning if person_ids else "", "warning")

    def _erase_overdue_members(self) -> None:
        self.overdue_banner.show_message("")
        self.context.worker.submit_job(
            lambda: erase_overdue_members(self.context.services, self._overdue_ids),
            lambda erased_ids: self.prompt_bar.show_info(
                f"Erased {format_count(len(erased_ids), 'person', 'people')}."
            ),
        )


def _enable_enter_key(root: QWidget) -> None:
    """Make Enter activate the focused button, as on the visitor pages."""
    for button in root.findChildren(QPushButton):
        button.setAutoDefault(True)
