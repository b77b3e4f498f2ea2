"""Validation, storage and archiving of the settings, on both database backends."""

import pytest
from support.gallery import make_crop
from support.kiosk import (
    PASSCODE,
    PIN,
    dump_all_tables,
    get_validation_message,
    register_test_member,
    submit_test_sample,
)

from eigenblock.core.gallery.archive import export_archive, import_archive
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.notices import get_current_notice, publish_notice
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import DetectionRange, KioskSettings, load_settings, save_settings


def test_archive_round_trip_includes_kiosk_data(services, tmp_path):
    set_pin(services, PIN)
    save_settings(
        services, KioskSettings(title="Chess club", cooldown_minutes=30, strictness="strict", detection_range="near")
    )
    submit_test_sample(services, register_test_member(services, "Ada", identity=1), make_crop(7))
    export_archive(services.gallery, tmp_path / "all.zip")
    with Gallery(tmp_path / "copy.db") as copy:
        import_archive(copy, tmp_path / "all.zip")
        assert dump_all_tables(copy) == dump_all_tables(services.gallery) | {"guesses": set()}
        assert authenticate_member(KioskServices(copy), "Ada", PASSCODE).name == "Ada"
        assert load_settings(KioskServices(copy)).detection_range is DetectionRange.NEAR


def test_missing_keys_get_defaults_and_unknown_keys_are_ignored(services):
    with services.begin_transaction() as transaction:
        transaction.settings.set_value("settings", {"reach": "far", "future_key": 1})
    assert load_settings(services) == KioskSettings(detection_range=DetectionRange.FAR)


@pytest.mark.parametrize("update", [{"cooldown_minutes": -1}, {"title": "x" * 61}, {"strictness": "loose"}])
def test_invalid_settings_are_not_saved(services, update):
    (key,) = update
    assert key in get_validation_message(save_settings, services, KioskSettings().model_copy(update=update))
    assert load_settings(services) == KioskSettings()


def test_save_retains_concurrent_changes_and_unknown_keys(services):
    with services.begin_transaction() as transaction:
        transaction.settings.set_value("settings", {"strictness": "normal", "future_key": 1})
    stale = load_settings(services)
    save_settings(services, KioskSettings(strictness="strict", detection_range="far"))
    saved = save_settings(services, stale.model_copy(update={"title": "Chess club"}))
    assert (saved.title, saved.strictness, saved.detection_range) == ("Chess club", "strict", "far")
    with services.gallery.read() as repositories:
        assert repositories.settings.get_value("settings")["future_key"] == 1


def test_notice_merges_concurrent_edits_and_rejects_conflicts(services):
    base = get_current_notice(services)
    publish_notice(services, base.text, 30, base)
    merged = publish_notice(services, "New text", base.retention_days, base)
    assert (merged.text, merged.retention_days) == ("New text", 30)
    assert "Another station" in get_validation_message(publish_notice, services, "Other text", 30, base)
    assert get_current_notice(services) == merged
