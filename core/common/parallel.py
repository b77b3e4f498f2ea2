"""Ordered, memory-bounded maps on a thread pool. Decoders and kernels release the GIL."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from contextvars import ContextVar
from itertools import repeat, takewhile
from typing import cast

DEFAULT_WORKER_COUNT = min(4, os.process_cpu_count() or 1)  # limited because each worker may hold a large image
BUFFERED_ITEMS_PER_WORKER = 4

_cancel_event: ContextVar[threading.Event | None] = ContextVar("cancel_event", default=None)


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int | None = None
) -> Generator[Result]:
    """Like `map`, on threads that run at most `BUFFERED_ITEMS_PER_WORKER` items each ahead of the consumer.

    An exception in `function` is raised at its item's position and cancels the remaining items.
    """
    worker_count = worker_count or DEFAULT_WORKER_COUNT
    cancel_event = threading.Event()
    executor = ThreadPoolExecutor(worker_count, "batch", _cancel_event.set, (cancel_event,))
    try:
        yield from executor.map(function, items, buffersize=BUFFERED_ITEMS_PER_WORKER * worker_count)
    finally:
        cancel_event.set()
        executor.shutdown(cancel_futures=True)


def iterate_until_cancelled[Item](items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items`, but raise `CancelledError` once the enclosing `map_in_threads` has been closed.

    Long tasks, such as a video, need this because KeyboardInterrupt is not delivered to worker threads.
    """
    cancel_event = _cancel_event.get()
    for item in items:
        if cancel_event and cancel_event.is_set():
            raise CancelledError
        yield item


def prefetch_items[Item](items: Iterable[Item]) -> Generator[Item]:
    """Yield `items` while another thread fetches the next few. Close this generator before closing `items`."""
    iterator, end_marker = iter(items), object()
    with closing(map_in_threads(lambda _: next(iterator, end_marker), repeat(None), worker_count=1)) as fetched:
        yield from cast(Iterable[Item], takewhile(lambda item: item is not end_marker, fetched))
