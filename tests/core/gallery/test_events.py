import pytest
from support.gallery import enroll_person

from eigenblock.core.events import EventKind
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.gallery.store import Gallery


def test_events_are_published_after_commit(gallery, gallery_location):
    observations = []
    with Gallery(gallery_location) as observer:
        gallery.events.subscribe(lambda event: observations.append((event.kind, len(observer.people()))))
        with gallery.change() as transaction:
            transaction.add_people([("Ada", []), ("Other", [])])
            assert not observations
    assert observations == [(EventKind.ENROLLED, 2)] * 2


def test_rollback_discards_events(gallery):
    events = []
    gallery.events.subscribe(events.append)
    with pytest.raises(NotFoundError), gallery.change() as transaction:
        transaction.add_person("Ada")
        transaction.forget("missing")
    other = enroll_person(gallery, "Other")
    assert [event.person_id for event in events] == [other.id]


def test_removing_missing_check_in_publishes_nothing(gallery):
    events = []
    with gallery.change() as transaction:
        check_in = transaction.add_check_in(transaction.add_person("Ada"), "face", "door")
    gallery.events.subscribe(events.append)
    with gallery.change() as transaction:
        assert [transaction.remove_check_in(check_in) for _ in range(2)] == [True, False]
    assert [event.kind for event in events] == [EventKind.UNDONE]


def test_subscriber_exception_affects_neither_caller_nor_other_subscribers(gallery, caplog):
    events = []
    gallery.events.subscribe(lambda event: 1 / 0)
    gallery.events.subscribe(events.append)
    assert [enroll_person(gallery, "Ada")] == gallery.people()
    assert len(events) == 1
    assert "ZeroDivisionError" in caplog.text


def test_unsubscribe_stops_delivery(gallery):
    events = []
    unsubscribe = gallery.events.subscribe(events.append)
    enroll_person(gallery, "Ada")
    unsubscribe()
    enroll_person(gallery, "Other")
    assert [event.details for event in events] == [{"name": "Ada"}]
