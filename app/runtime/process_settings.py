"""All process-wide settings of the application. Entry points apply them; importing this module changes nothing."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# The application threads occupy all cores, and on arrays this small a library pool only competes with them.
THREAD_POOL_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def limit_thread_pools() -> None:
    """Default the native thread pools to one thread. Effective only before NumPy and OpenCV are imported."""
    for variable in THREAD_POOL_VARIABLES:
        os.environ.setdefault(variable, "1")


def disable_scipy_import() -> None:
    """Keep numba from loading SciPy's BLAS, which no kernel uses."""
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]


def disable_automatic_garbage_collection() -> None:
    """Qt can crash when another thread finalizes its objects, so the GUI thread calls `collect_garbage` instead."""
    gc.disable()


def collect_garbage() -> None:
    """Run, on the calling thread, the collection that the automatic collector's thresholds call for."""
    young, middle, old = (count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True))
    if young:
        gc.collect(2 if old else 1 if middle else 0)


def freeze_garbage_collector() -> None:
    """Exclude all existing objects from collection. A full pass over the libraries' objects would drop a frame."""
    gc.freeze()


@contextmanager
def handle_termination_signals(on_signal: Callable[[], object]) -> Iterator[None]:
    """Call `on_signal` for SIGINT and SIGTERM, and restore the previous handlers on exit."""
    previous_handlers = {
        number: signal.signal(number, lambda *_: on_signal()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
