"""Gallery polling, the out-of-service state, and the operator PIN."""

from dataclasses import replace
from pathlib import Path

from support.kiosk import ADA, PASSCODE, PIN, FakeClock, VisitorSimulator

from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import DetectionRange, KioskSettings, save_settings


def test_settings_changes_from_other_station_apply(simulator):
    save_settings(simulator.services, KioskSettings(title="Chess club", detection_range=DetectionRange.FAR))
    assert simulator.show_faces(seconds=1.5).title == "Chess club"
    assert simulator.show_faces(replace(ADA, scale=0.6)).title == "Hello, Ada"


def test_unusable_gallery_suspends_service(simulator, events, monkeypatch):
    def raise_error(*_):
        raise GalleryError("Cannot use the gallery.")

    with monkeypatch.context() as patch:
        patch.setattr(simulator.services.gallery, "change", raise_error)
        assert simulator.show_faces(ADA, until=Step.MESSAGE).title == "That did not go through"
        patch.setattr(simulator.services.gallery, "read", raise_error)
        screen = simulator.show_faces(ADA, seconds=3)
        assert screen.step is Step.OUT_OF_SERVICE and "Cannot use" in screen.detail
        assert simulator.select_choice(Choice.CANCEL).step is Step.OUT_OF_SERVICE and events == []
    assert simulator.show_faces(ADA, seconds=2).detail == "Checked in at 09:30."


def test_first_start_requires_pin_and_operator_screen_times_out(tmp_path):
    visitor = VisitorSimulator(KioskServices(Gallery(tmp_path / "new.db"), FakeClock()))
    assert visitor.select_choice(Choice.CANCEL).step is Step.FIRST_PIN
    assert "6 to 12" in visitor.enter_text(PASSCODE).error_message
    assert visitor.enter_text(PIN, PIN).step is Step.WELCOME
    visitor.select_choice(Choice.OPERATOR)
    assert visitor.enter_text("135790").step is Step.PIN
    assert visitor.enter_text(PIN).step is visitor.advance_time(119).step is Step.OPERATOR
    assert visitor.advance_time(2).step is Step.WELCOME


def test_missing_gallery_does_not_prompt_for_new_pin(simulator):
    file = Path(simulator.services.gallery.label)
    simulator.services.gallery.close()
    moved = file.rename(file.with_name("moved.db"))
    assert simulator.advance_time(2).step is simulator.select_choice(Choice.CANCEL).step is Step.OUT_OF_SERVICE
    moved.replace(file)
    assert simulator.advance_time(2).step is Step.WELCOME


def test_start_with_missing_gallery_requires_known_pin(sqlite_services):
    file = Path(sqlite_services.gallery.label)
    file.unlink()
    visitor = VisitorSimulator(sqlite_services)
    assert visitor.screen.step is Step.OUT_OF_SERVICE and not file.exists()
    visitor.select_choice(Choice.OPERATOR)
    assert visitor.enter_text("135790").step is Step.PIN
    assert visitor.enter_text(PIN).step is Step.OPERATOR
    visitor.select_choice(Choice.CANCEL)
    set_pin(sqlite_services, "135790")  # as --reset-pin does
    assert visitor.advance_time(2).step is Step.WELCOME


def test_invalid_stored_setting_is_reported_on_screen(visitor):
    with visitor.services.begin_transaction() as transaction:
        transaction.settings.set_value("settings", {"reach": "infinite"})
    screen = visitor.advance_time(2)
    assert screen.step is Step.OUT_OF_SERVICE and "'infinite' for settings.reach" in screen.detail
