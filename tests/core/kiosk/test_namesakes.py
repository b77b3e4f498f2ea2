"""Marking of equal and visually confusable names."""

import pytest
from support.kiosk import register_test_member

from eigenblock.core.kiosk.namesakes import load_display_names, mark_namesakes


@pytest.mark.parametrize(
    ("name", "imitation"),
    [
        ("Ada Bell", "Ada Bell"),
        ("Ada Bell", "ada  bell."),
        ("Ada Bell", "\u0410d\u0430 \u0412ell"),  # Cyrillic
        ("Ada Bell", "\u0391da BeII"),  # Greek alpha, and capital i
        ("Ada Bell", "A\u200bda\u00a0Bell\u2060"),
        ("Ada Bell", "Ada Bell\u3164"),
        ("Ada Bell", "Ada\ufe0f Be\u034fll"),
        ("Ada Bell", "\uff21da Béll"),
        ("Ada Bell", "Ada Bell (id 01ab23cd)"),
        ("Tom O'Neil", "Torn 0\u2019Nei1"),
        ("IAN SMITH", "ian smith"),
        ("\u0412\u0435\u0440\u0430", "\u0432\u0435\u0440\u0430"),
    ],
)
def test_confusable_names_are_marked(name, imitation):
    names = mark_namesakes({"first": name, "second": imitation, "third": "Grace"})
    assert names == {"first": f"{name} (id first)", "second": f"{imitation} (id second)", "third": "Grace"}


def test_distinct_names_are_not_marked():
    names = {name: name for name in ("Ada", "Adam", "Ida", "Guest 1", "Guest 2", "李明", "李娜", "محمد", "أحمد")}
    assert mark_namesakes(names) == names


def test_name_with_bidirectional_override_is_marked():
    assert mark_namesakes({"first": "\u202eadA"}) == {"first": "adA (id first)"}


def test_namesakes_are_found_in_whole_gallery(services):
    register_test_member(services, "Ada")
    impostor = register_test_member(services, "\u0410da")
    assert load_display_names(services.gallery)[impostor.id] == f"\u0410da (id {impostor.id[:8]})"
