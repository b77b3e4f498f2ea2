"""Merging of duplicate records, on both database backends."""

from support.gallery import PatchMethod, enroll_person, make_crop
from support.kiosk import PASSCODE, get_validation_message, register_test_member, submit_test_sample

from eigenblock.core.enrollment import consistency
from eigenblock.core.gallery.archive import export_archive, import_archive
from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.membership.merging import merge_people, suggest_duplicates
from eigenblock.core.kiosk.sample_approval import list_pending_samples


def merge_records(services, person, duplicate):
    with services.begin_transaction() as transaction:
        return merge_people(transaction, person.id, duplicate.id)


def enroll_member(services, name, member_id, identity):
    person = enroll_person(services.gallery, name, identity)
    with services.begin_transaction() as transaction:
        transaction.people.update_fields(person.id, member_id=member_id)
    return person


def test_merge_moves_all_rows_and_survives_older_archive(services, events, tmp_path):
    ada = register_test_member(services, "Ada", identity=1)
    duplicate = register_test_member(services, "ada", identity=3, passcode="1357")
    submit_test_sample(services, duplicate, make_crop(7))
    export_archive(services.gallery, tmp_path / "before.zip")
    merged = merge_records(services, ada, duplicate)
    assert (events[-1]["event"], events[-1]["duplicate_id"]) == ("merged", duplicate.id)
    import_archive(services.gallery, tmp_path / "before.zip")
    assert services.gallery.people() == [merged] and merged.samples == 4
    assert len(services.gallery.roster(PatchMethod()).descriptors) == 4
    assert [entry.person_id for entry in list_check_ins(services.gallery)] == [ada.id] * 2
    assert [sample.person_id for sample in list_pending_samples(services)] == [ada.id]
    assert authenticate_member(services, "Ada", PASSCODE) == merged
    assert get_validation_message(authenticate_member, services, "Ada", "1357")


def test_merge_inherits_passcode_and_member_id_transitively(services):
    first, second = register_test_member(services, "Ada"), enroll_member(services, "Ada B", "007", 1)
    third = enroll_person(services.gallery, "Ada Bell")
    merge_records(services, third, merge_records(services, second, first))
    assert authenticate_member(services, "Ada Bell", PASSCODE).member_id == "007"
    with services.gallery.read() as repositories:
        assert {repositories.people.resolve_id(person.id) for person in (first, second, third)} == {third.id}


def test_forget_publishes_ids_of_merged_duplicates(services, events):
    person, duplicate, _ = (enroll_person(services.gallery, name) for name in ("Ada", "ada", "Grace"))
    merge_records(services, person, duplicate)
    with services.begin_transaction() as transaction:
        transaction.forget(person.id)
    assert [event["person_id"] for event in events if event["event"] == "forgotten"] == [duplicate.id, person.id]


def test_merge_rejects_same_person_and_different_member_ids(services):
    first, second = enroll_member(services, "Ada", "1", 1), enroll_member(services, "Ada", "2", 2)
    assert get_validation_message(merge_records, services, first, first)
    assert "different member IDs" in get_validation_message(merge_records, services, first, second)
    assert suggest_duplicates(services.gallery, PatchMethod()) == []


def test_suggestions_cover_names_and_faces(services):
    for name, identity in (("ada", 1), ("Grace", 2), ("G. Hopper", 2), ("Alan", 3), ("Alan", 4), ("Edsger", 5)):
        services.clock.advance(days=1)
        register_test_member(services, name, identity, passcode=f"258{identity}")
    enroll_member(services, "Ada", "007", 1)
    suggestions = [
        (each.person.name, each.duplicate.name, each.has_similar_name, each.has_similar_face)
        for each in suggest_duplicates(services.gallery, PatchMethod())
    ]
    assert suggestions == [
        ("Ada", "ada", True, True),
        ("Grace", "G. Hopper", False, True),
        ("Alan", "Alan", True, False),
    ]


def test_face_search_reports_progress_and_skips_unique_member_ids(sqlite_services, monkeypatch):
    monkeypatch.setattr(consistency, "MAX_BLOCK_SIMILARITIES", 1)
    enroll_member(sqlite_services, "Ada", "007", 1)
    for name, identity in (("A. Lovelace", 1), ("Grace", 2)):
        enroll_person(sqlite_services.gallery, name, identity)
    sqlite_services.gallery.roster(PatchMethod())  # a descriptor rebuild would report its progress too
    progress = []
    (pair,) = suggest_duplicates(sqlite_services.gallery, PatchMethod(), None, lambda *counts: progress.append(counts))
    assert (pair.person.name, pair.duplicate.name, progress) == ("Ada", "A. Lovelace", [(0, 2), (1, 2)])
