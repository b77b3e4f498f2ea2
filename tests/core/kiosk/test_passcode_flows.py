"""The flows that authenticate by passcode: check-in and erasure."""

from pathlib import Path

import pytest
from support.kiosk import ADA, GRACE, IMPOSTOR, PASSCODE, dump_all_tables, list_todays_check_ins, register_test_member

from eigenblock.core.kiosk.notices import publish_notice
from eigenblock.core.kiosk.sample_approval import list_pending_samples
from eigenblock.core.kiosk.screens import Choice, Step


def test_passcode_check_in_after_mistyped_name(simulator):
    assert simulator.show_faces(IMPOSTOR, seconds=3).title == "Not recognised"
    simulator.show_faces(seconds=3)
    assert "do not match" in simulator.check_in_by_passcode("Adda").error_message
    assert simulator.select_choice(Choice.BACK).initial_text == "Adda"
    screen = simulator.enter_text("ada", PASSCODE)
    assert (screen.title, screen.crop) == ("Hello, Ada", None), "the previous visitor's crop is not offered"
    assert list_todays_check_ins(simulator) == [("Ada", "code")]


@pytest.mark.parametrize(("choice", "expected_sample_count"), [(Choice.KEEP, 3), (Choice.NO_THANKS, 2), (None, 2)])
def test_sample_is_stored_only_with_consent(simulator, choice, expected_sample_count):
    assert simulator.check_in_by_passcode("Ada", face=ADA).crop is not None
    simulator.select_choice(choice) if choice else simulator.advance_time(16)
    assert (simulator.services.gallery.find("Ada").samples, list_pending_samples(simulator.services)) == (
        expected_sample_count,
        [],
    )


@pytest.mark.parametrize("impostor", [IMPOSTOR, GRACE])
def test_impostor_sample_requires_approval(simulator, impostor):
    simulator.check_in_by_passcode("Ada", face=impostor)
    assert "operator" in simulator.select_choice(Choice.KEEP).detail
    simulator.select_choice(Choice.DONE)
    assert simulator.check_in_by_passcode("Ada", face=impostor).choices == (Choice.DONE,), "one offer per check-in"
    assert simulator.services.gallery.find("Ada").samples == 2
    assert [pending.name for pending in list_pending_samples(simulator.services)] == ["Ada"]


def test_member_without_samples_accepts_notice_before_offer(simulator):
    register_test_member(simulator.services, "Edith")
    notice = publish_notice(simulator.services, "Newer text", 30)
    simulator.advance_time(86400)
    assert simulator.check_in_by_passcode("Edith", face=IMPOSTOR).crop is None
    assert simulator.select_choice(Choice.ADD_FACE).step is Step.NOTICE
    simulator.select_choice(Choice.AGREE)
    simulator.select_choice(Choice.KEEP)
    assert [pending.name for pending in list_pending_samples(simulator.services)] == ["Edith"]
    consents = {
        row.person_id: (row.notice_id, row.consented_at)
        for row in dump_all_tables(simulator.services.gallery)["members"]
    }
    assert consents[simulator.services.gallery.find("Edith").id] == (
        notice.id,
        simulator.services.clock.now().timestamp(),
    )


def test_erasure_removes_all_bytes_from_gallery_files(simulator):
    gallery, name = simulator.services.gallery, "Hypatia Zoë"
    simulator.complete_registration(name, identity=3)
    simulator.advance_time(86400)
    simulator.check_in_by_passcode(name, face=IMPOSTOR)
    simulator.select_choice(Choice.KEEP)
    simulator.select_choice(Choice.DONE)
    person, rows = gallery.find(name), dump_all_tables(gallery)
    person_rows = [row for table in ("samples", "waiting_faces", "members") for row in rows[table] if person.id in row]
    traces = [
        name.encode(),
        *(row.picture[-60:-20] if "picture" in row._fields else row.code_hash.encode() for row in person_rows),
    ]

    def find_stored_traces():
        stored = b"".join(file.read_bytes() for file in Path(gallery.label).parent.iterdir())
        return [trace for trace in traces if trace in stored]

    assert len(find_stored_traces()) > 4
    for final_action in (Choice.CANCEL, Choice.ERASE):
        assert gallery.find(name)
        simulator.select_choice(Choice.FORGET_ME)
        assert "do not match" in simulator.enter_text(name, "1357").error_message
        simulator.enter_text(PASSCODE)
        simulator.select_choice(final_action)
    assert find_stored_traces() == [] and [member.name for member in gallery.people()] == ["Ada", "Grace"]
