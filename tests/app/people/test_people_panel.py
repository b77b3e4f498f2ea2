import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel
from support.gallery import PatchMethod, enroll_person, make_crop
from support.window import create_uniform_crop, qimage_to_array

from eigenblock.app.people import panel as panel_module
from eigenblock.app.people.model import ExtraColumn
from eigenblock.app.people.panel import PeoplePanel
from eigenblock.core.gallery.store import Gallery


@pytest.fixture
def people(gallery):
    with gallery.change() as transaction:
        names = "Ada", "Ada", "Zoë <b>Quill</b>"
        return [
            transaction.add_person(name, [create_uniform_crop(50 * number), create_uniform_crop(9)])
            for number, name in enumerate(names, 1)
        ]


@pytest.fixture
def open_panel(qtbot, monkeypatch):
    monkeypatch.setattr(panel_module, "POLL_INTERVAL_MS", 20)

    def open_panel(gallery, **options):
        qtbot.addWidget(panel := PeoplePanel(gallery, **options))
        panels.append(panel)  # qtbot holds only a weak reference, so any thread could finalize it
        panel.resize(780, 340)
        panel.show()
        return panel

    panels = []
    return open_panel


@pytest.fixture
def panel(open_panel, gallery, people, process_events_until):
    """With the second Ada selected."""
    panel = open_panel(gallery)
    process_events_until(lambda: panel.table.select_person(people[1].id))
    process_events_until(lambda: panel.details.sample_list.count() == 2)
    return panel


def get_displayed_names(panel):
    return [person.name for person in panel.table.model.items]


def test_row_thumbnail_is_first_sample(panel, people, process_events_until):
    model = panel.table.model

    def get_gray_levels():
        icons = [model.index(row, 0).data(Qt.ItemDataRole.DecorationRole) for row in range(3)]
        return {
            person.id: qimage_to_array(icon.pixmap(40).toImage())[20, 20, 0]
            for person, icon in zip(model.items, icons, strict=True)
        }

    process_events_until(
        lambda: get_gray_levels() == {person.id: 50 * number for number, person in enumerate(people, 1)}
    )
    assert panel.size().toTuple() == (780, 340)


def test_search_ignores_case_accents_and_word_order(panel):
    panel.table.search_field.setText("QUILL zoe")
    assert get_displayed_names(panel) == ["Zoë <b>Quill</b>"]
    assert panel.details.person is None


def test_names_are_in_natural_sort_order(open_panel, gallery, process_events_until):
    expected = ["émile", "Eve", "Guest 2", "guest 10", "Guest 10b"]
    with gallery.change() as transaction:
        transaction.add_people([(name, ()) for name in reversed(expected)])
    panel = open_panel(gallery)
    process_events_until(lambda: get_displayed_names(panel))
    assert get_displayed_names(panel) == expected


def test_rename_affects_only_selected_person(panel, gallery, people, qtbot, process_events_until):
    panel.details.name_field.setText(" Bea ")
    qtbot.keyClick(panel.details.name_field, Qt.Key.Key_Return)
    process_events_until(lambda: "Bea" in get_displayed_names(panel))
    assert [gallery.get_person(person.id).name for person in people[:2]] == ["Ada", "Bea"]
    assert panel.table.selected_person.id == people[1].id


def test_invalid_name_is_rejected_with_reason(panel, gallery, people, process_events_until):
    panel.details.name_field.setText(" ")
    panel.details.rename_button.click()
    process_events_until(lambda: "cannot be empty" in panel.banner.text)
    assert gallery.get_person(people[1].id).name == "Ada"


def test_forget_requires_confirmation_that_selection_change_dismisses(panel, gallery, people, process_events_until):
    panel.details.forget_button.click()
    panel.table.select_person(people[2].id)
    assert not panel.details.confirm_button.isVisible()
    panel.details.forget_button.click()
    assert "Zoë <b>Quill</b>" in panel.details.confirmation_banner.text
    assert {label.textFormat() for label in panel.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert len(gallery.people()) == 3
    panel.details.confirm_button.click()
    process_events_until(lambda: get_displayed_names(panel) == ["Ada", "Ada"])
    assert {person.id for person in gallery.people()} == {person.id for person in people[:2]}


def test_removing_sample_retains_other_samples(panel, gallery, people, process_events_until):
    panel.details.sample_list.setCurrentRow(0)
    panel.details.remove_button.click()
    panel.details.confirm_button.click()
    process_events_until(lambda: panel.details.sample_list.count() == 1)
    assert [sample.crop.image[0, 0] for sample in gallery.list_samples(people[1].id)] == [9]


def test_external_change_appears_and_preserves_unsaved_input(panel, gallery, people, process_events_until):
    panel.details.name_field.setText("Half a na")
    with gallery.change() as transaction:
        transaction.add_person("Abe")
    process_events_until(lambda: "Abe" in get_displayed_names(panel))
    assert (panel.details.person.id, panel.details.name_field.text()) == (people[1].id, "Half a na")


def test_extra_columns_and_actions(open_panel, gallery, people, process_events_until):
    panel, received_people = (
        open_panel(gallery, extra_columns=[ExtraColumn("Last seen", lambda: {people[2].id: "Today"})]),
        [],
    )
    action = panel.add_action("Export", received_people.append)
    process_events_until(lambda: panel.table.select_person(people[2].id))
    action.click()
    assert received_people == [people[2]]
    assert [panel.table.model.index(row, 2).data() for row in range(3)] == ["", "", "Today"]


def test_only_visible_thumbnails_are_loaded(open_panel, gallery, process_events_until, monkeypatch):
    with gallery.change() as transaction:
        last_person = [transaction.add_person(f"Person {number:04}") for number in range(1000)][-1]
    loaded_ids = []
    monkeypatch.setattr(gallery, "get_first_crop", loaded_ids.append)
    panel = open_panel(gallery)
    process_events_until(lambda: loaded_ids)
    panel.table.view.scrollToBottom()
    process_events_until(lambda: last_person.id in loaded_ids)
    assert len(loaded_ids) < 60


def test_unrecognized_gallery_file_is_reported(open_panel, tmp_path, process_events_until):
    (tmp_path / "notes.db").write_text("Not a gallery. " * 100)
    with Gallery(tmp_path / "notes.db") as gallery:
        panel = open_panel(gallery)
        process_events_until(lambda: "notes.db" in panel.banner.text)


def test_namesakes_are_marked(panel, people):
    displayed = {panel.table.model.index(row, 0).data() for row in range(3)}
    assert displayed == {f"Ada (id {people[0].id[:8]})", f"Ada (id {people[1].id[:8]})", people[2].name}


@pytest.mark.parametrize(("button_name", "expected_count"), [("remove_all_button", 3), ("confirm_button", 4)])
def test_removing_confirmed_sample_offers_its_dependents(
    open_panel, gallery, process_events_until, button_name, expected_count
):
    person = enroll_person(gallery, "Grace", person_seed=1)
    with gallery.change() as transaction:
        for index, identity in enumerate([7, 1, 7], 2):
            transaction.add_confirmed_sample(person.id, make_crop(identity, index), PatchMethod())
    panel = open_panel(gallery, method=PatchMethod())
    details = panel.details
    process_events_until(lambda: panel.table.select_person(person.id))
    process_events_until(lambda: details.sample_list.count() == 5)
    details.sample_list.setCurrentRow(2)
    details.remove_button.click()
    process_events_until(details.remove_all_button.isVisible)
    assert [details.sample_list.item(row).text() for row in (3, 4)] == ["added later", "followed"]
    getattr(details, button_name).click()
    process_events_until(lambda: details.sample_list.count() == expected_count)
    assert len(gallery.list_samples(person.id)) == expected_count
