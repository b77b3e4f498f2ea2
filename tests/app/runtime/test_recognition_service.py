import threading

import pytest
from support.gallery import enroll_person, make_crop
from support.waiting import TIMEOUT_SECONDS
from support.window import FakeLiveSource

from eigenblock.app.runtime.recognition_service import RecognitionService
from eigenblock.core.gallery import descriptor_cache
from eigenblock.core.methods import DEFAULT_METHOD_SPEC


@pytest.fixture
def service():
    service = RecognitionService()
    service.set_source(FakeLiveSource())
    yield service
    service.shut_down()


@pytest.fixture
def process_frame(service, process_events_until):
    delivered_indices = []
    service.result_ready.connect(lambda result: delivered_indices.append(result.frame.index))

    def process_frame(frame_index):
        service.source.push_items(frame_index)
        process_events_until(lambda: frame_index in delivered_indices)

    return process_frame


def test_each_subscriber_receives_only_its_own_output(service, process_frame):
    indices, odd_indices = [], []

    def get_frame_index(result):
        return result.frame.index

    service.add_result_callback(get_frame_index, indices.append)
    service.add_result_callback(lambda result: result.frame.index % 2 or None, odd_indices.append)
    for frame_index in range(3):
        process_frame(frame_index)
    assert (indices, odd_indices) == ([0, 1, 2], [1])
    service.remove_result_callback(get_frame_index)
    process_frame(3)
    assert (indices, odd_indices) == ([0, 1, 2], [1, 1])


def test_result_callback_runs_on_worker_and_output_on_gui_thread(service, process_frame):
    threads = []
    service.add_result_callback(
        lambda _: threading.current_thread().name, lambda name: threads.extend([name, threading.current_thread()])
    )
    process_frame(0)
    assert threads == ["worker", threading.main_thread()]


@pytest.fixture
def statuses(service, monkeypatch):
    """The loading statuses of `service`, which rebuilds descriptors one person at a time."""
    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 1)
    statuses = []
    service.loading_status_changed.connect(statuses.append)
    return statuses


def test_later_rebuild_reports_progress_and_clears_it(service, statuses, gallery, process_events_until):
    service.load_pipeline(gallery, DEFAULT_METHOD_SPEC)
    process_events_until(lambda: statuses[-2:] == ["Reading the gallery…", ""])
    with gallery.change() as transaction:
        for seed in range(2):
            transaction.add_person(f"Person {seed}", [make_crop(seed)])
    process_events_until(lambda: statuses[-2:] == ["Computing the gallery's descriptors: 1 of 2", ""])


def test_new_pipeline_cancels_rebuild(service, statuses, gallery, process_events_until, monkeypatch):
    for seed in range(5):
        enroll_person(gallery, f"Person {seed}", seed, sample_count=1)
    stored_batches, may_continue, loaded = [], threading.Event(), []

    def store_batch(*arguments):
        stored_batches.append(arguments)
        assert may_continue.wait(TIMEOUT_SECONDS)

    monkeypatch.setattr(descriptor_cache, "_store_unchanged_entries", store_batch)
    service.load_pipeline(gallery, DEFAULT_METHOD_SPEC)
    process_events_until(lambda: stored_batches)
    service.load_pipeline(None, DEFAULT_METHOD_SPEC)
    service.submit_job(list, loaded.append)
    may_continue.set()
    process_events_until(lambda: loaded)
    assert len(stored_batches) == 1
