import itertools
import threading
import time
from contextlib import closing

import pytest
from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.common.parallel import (
    BUFFERED_ITEMS_PER_WORKER,
    iterate_until_cancelled,
    map_in_threads,
    prefetch_items,
)


def test_results_keep_input_order():
    second_done = threading.Event()

    def run_task(number):
        if number == 0:
            assert second_done.wait(TIMEOUT_SECONDS)
        second_done.set()
        return number * number

    assert list(map_in_threads(run_task, range(50), worker_count=2)) == [number * number for number in range(50)]


def test_infinite_input_is_buffered_and_leaks_no_thread():
    numbers = itertools.count()
    with closing(map_in_threads(abs, numbers, worker_count=2)) as results:
        assert list(itertools.islice(results, 3)) == [0, 1, 2]
    assert next(numbers) <= 3 + 2 * BUFFERED_ITEMS_PER_WORKER
    assert not any(thread.name.startswith("batch") for thread in threading.enumerate())


def test_long_task_is_cancelled_when_the_map_is_closed():
    started, steps = threading.Event(), []

    def run_task(length):
        if not length:
            assert started.wait(TIMEOUT_SECONDS)
        for step in iterate_until_cancelled(range(length)):
            started.set()
            steps.append(step)
            time.sleep(0.01)

    with closing(map_in_threads(run_task, [0, 3000], worker_count=2)) as results:
        next(results)
    assert 0 < len(steps) < 3000
    assert list(iterate_until_cancelled(range(3))) == [0, 1, 2]


def test_prefetch_yields_items_before_the_exception():
    def yield_then_raise():
        yield from (0, None, 2)
        raise ValueError("truncated")

    items = []
    with pytest.raises(ValueError, match="truncated"):
        items.extend(prefetch_items(yield_then_raise()))
    assert items == [0, None, 2]
    assert list(prefetch_items(range(20))) == list(range(20))
