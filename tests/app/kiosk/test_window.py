"""Each kiosk flow, through the real window and the real pipeline."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication, QPixmap, QPixmapCache
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit
from support.gallery import PatchMethod, make_crop
from support.kiosk import PASSCODE, PIN, register_test_member
from support.kiosk_window import OffsetClock, SceneSource, UserSimulator, add_subject_samples
from support.sources import IMAGE_DIRECTORY
from support.waiting import TIMEOUT_SECONDS
from support.window import TIMEOUT_MS

from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.gallery import descriptor_cache
from eigenblock.core.gallery.errors import GalleryUnavailableError
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.notices import get_current_notice, publish_notice
from eigenblock.core.kiosk.operator_pin import verify_pin
from eigenblock.core.kiosk.sample_approval import list_pending_samples, submit_sample
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, LivenessCheck, load_settings, save_settings
from eigenblock.core.kiosk.state_machine import KioskStateMachine
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT
from eigenblock.core.sources import open_source

Key = Qt.Key
PEOPLE_TAB, APPROVALS_TAB, ATTENDANCE_TAB, SETTINGS_TAB = range(4)


@pytest.fixture(autouse=True)
def extend_screen_timeouts(monkeypatch):
    """Add TIMEOUT_SECONDS to each screen's timeout, so that a greeting does not close before a slow test reads it."""

    def reset_idle_timer(state_machine):
        state_machine._last_activity_time = state_machine.context.services.clock.monotonic() + TIMEOUT_SECONDS

    monkeypatch.setattr(KioskStateMachine, "reset_idle_timer", reset_idle_timer)


@pytest.fixture
def services(sqlite_services):
    save_settings(sqlite_services, KioskSettings(liveness=LivenessCheck.OFF))  # the scenes are flat images
    return replace(sqlite_services, clock=OffsetClock())


@pytest.fixture
def source():
    return SceneSource()


@pytest.fixture
def open_kiosk(qtbot, source):
    start_qt()

    def open_kiosk(services, initial_step=Step.WELCOME, full_screen=False):
        user = UserSimulator(qtbot, KioskWindow(services, source, full_screen))
        qtbot.addWidget(user.window, before_close_func=KioskWindow.shut_down)
        users.append(user)  # qtbot holds only a weak reference, and a collected window would leak its threads
        user.window.show()
        user.wait_for_step(initial_step)
        return user

    users = []
    return open_kiosk


@pytest.fixture
def user(open_kiosk, services):
    return open_kiosk(services)


def unlock_console(user):
    user.answer_by_touch("Operator")
    user.answer_by_keyboard(PIN)
    return user.window.console


def show_subject(user, source, subject, frame_count=40):
    source.subject, start_index = subject, source.frame_index
    user.wait_until(lambda: source.frame_index > start_index + frame_count)


def test_register_check_in_and_erase_by_touch(user, services, source, events):
    source.subject = "s05"
    user.answer_by_touch("Register")
    user.answer_by_touch("I agree")
    user.answer_by_touch("Z", "o", "e", "ë", "space", "L", "e", "ê", "ệ", "Next")
    for _ in range(2):
        user.answer_by_touch(*PASSCODE, "Next")
    assert user.wait_for_step(Step.REVIEW).detail == "Zoë Lệ" and user.window.split_page.image_card.image is not None
    assert user.answer_by_touch("Save").title == "Welcome, Zoë Lệ"

    show_subject(user, source, None, 10)
    services.clock.offset_seconds += SECONDS_PER_DAY
    user.wait_for_step(Step.WELCOME)
    show_subject(user, source, "s22")
    assert user.window.current_screen.step is Step.WELCOME and len(list_check_ins(services.gallery)) == 1

    source.subject, source.image_numbers = "s05", (4, 5)
    assert user.wait_for_step(Step.GREETING).title == user.window.split_page.heading.title == "Hello, Zoë Lệ"
    user.answer_by_touch("That\u2019s not me")
    user.answer_by_touch("Done")

    initial_sample_count = services.gallery.find("Zoë Lệ").samples
    user.answer_by_touch("Use my code")
    user.answer_by_keyboard("zoe le")
    user.answer_by_keyboard(PASSCODE)
    assert user.answer_by_touch("Keep this picture").detail == "The picture is kept."
    assert services.gallery.find("Zoë Lệ").samples == initial_sample_count + 1
    user.answer_by_touch("Done")

    user.answer_by_touch("Forget me")
    user.answer_by_keyboard("zoe le")
    user.answer_by_keyboard(PASSCODE)
    user.answer_by_touch("Erase everything")
    assert services.gallery.people() == []
    expected_kinds = ["enrolled", "checked_in", "checked_in", "undone", "checked_in", "forgotten"]
    assert [event["event"] for event in events] == expected_kinds


def test_first_start_and_registration_by_keyboard_without_camera(open_kiosk, source, tmp_path):
    source.is_unplugged = True
    services = KioskServices(Gallery(tmp_path / "new.db"), OffsetClock())
    user = open_kiosk(services, Step.FIRST_PIN)
    user.answer_by_keyboard(PIN)
    user.answer_by_keyboard(PIN)
    user.wait_until(lambda: "camera is not working" in user.window.current_screen.detail)
    assert "not connected" in user.window.split_page.camera_preview.message
    assert user.answer_by_keyboard().step is Step.NOTICE
    user.press_keys(Key.Key_Tab)
    user.answer_by_keyboard()
    user.answer_by_keyboard("<b>Ada & Co")
    user.answer_by_keyboard("x" + PASSCODE)
    assert user.answer_by_keyboard(PASSCODE).title == "Welcome, <b>Ada & Co"
    assert authenticate_member(services, "<b>Ada & Co", PASSCODE).samples == 0
    user.answer_by_keyboard()
    user.press_keys(Key.Key_Tab, Key.Key_Tab, Key.Key_Tab)
    user.answer_by_keyboard()
    assert user.answer_by_keyboard(PIN).step is Step.OPERATOR
    user.press_keys(Key.Key_Right, Key.Key_Right)
    user.wait_until(user.window.console.roll_call_page.isVisible)
    user.tap_buttons("Log")
    user.wait_until(lambda: user.window.console.log_page.table.table_model.items)
    user.press_keys(Key.Key_Escape)
    user.wait_for_step(Step.WELCOME)
    assert user.window.console is None


def test_still_images_of_a_directory_are_reported(user):
    assert not user.window._error_banner.isVisible()
    user.window.recognition.set_source(open_source(IMAGE_DIRECTORY / "orl" / "s05"))
    user.wait_until(lambda: "a still image" in user.window._error_banner.text)


def test_idle_timeout_clears_input_fields(user, services):
    user.answer_by_touch("Use my code")
    user.answer_by_keyboard("Ada")
    user.press_keys(*PASSCODE)
    resets_processed = []  # each key press has queued a reset of the idle timer
    user.window.controller.state_worker.submit_job(list, resets_processed.append)
    user.wait_until(lambda: resets_processed)
    services.clock.offset_seconds += TIMEOUT_SECONDS + 31
    user.wait_for_step(Step.WELCOME)
    fields = user.window.findChildren(QLineEdit)
    assert fields and not any(field.text() or field.isUndoAvailable() for field in fields)


def test_leaving_full_screen_and_quitting_require_pin(open_kiosk, services):
    user = open_kiosk(services, full_screen=True)
    window = user.window
    window.showNormal()
    user.wait_until(window.isFullScreen)
    window.showMinimized()
    user.wait_until(lambda: window.isFullScreen() and not window.isMinimized())
    window.close()
    user.wait_for_step(Step.PIN)
    assert window.isVisible() and "not the PIN" in user.answer_by_keyboard("135790").error_message
    user.answer_by_keyboard(PIN)
    user.open_tab(SETTINGS_TAB)
    user.tap_buttons("Leave full screen")
    user.qtbot.wait(50)
    assert not window.isFullScreen()
    user.answer_by_touch("Lock")
    assert window.isFullScreen()
    unlock_console(user)
    user.open_tab(SETTINGS_TAB)
    user.tap_buttons("Quit")
    assert not window.isVisible()


def test_unexposed_window_is_remapped(open_kiosk, services):
    user = open_kiosk(services, full_screen=True)
    handle = user.window.windowHandle()
    handle.isExposed = lambda: False  # the offscreen platform has no window manager to hide it
    with user.qtbot.waitSignal(handle.visibleChanged, check_params_cb=bool, timeout=TIMEOUT_MS):
        pass
    assert user.window.isFullScreen()


@pytest.mark.parametrize(("platform_name", "expected_changes"), [("xcb", [False, True]), ("wayland", [])])
def test_unexposed_window_is_not_remapped_on_wayland(
    open_kiosk, services, monkeypatch, platform_name, expected_changes
):
    window, visibility_changes = open_kiosk(services, full_screen=True).window, []
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: platform_name)
    window.windowHandle().isExposed = lambda: False  # as while a Wayland compositor idles
    window.windowHandle().visibleChanged.connect(visibility_changes.append)
    window._watchdog_timer.timeout.emit()
    assert visibility_changes == expected_changes


@pytest.mark.parametrize("setter_name", ["setKeyboardGrabEnabled", "setMouseGrabEnabled"])
def test_input_is_grabbed_while_locked_even_out_of_service(open_kiosk, services, setter_name):
    user, grab_states = open_kiosk(services, full_screen=True), []
    setattr(user.window.windowHandle(), setter_name, grab_states.append)
    unlock_console(user)
    assert not grab_states[-1]
    user.answer_by_touch("Lock")
    assert grab_states[-1]
    Path(services.gallery.label).unlink()
    user.wait_for_step(Step.OUT_OF_SERVICE)
    assert grab_states[-1]
    assert unlock_console(user) and not grab_states[-1]


def test_print_is_prompted_and_turning_head_is_greeted(open_kiosk, services, source):
    save_settings(services, KioskSettings(liveness=LivenessCheck.TURN))
    add_subject_samples(services, register_test_member(services, "Ada"), "s05")
    source.subject, source.image_numbers = "s05", (1,)
    user = open_kiosk(services)
    user.wait_until(lambda: user.window.split_page.camera_preview.cue)
    source.is_turning = True
    assert user.wait_for_step(Step.GREETING).title == "Hello, Ada"


def test_frames_continue_while_database_calls_block(open_kiosk, services, source, monkeypatch):
    add_subject_samples(services, register_test_member(services, "Ada"), "s05")
    services.clock.offset_seconds += SECONDS_PER_DAY
    user, results, is_blocked, is_released = open_kiosk(services), [], threading.Event(), threading.Event()

    def block_then_time_out(*_):
        is_blocked.set()
        is_released.wait(TIMEOUT_MS / 1000)
        raise GalleryUnavailableError("Cannot reach the gallery.")

    with monkeypatch.context() as patch:
        patch.setattr(services.gallery, "change", block_then_time_out)
        source.subject = "s05"
        user.wait_until(is_blocked.is_set)
        user.window.recognition.result_ready.connect(results.append)
        user.wait_until(lambda: len(results) > 10)
        assert user.window.current_screen.step is Step.WELCOME
        is_released.set()
        assert user.wait_for_step(Step.GREETING).detail.startswith("Checked in")
        user.wait_until(user.window.offline_banner.isVisible)
    user.wait_until(lambda: not user.window.offline_banner.isVisible())
    assert [check_in.method for check_in in list_check_ins(services.gallery)] == ["enrollment", "face"]


def test_inactive_window_is_reactivated(open_kiosk, services, qtbot):
    user = open_kiosk(services, full_screen=True)
    user.window._watchdog_timer.blockSignals(True)  # it could reactivate the window between two polls
    qtbot.addWidget(other := QLineEdit())
    other.show()
    other.activateWindow()
    user.wait_until(other.isActiveWindow)
    user.window._watchdog_timer.blockSignals(False)
    user.wait_until(user.window.isActiveWindow)


def test_console_is_usable_by_keyboard(user, services):
    register_test_member(services, "Ada")
    console = unlock_console(user)
    user.wait_until(lambda: console.people_panel.table.model.items)

    def focus_and_press(widget, key=Key.Key_Return):
        user.wait_until(lambda: widget.hasFocus() or user.press_keys(Key.Key_Tab))
        user.press_keys(key)

    focus_and_press(console.people_panel.table.view, Key.Key_Down)
    focus_and_press(user.find_buttons("New code")[0])
    assert console.prompt_bar.input_field.hasFocus()
    user.press_keys(Key.Key_Escape)
    assert not console.prompt_bar.isVisible()
    details = console.people_panel.details
    focus_and_press(details.forget_button)
    assert details.cancel_button.hasFocus()
    focus_and_press(details.confirm_button)
    user.wait_until(lambda: not services.gallery.people())


def test_locking_clears_pixmap_cache(user):
    unlock_console(user)
    assert QPixmapCache.insert("a face", QPixmap(40, 40))
    user.tap_buttons("Lock")
    user.wait_for_step(Step.WELCOME)
    assert not QPixmapCache.find("a face", QPixmap())


def test_small_screen_keeps_names_and_focused_field_visible(user, services):
    register_test_member(replace(services, station="The side door of the old gymnasium, " * 5), "Ada Lovelace")
    console = unlock_console(user)
    console.attendance_tab.show_section("Log")
    for tab, table in ((PEOPLE_TAB, console.people_panel.table.view), (ATTENDANCE_TAB, console.log_page.table)):
        user.open_tab(tab)
        user.wait_until(lambda table=table: table.table_model.items)
        user.qtbot.wait(1)
        assert table.columnWidth(0) > table.width() / 4 + 80 and not table.horizontalScrollBar().maximum()
    user.open_tab(SETTINGS_TAB)
    user.tap_buttons("Notice")
    user.tap_widget(days_field := console.notice_form.days_field)
    user.wait_until(console.keyboard.isVisible)
    user.qtbot.wait(1)
    assert days_field.visibleRegion().boundingRect() == days_field.rect()


def test_impostor_sample_requires_approval(user, services, source):
    ada, source.image_numbers = register_test_member(services, "Ada"), (1,)
    add_subject_samples(services, ada, "s05")
    services.clock.offset_seconds += SECONDS_PER_DAY
    show_subject(user, source, "s22")
    user.answer_by_touch("Use my code")
    user.answer_by_keyboard("Ada")
    user.answer_by_keyboard(PASSCODE)
    assert "operator" in user.answer_by_touch("Keep this picture").detail
    user.answer_by_touch("Done")
    console = unlock_console(user)
    user.open_tab(APPROVALS_TAB)
    user.wait_until(lambda: console.approvals_page.comparison)
    assert (
        console.tab_bar.tabText(APPROVALS_TAB) == "Approvals (1)" and console.approvals_page.cards[1].image is not None
    )
    user.tap_buttons("Reject and erase")
    user.wait_until(lambda: console.tab_bar.tabText(APPROVALS_TAB) == "Approvals")
    assert list_pending_samples(services) == [] and services.gallery.get_person(ada.id).samples == 3


def test_conflicting_identity_is_shown_without_camera(open_kiosk, services, source):
    source.is_unplugged, grace = True, register_test_member(services, "Grace")
    add_subject_samples(services, grace, "s05")
    submit_sample(
        services,
        register_test_member(services, "Ada").id,
        services.gallery.get_first_crop(grace.id),
        PatchMethod(),
        EMPTY_SNAPSHOT,
    )
    user = open_kiosk(services)
    page = unlock_console(user).approvals_page
    user.wait_until(lambda: page.comparison)
    assert page.hint_label.text().endswith("another person on record: Grace.")


def test_operator_erasure_publishes_event(user, services, events):
    ada = register_test_member(services, "Ada")
    events.clear()
    panel = unlock_console(user).people_panel
    user.wait_until(lambda: panel.table.model.items)
    panel.table.select_person(ada.id)
    panel.details.name_field.setText("Edith")
    user.tap_buttons("Rename")
    user.wait_until(lambda: panel.details.person.name == "Edith")
    user.tap_buttons("Erase person", "Erase")
    user.answer_by_touch("Lock")
    user.wait_until(lambda: events)
    assert [(event["event"], event["person_id"]) for event in events] == [("forgotten", ada.id)]


def test_double_tap_approves_only_one_sample(user, services):
    for name in ("Ada", "Grace"):
        submit_sample(services, register_test_member(services, name).id, make_crop(7), PatchMethod(), EMPTY_SNAPSHOT)
    page = unlock_console(user).approvals_page
    user.open_tab(APPROVALS_TAB)
    user.wait_until(lambda: page.comparison)
    user.tap_widget(page.approve_button, delay_ms=1)
    user.wait_until(lambda: page.comparison and page.comparison.item.name == "Grace")
    user.tap_widget(page.approve_button, delay_ms=1)
    assert page.comparison and [sample.name for sample in list_pending_samples(services)] == ["Grace"]


def test_press_started_before_greeting_does_not_undo_check_in(user, services, source):
    add_subject_samples(services, register_test_member(services, "Ada"), "s05")
    (button,) = user.find_buttons("Use my code")
    answers = []
    user.window.split_page.answered.connect(lambda *answer: answers.append(answer))
    QTest.mousePress(button, Qt.MouseButton.LeftButton)
    source.subject = "s05"
    user.wait_for_step(Step.GREETING)
    QTest.mouseRelease(button, Qt.MouseButton.LeftButton)
    assert button.text() == Choice.NOT_ME and answers == []


def test_operator_edits_notice_settings_and_pin(user, services):
    console = unlock_console(user)
    user.open_tab(SETTINGS_TAB)
    user.tap_buttons("Notice")
    user.wait_until(console.notice_form.text_editor.toPlainText)
    console.notice_form.text_editor.setPlainText("<i>Our own words")
    console.notice_form.days_field.setText("30")
    user.tap_buttons("Publish")
    user.wait_until(lambda: get_current_notice(services).version == 2)
    user.wait_until(lambda: console.prompt_bar.banner.text)
    user.tap_buttons("Camera", "Strict", "Visitors", "30 min")
    user.wait_until(
        lambda: load_settings(services).cooldown_minutes == 30 and user.window.recognition.strictness == "strict"
    )
    assert not console.prompt_bar.banner.isVisible(), "the banner would cover a row"
    user.tap_buttons("Station", "Change PIN")
    user.press_keys(*"135790", Key.Key_Return, *"135790", Key.Key_Return)
    user.wait_until(lambda: console.prompt_bar.banner.text == "The PIN is changed.")
    verify_pin(services, "135790")
    user.answer_by_touch("Lock")
    user.answer_by_touch("Register")
    assert user.window.notice_page.text_view.toPlainText().startswith(
        "<i>Our own words\n\nEverything is erased after 30 days"
    )


def test_erasure_after_clock_jump_requires_confirmation(user, services):
    publish_notice(services, "Words", 30)
    register_test_member(services, "Ada")
    services.clock.offset_seconds += 400 * SECONDS_PER_DAY
    console = unlock_console(user)
    user.wait_until(lambda: "1 person" in console.overdue_banner.text)
    assert services.gallery.people()
    user.tap_buttons("Erase them")
    user.wait_until(lambda: not services.gallery.people())


@pytest.mark.parametrize("size", [(800, 480), (480, 800), (1920, 1080), (3840, 2160)])
def test_buttons_are_unclipped_disjoint_and_touch_sized(open_kiosk, services, source, size):
    source.is_unplugged = True
    submit_sample(services, register_test_member(services, "Ada").id, make_crop(7), PatchMethod(), EMPTY_SNAPSHOT)
    user = open_kiosk(services)
    window = user.window
    window.resize(*size)

    def check_buttons():
        QApplication.processEvents()
        buttons = [button for button in window.findChildren(QAbstractButton) if button.isVisible()]
        rects = [QRect(button.mapTo(window, button.rect().topLeft()), button.size()) for button in buttons]
        assert (window.width(), window.height()) == size and buttons
        for button, rect in zip(buttons, rects, strict=True):
            assert window.rect().contains(rect) and rect.height() >= min(size) / 18, button.text()
            lines = button.text().split("\n")
            assert len(lines) == 1 or len(lines) * button.fontMetrics().height() <= rect.height(), button.text()
            assert max(map(button.fontMetrics().horizontalAdvance, lines)) < rect.width(), button.text()
            assert sum(rect.intersects(other) for other in rects) == 1, button.text()

    for texts in (("Register",), ("I agree",), ("A", "Next"), ("Cancel",)):
        user.answer_by_touch(*texts)
        check_buttons()
    tab_bar = unlock_console(user).tab_bar
    for tab in range(4):
        user.open_tab(tab)
        check_buttons()
    user.wait_until(lambda: "(1)" in tab_bar.tabText(APPROVALS_TAB))
    assert tab_bar.sizeHint().width() <= tab_bar.width()


def test_passcode_check_in_during_descriptor_rebuild(open_kiosk, services, monkeypatch):
    for identity, name in enumerate(["Ada", "Grace"]):
        register_test_member(services, name, identity)
    may_finish, store_entries = threading.Event(), descriptor_cache._store_unchanged_entries
    stored_batches = []

    def store_second_batch_late(*arguments):
        assert not stored_batches or may_finish.wait(TIMEOUT_MS / 1000)
        stored_batches.append(store_entries(*arguments))

    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 1)
    monkeypatch.setattr(descriptor_cache, "_store_unchanged_entries", store_second_batch_late)
    user = open_kiosk(services)
    assert "being updated (50%)" in user.window.current_screen.detail and not user.find_buttons("Register")
    assert user.window.split_page.camera_preview.rebuild_percent == 50
    assert user.find_buttons("Use my code")[0].property("role") == "primary"
    user.wait_until(lambda: user.find_buttons("Forget me")[0].y() == user.find_buttons("Operator")[0].y())
    user.answer_by_touch("Use my code")
    user.answer_by_keyboard("Grace")
    assert user.answer_by_keyboard(PASSCODE).step is Step.GREETING
    user.answer_by_touch("Done")
    may_finish.set()
    user.wait_until(lambda: user.find_buttons("Register"))
    assert user.window.split_page.camera_preview.rebuild_percent is None
