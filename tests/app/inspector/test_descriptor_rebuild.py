"""The inspector rebuilds, in memory, the descriptors that the gallery has not cached for its method."""

import threading

import pytest
from support.gallery import enroll_person
from support.paper import ASTRONAUT_PATH
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.gallery import descriptor_cache
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.sources import open_source

PERSON_COUNT = 5


@pytest.fixture
def rebuild(open_inspector, tmp_path, monkeypatch):
    """A driver whose rebuild has paused after one person, the event that resumes it, and the finished batches."""
    may_continue, batches, rebuild_batches = threading.Event(), [], descriptor_cache._rebuild_batches

    def pause_after_each_batch(*arguments):
        for batch in rebuild_batches(*arguments):
            batches.append(batch)
            yield batch
            assert may_continue.wait(TIMEOUT_SECONDS)

    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 1)
    monkeypatch.setattr(descriptor_cache, "_rebuild_batches", pause_after_each_batch)
    with Gallery(tmp_path / "gallery.db") as gallery:
        for seed in range(PERSON_COUNT):
            enroll_person(gallery, f"Person {seed}", seed, sample_count=1)
        driver = open_inspector(source=None, gallery=gallery)
        driver.window.open_source(open_source(ASTRONAUT_PATH))
        driver.wait_until(driver.window.busy_overlay.isVisible)
        yield driver, may_continue, batches
        may_continue.set()


def test_rebuild_shows_its_progress(rebuild):
    driver, may_continue, _ = rebuild
    overlay = driver.window.busy_overlay
    assert overlay.label.text() == f"Computing the gallery's descriptors: 1 of {PERSON_COUNT}"
    assert (overlay.progress_bar.value(), overlay.progress_bar.maximum()) == (1, PERSON_COUNT)
    may_continue.set()
    driver.wait_for_scene()
    assert overlay.isHidden()


def test_closing_cancels_the_rebuild(rebuild, monkeypatch):
    driver, may_continue, batches = rebuild
    worker = driver.window.session._background_worker
    thread, shut_down_worker = worker._thread, worker.shut_down
    monkeypatch.setattr(worker, "shut_down", lambda: (may_continue.set(), shut_down_worker()))
    driver.window.close()
    thread.join(TIMEOUT_SECONDS)
    assert len(batches) == 2
