"""Parsing and import of membership lists."""

import pytest
from support.kiosk import PASSCODE, record_check_in, register_test_member
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.kiosk.check_ins import CheckInMethod, list_check_ins
from eigenblock.core.kiosk.members import set_passcode
from eigenblock.core.kiosk.membership.importing import apply_import, preview_import
from eigenblock.core.kiosk.membership.spreadsheet import MemberListError, read_member_list

CONTENT = "Name,Member ID,Group\nZoë Quill,007,Juniors\nAda,12,\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "members.csv"


def parse_rows(path, **options):
    member_list = read_member_list(path, **options)
    assert member_list.errors == []
    return [(row.name, row.member_id, row.group) for row in member_list.rows]


def import_text(services, path, text):
    path.write_text(text, encoding="utf-8")
    preview = preview_import(services.gallery, read_member_list(path))
    with services.begin_transaction() as transaction:
        return apply_import(transaction, preview)


def list_people(services):
    return sorted((person.name, person.member_id or "", person.group or "") for person in services.gallery.people())


@pytest.mark.parametrize(
    "content",
    [
        CONTENT.encode(),
        CONTENT.replace("\n", "\r").encode("utf-8-sig"),
        CONTENT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        f"sep=;\nMembers, 2027;;\nName\n;;\n{CONTENT.replace(',', ';')};;\n\n".encode(),
        'GROUP, member_no. , Full Name ,Phone\nJuniors,="007", "Zoë  Quill",1\n,\'12,Ada\n'.encode(),
        "Vorname;Name;Mitgliedsnummer;Gruppe\nZoë;Quill;007;Juniors\nAda;;12;\n".encode(),
    ],
)
def test_spreadsheet_dialects_give_same_rows(path, content):
    path.write_bytes(content)
    assert parse_rows(path) == [("Zoë Quill", "007", "Juniors"), ("Ada", "12", None)]


def test_legacy_encoding_requires_option(path):
    path.write_bytes(CONTENT.encode("cp1252"))
    with pytest.raises(MemberListError, match=r"line 2.*--encoding"):
        read_member_list(path)
    assert parse_rows(path, encoding="windows-1252")[0][0] == "Zoë Quill"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", '"Name" column'),
        ("Ada,1\n", '"Name" column'),
        ("Name,ID,Member No\n", "could be the member ID"),
        ('Name\nAda\n"Grace\nAlan\n', "line 3"),
    ],
)
def test_unusable_file_is_rejected(path, text, message):
    path.write_text(text)
    with pytest.raises(MemberListError, match=message):
        read_member_list(path)


def test_bad_rows_are_reported_by_line(services, path):
    text = 'Name,ID\n"Two\nlines",1\n,2\nDoe, Jo,3\nAda,1.2E+11\n#REF!,5\nGrace,6\nAlan,6\n```\n'
    plan = import_text(services, path, text)
    assert [error.line_number for error in plan.errors] == [2, 4, 5, 6, 7, 9, 10]
    assert list_people(services) == [("Grace", "6", "")]


def test_second_import_updates_by_member_id(services, path):
    import_text(services, path, "Name,ID,Group\nAda,007,A\nAda,8,A\nGrace,9,A\n")
    plan = import_text(services, path, "Name,ID,Group\nAda Bell,007,A\nAda,8,\nGrace,9,A\nAlan,10,B\n")
    assert [planned.action for planned in plan.rows] == ["updated", "updated", "unchanged", "new"]
    plan = import_text(services, path, "Name,ID\nGrace,9\nAda Bell,7\n")
    assert "007" in plan.errors[0].message
    assert list_people(services) == [
        ("Ada", "8", ""),
        ("Ada Bell", "007", "A"),
        ("Alan", "10", "B"),
        ("Grace", "9", "A"),
    ]


def test_list_without_ids_is_idempotent_and_keeps_namesakes_apart(services, path):
    register_test_member(services, "Ada")
    assert all(planned.has_namesake for planned in import_text(services, path, "Name,Group\nAda,A\nAda,B\n").rows)
    assert import_text(services, path, "Name,Group\nAda,B\nAda,A\n").count_actions() == {"unchanged": 2}
    assert list_people(services) == [("Ada", "", ""), ("Ada", "", "A"), ("Ada", "", "B")]


@pytest.mark.parametrize(
    ("stored_row", "new_row"),
    [("Ada,Juniors", "Ada,Seniors"), ("Lê Hà,Juniors", "Lê Hạ,Juniors")],
    ids=["group", "accent"],
)
def test_namesake_inserted_above_existing_row_is_added(services, path, stored_row, new_row):
    import_text(services, path, f"Name,Group\n{stored_row}\n")
    import_text(services, path, f"Name,Group\n{new_row}\n{stored_row}\n")
    assert {f"{name},{group}" for name, _, group in list_people(services)} == {stored_row, new_row}


def test_ids_added_to_list_update_imported_records(services, path):
    register_test_member(services, "Alan")
    import_text(services, path, "Name,Group\nAda,A\nGrace,A\nGrace,B\n")
    plan = import_text(services, path, "Name,ID,Group\nAda,1,C\nGrace,2,B\nGrace,3,A\nAlan,4,A\n")
    assert [planned.action for planned in plan.rows] == ["updated", "updated", "updated", "new"]
    assert plan.rows[1].person.group == "B"
    expected = [("Ada", "1", "C"), ("Alan", "", ""), ("Alan", "4", "A"), ("Grace", "2", "B"), ("Grace", "3", "A")]
    assert list_people(services) == expected


@pytest.mark.parametrize("rows", ["Ada,1\nAda,2\n", "Ada,1\nAda,\n"])
def test_id_is_not_assigned_to_arbitrary_namesake(services, path, rows):
    import_text(services, path, "Name\nAda\n")
    plan = import_text(services, path, f"Name,ID\n{rows}")
    assert (plan.rows[0].action, plan.rows[0].has_namesake) == ("new", True)
    assert ("Ada", "", "") in list_people(services)


def test_retyped_name_without_id_updates_record(services, path):
    for name in ("Grace O'Neil", "Grace O\u2019Neil"):
        import_text(services, path, f"Name\n{name}\n")
        assert list_people(services) == [(name, "", "")]


def test_stale_preview_creates_no_duplicates(services, path):
    path.write_text(CONTENT, encoding="utf-8")
    preview = preview_import(services.gallery, read_member_list(path))
    assert list_people(services) == []
    for _ in range(2):
        with services.begin_transaction() as transaction:
            apply_import(transaction, preview)
    assert len(list_people(services)) == 2


def test_photo_is_stored_once_and_not_after_withdrawal(services, path):
    (path.parent / "photos").mkdir()
    (IMAGE_DIRECTORY / "astronaut.jpg").copy(path.parent / "photos" / "ada.jpg")
    text = "Name,ID,Photo\nAda,1,photos\\ada.jpg\nGrace,2,missing.jpg\nAlan,3,same.jpg\nEdsger,4,same.jpg\n"
    assert [error.line_number for error in import_text(services, path, text).photo_errors] == [3, 4, 5]
    import_text(services, path, text)
    assert [person.samples for person in services.gallery.people()] == [1, 0, 0, 0]
    with services.begin_transaction() as transaction:
        transaction.withdraw_face(transaction.people.find_by_name("Ada")[0].id)
    import_text(services, path, text)
    assert services.gallery.find("Ada").samples == 0


def test_member_id_and_group_reach_log_and_events(services, path, events):
    import_text(services, path, "Name,ID,Group\nAda,007,Juniors\n")
    ada = services.gallery.find("Ada")
    set_passcode(services, ada, PASSCODE)
    record_check_in(services, ada.id, CheckInMethod.PASSCODE, 0)
    assert [(event["member_id"], event["group"]) for event in events] == [("007", "Juniors")] * 2
    assert [(entry.member_id, entry.group) for entry in list_check_ins(services.gallery)] == [("007", "Juniors")]
