"""The operator's screens, by touch, through the real window."""

import shutil
import stat
from dataclasses import replace
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtPrintSupport import QPrinter, QPrinterInfo
from PySide6.QtWidgets import QPushButton
from support.gallery import make_crop
from support.kiosk import PASSCODE, register_test_member
from support.kiosk_window import add_subject_samples
from support.operator_console import OperatorSimulator, read_csv

from eigenblock.app.kiosk.operator import file_dialog
from eigenblock.app.kiosk.operator.attendance import log_page, roll_call_page
from eigenblock.app.kiosk.operator.attendance.entry_editor import parse_time
from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.gallery import schema
from eigenblock.core.gallery.backups.manager import BackupManager
from eigenblock.core.gallery.repositories import check_ins
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.attendance.roll_call import render_roll_call
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.logo import load_logo
from eigenblock.core.kiosk.members import Consent, authenticate_member
from eigenblock.core.kiosk.membership.claims import find_by_claim_code
from eigenblock.core.kiosk.membership.registrations import request_registration
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.settings import KioskSettings, load_settings, save_settings
from eigenblock.resources import RESOURCE_DIRECTORY


@pytest.fixture
def services(sqlite_services):
    return sqlite_services


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """The directory in which each file dialog opens."""
    (path := tmp_path / "drive").mkdir()
    monkeypatch.setattr(file_dialog, "list_drives", lambda: [file_dialog.DirectoryEntry("Drive", path, True)])
    monkeypatch.setattr(QLocale, "system", QLocale.c)
    return path


@pytest.fixture
def operator(qtbot, services, drive):
    start_qt()
    operator = OperatorSimulator(qtbot, KioskWindow(services, None, full_screen=False))
    qtbot.addWidget(operator.window, before_close_func=KioskWindow.shut_down)
    operator.window.show()
    operator.unlock_console()
    return operator


def add_person(services, name, *hours_and_directions):
    """Add a person with entries at the given numbers of hours before now."""
    with services.begin_transaction() as transaction:
        person = transaction.add_person(name)
    for hours, direction in hours_and_directions:
        with services.gallery.change(services.clock.now() - timedelta(hours=hours)) as transaction:
            transaction.add_check_in(person, "face", "door", direction=direction)
    return person


def select_person(operator, name):
    operator.console.people_panel.reload_people()
    operator.tap_row(operator.console.people_panel.table.view, name)


def open_member_list(operator, path, content):
    path.write_bytes(content)
    operator.tap_buttons("Import")
    operator.tap_row(operator.subpage.table, path.name)
    operator.wait_for_jobs()


def test_import_previews_bad_rows_then_exports_codes(operator, services, drive):
    shutil.copy(RESOURCE_DIRECTORY / "pictures" / "grace_hopper.jpg", drive)
    content = b"Name;Member ID;Group;Photo\nAda;007;Seniors;\nGrace;008;;grace_hopper.jpg\nEdith;007;;\nMary;9;;no.jpg"
    open_member_list(operator, drive / "members.csv", content)
    rows = operator.read_rows(operator.subpage.table)
    expected_results = [("4", "Skipped"), ("5", "No photo"), ("2", "New"), ("3", "New, photo"), ("5", "New")]
    assert [(row[1], row[-1]) for row in rows] == expected_results and not services.gallery.people()
    operator.tap_buttons("Import 3 rows")
    operator.wait_for_message("3 new, 0 updated, 0 unchanged, 1 skipped")
    operator.tap_buttons("One-time codes", "Export")
    codes = read_csv(operator.save_file())
    assert [find_by_claim_code(services, row["One-time code"]).member_id for row in codes] == ["007", "9"]


def test_one_time_code_of_one_person_is_shown_and_renewed(operator, services):
    ada = add_person(services, "Ada")
    select_person(operator, "Ada")
    codes = []
    for button_texts in (("More", "One-time code"), ("One-time code",), ("Renew",)):
        operator.tap_buttons(*button_texts)
        operator.wait_for_jobs()
        codes.append(operator.console.prompt_bar.question_label.text().split()[-1])
    assert codes[0] == codes[1] != codes[2] and find_by_claim_code(services, codes[2]) == ada


def test_import_offers_encodings_and_reports_missing_header(operator, drive):
    open_member_list(operator, drive / "prices.csv", b"Item,Price\nTea,2")
    assert "prices.csv" in operator.console.prompt_bar.banner.text and not operator.console.subpages
    open_member_list(operator, drive / "old.csv", "Name\nZoë".encode("windows-1252"))
    operator.tap_buttons("Western")
    operator.wait_for_jobs()
    assert operator.read_rows(operator.subpage.table)[0][0] == "Zoë"


def test_record_page_edits_membership_and_withdraws_face(operator, services):
    ada, grace = register_test_member(services, "Ada"), add_person(services, "Grace")
    with services.begin_transaction() as transaction:
        transaction.add_samples(ada.id, [make_crop(1)])
        transaction.people.update_fields(grace.id, member_id="008")
    select_person(operator, "Ada")
    operator.tap_buttons("More")
    operator.fill_field(operator.subpage.group_field, "Seniors")
    for member_id, expected_message in (("008", "Grace already has"), ("007", "saved")):
        operator.fill_field(operator.subpage.member_id_field, member_id)
        operator.tap_buttons("Done")
        operator.wait_for_message(expected_message)
    operator.tap_buttons("Export data")
    assert operator.save_file().stat().st_size
    operator.tap_buttons("Withdraw face", "Erase pictures")
    operator.wait_for_message("are erased")
    person = authenticate_member(services, "Ada", PASSCODE)
    assert (person.member_id, person.group, person.samples) == ("007", "Seniors", 0)
    operator.tap_buttons("Back")
    operator.fill_field(operator.console.people_panel.table.search_field, "sen")
    assert [row[0] for row in operator.read_rows(operator.console.people_panel.table.view)] == ["Ada  ·  007"]


def test_record_page_retains_field_changed_at_another_station(operator, services):
    ada = add_person(services, "Ada")
    select_person(operator, "Ada")
    operator.tap_buttons("More")
    with services.begin_transaction() as transaction:
        transaction.people.update_fields(ada.id, member_id="007")
    operator.fill_field(operator.subpage.group_field, "Seniors")
    operator.tap_buttons("Done")
    operator.wait_for_message("saved")
    person = services.gallery.get_person(ada.id)
    assert (person.member_id, person.group) == ("007", "Seniors")
    assert operator.subpage.member_id_field.text() == "007"


def test_duplicates_are_suggested_by_name_and_face_and_merged(operator, services):
    for name in ("Ada", "A. Lovelace"):
        services.clock.advance(1)
        add_subject_samples(services, add_person(services, name, (1, None)), "s05")
    for name in ("Grace", "GRACE"):
        services.clock.advance(1)
        add_person(services, name)
    operator.tap_buttons("Duplicates")
    table = operator.subpage.table
    assert operator.read_rows(table) == [["Ada", "Face"], ["Grace", "Name"]]
    operator.tap_row(table, "Ada")
    operator.tap_buttons("Swap", "Merge", "Merge records")
    assert operator.read_rows(table) == [["Grace", "Name"]]
    assert [entry.name for entry in list_check_ins(services.gallery)] == ["A. Lovelace"] * 2
    operator.tap_buttons("Back")
    select_person(operator, "GRACE")
    operator.tap_buttons("More", "Merge a duplicate")
    operator.tap_row(operator.subpage.table.view, "Grace")
    operator.tap_buttons("Next", "Merge", "Merge records")
    operator.wait_for_message("Merged Grace into GRACE")
    assert [person.name for person in services.gallery.people()] == ["A. Lovelace", "GRACE"]


def test_pending_registrations_are_approved_or_rejected(operator, services):
    add_person(services, "Ada")
    operator.open_page("Settings", "Visitors", "With approval")
    operator.wait_until(lambda: load_settings(services).registration == "approval")
    for name in ("ADA", "Grace"):
        services.clock.advance(1)
        request_registration(services, Consent(get_current_notice(services), 1e9), name, PASSCODE)
    operator.open_page("Approvals")
    operator.wait_for_jobs()
    assert operator.console.approvals_page.hint_label.text().endswith("on record: Ada.")
    operator.tap_buttons("Reject and erase", "Approve")
    assert operator.read_rows(operator.console.approvals_page.table) == []
    assert [person.name for person in services.gallery.people()] == ["Ada", "Grace"]


def test_roll_call_is_listed_printed_and_saved(operator, services, drive, monkeypatch):
    add_person(services, "Ada", (1, "in"))
    add_person(services, "Grace", (2, "in"), (1, "out"))
    add_person(services, "Edith", (30, "in"))
    operator.open_page("Attendance")
    rows = operator.read_rows(operator.console.roll_call_page.table)
    assert [(row[0], row[-1]) for row in rows] == [("Ada", "Here"), ("Edith", "No check-out")]
    monkeypatch.setattr(QPrinterInfo, "defaultPrinter", QPrinterInfo)
    monkeypatch.setattr(QPrinterInfo, "availablePrinters", list)
    operator.tap_buttons("Print")
    operator.wait_for_message("no printer")
    (printer := QPrinter()).setOutputFileName(str(drive / "printed.pdf"))
    monkeypatch.setattr(roll_call_page, "open_default_printer", lambda: printer)
    operator.tap_buttons("Print")
    operator.wait_for_message("Sent")
    operator.tap_buttons("Save PDF")
    saved_path = operator.save_file()
    for path in (drive / "printed.pdf", saved_path):
        assert b"/Font" in path.read_bytes() and path.read_bytes().rstrip().endswith(b"%%EOF")
    assert stat.S_IMODE(saved_path.stat().st_mode) == 0o600


def test_offline_roll_call_lists_the_replica(operator, services, tmp_path, monkeypatch):
    add_person(services, "Ada", (1, "in"))
    replica_services = replace(services, gallery=Gallery(tmp_path / "replica.db"))
    add_person(replica_services, "Grace", (1, "in"))
    offline_failover = SimpleNamespace(is_offline=True, local_services=replica_services)
    operator.console.context.flow_context = replace(operator.console.context.flow_context, failover=offline_failover)
    operator.open_page("Attendance")
    assert [row[0] for row in operator.read_rows(operator.console.roll_call_page.table)] == ["Grace"]
    assert "offline" in operator.console.roll_call_page.summary_label.text()
    pages = []
    monkeypatch.setattr(
        roll_call_page, "paint_roll_call", lambda roll_call, _: pages.append(render_roll_call(roll_call))
    )
    operator.tap_buttons("Save PDF")
    operator.save_file()
    assert "offline" in pages[0]


def test_monthly_exports_share_no_week(operator, services):
    ada = add_person(services, "Ada")
    for day in ("02-23", "03-02", "03-23", "03-30", "04-06"):
        for direction, hour in (("in", 10), ("out", 11)):
            with services.gallery.change(datetime.fromisoformat(f"2026-{day}T{hour}:00Z")) as transaction:
                transaction.add_check_in(ada, "face", "door", direction=direction)
    operator.open_page("Attendance", "Hours")
    for month, expected_days in ((3, ["2026-03-02", "2026-03-23"]), (4, ["2026-03-30", "2026-04-06"])):
        operator.console.hours_page.date_stepper.set_day(date(2026, month, 15))
        operator.tap_buttons("Export CSV", "Month")
        assert [row["Week start"] for row in read_csv(operator.save_file())] == expected_days


def test_missing_check_out_is_flagged_added_corrected_and_voided(operator, services):
    console, arrival = (
        operator.console,
        services.clock.now().astimezone().replace(hour=9, minute=0) - timedelta(weeks=1),
    )
    with services.gallery.change(arrival) as transaction:
        transaction.add_check_in(transaction.add_person("Ada"), "face", "door", direction="in")
    operator.open_page("Attendance", "Hours", "←", "Flagged (1)")
    operator.tap_row(console.hours_page.unpaired_table, "Ada")
    operator.tap_buttons("Add missing entry", "Save")
    operator.wait_for_message("hours and minutes")
    operator.fill_field(operator.subpage.time_field, "1130")
    operator.tap_buttons("Save")
    operator.wait_for_message("Enter a reason")
    operator.fill_field(operator.subpage.reason_field, "side door")
    operator.tap_buttons("Save", "Export CSV", "Week")
    assert [(row["Hours"], row["Missing check-outs"]) for row in read_csv(operator.save_file())] == [("2.50", "0")]
    operator.tap_buttons("Log", "All days")
    operator.tap_row(console.log_page.table, "Out")
    operator.tap_buttons("Correct")
    operator.fill_field(operator.subpage.time_field, "12:00")
    operator.fill_field(operator.subpage.reason_field, "typo")
    operator.tap_buttons("Save", "Hours")
    assert operator.read_rows(console.hours_page.table) == [["Ada", "3.00", "1", ""]]
    operator.tap_buttons("Log")
    operator.tap_row(console.log_page.table, "Out")
    operator.tap_buttons("Void", *"no", "Void entry")
    operator.wait_for_message("voided")
    operator.tap_buttons("Audit trail")
    changes = {row[1]: row[3] for row in operator.read_rows(console.audit_page.table)}
    assert changes == {"Added": "side door", "Corrected": "typo", "Voided": "no"}
    operator.tap_row(console.audit_page.table, "Corrected")
    assert all(text in console.audit_page.detail_label.text() for text in ("11:30", "12:00"))


@pytest.mark.parametrize("text", ["", "9", "24:00", "9:60", "9:3", "noon"])
def test_incomplete_time_is_rejected(text):
    with pytest.raises(ValueError):
        parse_time(text)


@pytest.mark.parametrize("max_index_lookups", [0, 200])
def test_log_limits_rows_but_exports_all_matches(operator, services, monkeypatch, max_index_lookups):
    monkeypatch.setattr(log_page, "MAX_ROW_COUNT", 2)
    monkeypatch.setattr(check_ins, "MAX_INDEX_LOOKUPS", max_index_lookups)
    add_person(services, "Ada", (72, "in"), (48, "in"), (47, "out"))
    add_person(services, "Grace", (0, "in"))
    operator.open_page("Attendance", "Log", "All days")
    operator.fill_field(operator.console.log_page.search_field, "ad")
    operator.tap_buttons("Done")
    assert [(row[0], row[2]) for row in operator.read_rows(operator.console.log_page.table)] == [
        ("Ada", "Out"),
        ("Ada", "In"),
    ]
    operator.tap_buttons("Export CSV")
    assert [row["Name"] for row in read_csv(operator.save_file())] == ["Ada"] * 3


def test_namesakes_have_separate_codes_and_logs(operator, services):
    ada = register_test_member(services, "Ada")
    register_test_member(services, "\u0410da", passcode="1357")
    select_person(operator, display_name := f"Ada (id {ada.id[:8]})")
    operator.tap_buttons("New code", *"8642", "Done")
    operator.wait_for_message("The code is set.")
    assert authenticate_member(services, "Ada", "8642") == ada
    operator.tap_buttons("Log")
    assert [row[0] for row in operator.read_rows(operator.console.log_page.table)] == [display_name]


def test_file_dialog_navigates_validates_and_confirms_replacement(operator, services, drive):
    add_person(services, "Ada", (0, None))
    (drive / "reports").mkdir()
    (path := drive / "reports" / "old.csv").write_text("old")
    operator.open_page("Attendance", "Log", "Export CSV")
    operator.tap_row((dialog := operator.subpage).table, "reports")
    operator.fill_field(dialog.name_field, "../old")
    operator.tap_buttons("Save")
    operator.wait_for_message("without")
    operator.fill_field(dialog.name_field, "old")
    operator.tap_buttons("Save", "Cancel")
    assert path.read_text() == "old"
    operator.tap_buttons("Save", "Replace")
    operator.wait_for_message("Saved")
    assert read_csv(path)[0]["Name"] == "Ada"
    operator.tap_buttons("Export CSV")
    operator.press_keys(Qt.Key.Key_Escape)
    assert not operator.console.subpages


def test_backups_are_scheduled_moved_created_and_restored(operator, services, drive):
    add_person(services, "Ada", (1, None))
    operator.open_page("Settings", "Backups", "Weekly", "14", "Change folder", "Use this folder", "Back up now")
    operator.wait_for_message("written")
    manager = BackupManager(services.gallery)
    assert (manager.load_settings().interval_hours, manager.load_settings().keep_count) == (168, 14)
    assert manager.list_backups()[0].path.is_relative_to(drive)
    with services.begin_transaction() as transaction:
        transaction.connection.execute(schema.check_ins.delete())  # a loss, which leaves no tombstone
    operator.tap_row(operator.console.backups_page.table, "2")
    operator.tap_buttons("Restore", "Restore backup")
    operator.wait_for_message("and 1 entry")
    assert len(list_check_ins(services.gallery)) == 1
    shutil.rmtree(drive)
    operator.tap_buttons("Back up now")
    operator.wait_for_message("Attach its drive")


def test_logo_is_chosen_and_erased(operator, services, drive):
    shutil.copy(RESOURCE_DIRECTORY / "pictures" / "astronaut.jpg", drive)
    (drive / "broken.png").write_text("not an image")
    operator.open_page("Settings", "Choose image")
    operator.tap_row(operator.subpage.table, "broken.png")
    operator.wait_for_jobs()
    assert operator.console.prompt_bar.banner.text and load_logo(services) is None
    operator.tap_buttons("Choose image")
    operator.tap_row(operator.subpage.table, "astronaut.jpg")
    operator.wait_for_jobs()
    assert load_logo(services) and not operator.console.settings_form.logo_label.pixmap().isNull()
    operator.tap_buttons("Erase logo")
    operator.wait_until(lambda: load_logo(services) is None)


@pytest.mark.parametrize("size", [(800, 480), (480, 800)])
def test_message_is_visible_and_moves_no_button(operator, size):
    def get_button_positions():
        operator.wait_for_jobs()
        buttons = operator.console.findChildren(QPushButton)
        return {button: button.mapTo(operator.window, QPoint()) for button in buttons if button.isVisible()}

    operator.window.resize(*size)
    operator.open_page("Settings", "Notice")
    positions, banner = get_button_positions(), operator.console.prompt_bar.banner
    operator.console.notice_form.days_field.setText("30")
    operator.tap_buttons("Publish")
    operator.wait_for_message("Version 2")
    assert get_button_positions() == positions
    assert banner.visibleRegion().boundingRect() == banner.rect()


def test_settings_retain_and_show_concurrent_changes(operator, services):
    operator.open_page("Settings", "Visitors")
    operator.wait_for_jobs()
    save_settings(services, KioskSettings(title="Go club", registration="closed"))
    operator.tap_buttons("On", "8 h")
    operator.wait_for_jobs()
    assert operator.find_buttons("Closed")[0].isChecked()
    expected = KioskSettings(title="Go club", registration="closed", in_and_out=True, max_visit_hours=8)
    assert load_settings(services).model_dump() == expected.model_dump()


@pytest.mark.parametrize("size", [(800, 480), (480, 800)])
def test_controls_are_named_and_unclipped(operator, services, drive, size):
    operator.window.resize(*size)
    for passcode in (PASSCODE, "1357"):
        register_test_member(services, "Ada", passcode=passcode)
    select_person(operator, "Ada")
    open_member_list(operator, drive / "members.csv", b"Name\nGrace")
    paths_by_tab = {
        "People": ("More", "Merge a duplicate", "Back", "Export data", "Back", "Back", "Duplicates", "Back"),
        "Attendance": ("Who is here", "Hours", "Flagged", "Export CSV", "Audit trail", "Log", "Add", "Back"),
        "Settings": ("Station", "Visitors", "Camera", "Notice", "Backups"),
    }
    operator.verify_controls()
    operator.tap_buttons("Back")
    for tab_title, button_texts in paths_by_tab.items():
        operator.open_page(tab_title)
        for text in button_texts:
            operator.tap_buttons(text)
            operator.verify_controls()
