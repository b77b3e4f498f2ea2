import time
import unicodedata
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gallery import PatchMethod, dump_tables, enroll_person, make_crop

from eigenblock.core.common.text import MAX_NAME_LENGTH, InvalidNameError, normalize_name
from eigenblock.core.gallery.errors import AmbiguousNameError, NotFoundError
from eigenblock.core.gallery.records import SampleOrigin
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.gallery.transaction import MAX_CONFIRMED_SAMPLES


def test_samples_round_trip_losslessly(gallery, gallery_location):
    ada = enroll_person(gallery, "Ada", sample_count=3)
    with Gallery(gallery_location) as reopened:
        assert reopened.people() == [ada]
        samples = reopened.list_samples(ada.id)
        assert np.array_equal(reopened.get_first_crop(ada.id).image, make_crop(0, 0).image)
    assert len({uuid.UUID(record.id) for record in [ada, *samples]}) == 4
    for sample_index, sample in enumerate(samples):
        assert np.array_equal(sample.crop.image, make_crop(0, sample_index).image)
        assert np.array_equal(sample.crop.landmarks, make_crop(0, sample_index).landmarks)


def test_reading_missing_gallery_creates_nothing(gallery, tmp_path):
    assert (gallery.people(), gallery.get_revision(), len(gallery.roster(PatchMethod()))) == ([], 0, 0)
    with pytest.raises(NotFoundError):
        gallery.find("Ada")
    assert not gallery.exists()
    assert not list(tmp_path.iterdir())


def test_concurrent_reads_of_missing_gallery(gallery):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: gallery.people(), range(40))) == [[]] * 40


def test_readers_of_missing_gallery_share_no_connection(tmp_path):
    with Gallery(tmp_path / "missing.db") as gallery, gallery.read() as first, gallery.read() as second:
        connections = [repositories.people._connection.connection.driver_connection for repositories in (first, second)]
        assert connections[0] is not connections[1]
        assert first.people.list_all() == second.people.list_all() == []


def test_names_are_stored_literally(gallery):
    for name in [
        "<b>Ada</b>",
        "'; DROP TABLE people; --",
        "../../x",
        "%s :name ? _%",
        "👩‍🔬",
        "山田\u3000花子",
        "=1+1",
    ]:
        assert enroll_person(gallery, name, sample_count=0) == gallery.find(name)
        assert gallery.find(name).name == name


def test_find_normalizes_name(gallery):
    zoe = enroll_person(gallery, " Zoe\u0308\u00a0")
    assert zoe.name == "Zo\u00eb"
    assert gallery.find("Zoe\u0308 ") == gallery.find("Zo\u00eb") == zoe


@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=40))
def test_normalize_name_is_canonical(text):
    assert (
        normalize_name(f"  {unicodedata.normalize('NFD', text)}\n")
        == normalize_name(text)
        == normalize_name(normalize_name(text))
    )


@pytest.mark.parametrize(
    "text", ["", "  ", "\u200b", "a\0b", "a\nb", "\x1b[2J", "\udcff", "x" * (MAX_NAME_LENGTH + 1)], ids=ascii
)
def test_invalid_name_is_rejected(text):
    with pytest.raises(InvalidNameError):
        normalize_name(text)


def test_name_length_limit_counts_composed_characters():
    assert normalize_name("e\u0301" * MAX_NAME_LENGTH) == "\u00e9" * MAX_NAME_LENGTH


def test_find_rejects_ambiguous_name_and_accepts_id(gallery):
    first, second = enroll_person(gallery, "Ada", 1), enroll_person(gallery, "Ada", 2)
    with pytest.raises(AmbiguousNameError, match=second.id):
        gallery.find("Ada")
    enroll_person(gallery, first.id)
    assert gallery.find(first.id.upper()) == gallery.find(first.id) == first
    assert set(gallery.find_by_name("Ada")) == {first, second}


def test_rename_remove_and_forget_affect_one_person(gallery):
    ada, other = enroll_person(gallery, "Ada", 1), enroll_person(gallery, "Other", 2)
    first, second = gallery.list_samples(ada.id)
    with gallery.change() as transaction:
        transaction.rename(ada.id, "Subject 1")
        transaction.remove_sample(first.id)
    assert [sample.id for sample in gallery.list_samples(gallery.find("Subject 1").id)] == [second.id]
    with gallery.change() as transaction:
        transaction.forget(ada.id)
    assert gallery.people() == [other]
    assert not gallery.list_samples(ada.id)


@pytest.mark.parametrize(
    "operation",
    [
        lambda transaction: transaction.forget("missing"),
        lambda transaction: transaction.rename("missing", "Ada"),
        lambda transaction: transaction.remove_sample("missing"),
        lambda transaction: transaction.add_confirmed_sample("missing", make_crop(0), PatchMethod()),
    ],
)
def test_exception_rolls_back_transaction(gallery, operation):
    enroll_person(gallery, "Ada")
    previous_state = dump_tables(gallery), gallery.get_revision()
    with pytest.raises(NotFoundError), gallery.change() as transaction:
        transaction.add_person("Other", [make_crop(1)])
        operation(transaction)
    assert (dump_tables(gallery), gallery.get_revision()) == previous_state


def test_revision_changes_only_with_people(gallery):
    enroll_person(gallery, "Ada")
    previous_state = gallery.get_revision()
    with gallery.change():
        pass
    gallery.roster(PatchMethod())
    assert gallery.get_revision() == previous_state
    enroll_person(gallery, "Other")
    assert gallery.get_revision() != previous_state


def test_confirmed_samples_are_capped_and_diverse(gallery):
    ada = enroll_person(gallery, "Ada", sample_count=2)
    enrolled_ids = [sample.id for sample in gallery.list_samples(ada.id)]
    distinct_crops = [make_crop(0, sample_index) for sample_index in range(10, 15)]
    with gallery.change() as transaction:
        for crop in distinct_crops + [make_crop(0, 0)] * (MAX_CONFIRMED_SAMPLES + 5):
            transaction.add_confirmed_sample(ada.id, crop, PatchMethod())
    samples = gallery.list_samples(ada.id)
    assert [sample.id for sample in samples if sample.origin is SampleOrigin.ENROLLED] == enrolled_ids
    assert len(samples) == 2 + MAX_CONFIRMED_SAMPLES
    assert all(
        np.array_equal(sample.crop.image, crop.image) for sample, crop in zip(samples[2:7], distinct_crops, strict=True)
    )


def test_writers_are_serialized_during_creation(gallery_location):
    def add_person_if_empty(_):
        with Gallery(gallery_location) as station, station.change() as transaction:
            if not transaction.people.list_all():
                time.sleep(0.05)
                transaction.add_person("Ada")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_person_if_empty, range(4)))
    with Gallery(gallery_location) as gallery:
        assert len(gallery.people()) == 1
