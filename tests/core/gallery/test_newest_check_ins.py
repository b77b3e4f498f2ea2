"""The queries for the latest check-ins, on both database backends."""

from datetime import UTC, datetime

import pytest

from eigenblock.core.gallery.repositories import check_ins


@pytest.mark.parametrize("max_index_lookups", [0, 200])
def test_newest_check_ins_are_limited_and_filtered(gallery, monkeypatch, max_index_lookups):
    monkeypatch.setattr(check_ins, "MAX_INDEX_LOOKUPS", max_index_lookups)
    with gallery.change() as transaction:
        ada, grace, _ = transaction.add_people([(name, []) for name in ("Ada", "Grace", "Edith")])
    for offset, person in enumerate((ada, ada, ada, grace)):
        with gallery.change(datetime.fromtimestamp(1e9 + offset, UTC)) as transaction:
            transaction.add_check_in(person, "face", "door")
    with gallery.read() as repositories:
        for person_ids, expected_offsets in ((None, [3, 2]), ({ada.id, "it's 100%"}, [2, 1]), (set(), [])):
            entries = repositories.check_ins.list_newest(2, person_ids)
            assert [entry.timestamp - 1e9 for entry in entries] == expected_offsets
        assert repositories.check_ins.get_latest_timestamps() == {ada.id: 1e9 + 2, grace.id: 1e9 + 3}
