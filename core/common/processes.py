"""An ordered map on forked processes. At 1 ms per image, GIL contention cancels the gain from a second thread."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
lazy import fcntl  # does not exist on Windows

from eigenblock.core.common.parallel import DEFAULT_WORKER_COUNT, map_in_threads
from eigenblock.core.errors import EigenblockError

MIN_ITEMS_TO_FORK = 64
PIPE_BUFFER_BYTES = 2**20  # a child blocks when its pipe is full, which bounds memory


@contextmanager
def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], worker_count: int | None = None
) -> Iterator[Iterator[Result]]:
    """Like `map_in_threads`, for a `function` that has picklable results and no side effects on this process.

    Forked children inherit the loaded kernels, which a spawned process would take seconds to load. Threads are used
    where forking is unsafe, so enter this context before starting any thread, such as a progress bar's.
    """
    worker_count = worker_count or DEFAULT_WORKER_COUNT
    if worker_count == 1:
        yield map(function, items)
        return
    if len(items) < MIN_ITEMS_TO_FORK or not _is_fork_safe():
        with closing(map_in_threads(function, items, worker_count)) as results:
            yield results
        return
    context = multiprocessing.get_context("fork")
    with ExitStack() as stack:
        readers: list[Connection] = []
        for worker_index in range(worker_count):
            reader, writer = context.Pipe(duplex=False)
            _enlarge_pipe_buffer(writer)
            readers.append(stack.enter_context(reader))
            worker_items = items[worker_index::worker_count]
            child = context.Process(target=_run_worker, args=(function, worker_items, writer, readers))
            with writer:
                child.start()
            stack.callback(child.join)
            stack.callback(child.kill)
        yield (_receive_result(readers[index % worker_count]) for index in range(len(items)))


def _is_fork_safe() -> bool:
    """True only on Linux, and only while no other thread, including a library's, could hold a lock."""
    return len(list(Path("/proc/self/task").glob("*"))) == 1


def _enlarge_pipe_buffer(pipe: Connection) -> None:
    """The default 64 KiB holds three face crops, so the children would block whenever the parent pauses."""
    with suppress(PermissionError):  # the user's pipe quota is exhausted
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BUFFER_BYTES)


def _run_worker[Item](
    function: Callable[[Item], object], items: Sequence[Item], writer: Connection, readers: list[Connection]
) -> None:
    # The parent handles SIGINT. If the parent is killed, the next write terminates this process with SIGPIPE.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for reader in readers:
        reader.close()
    try:
        for item in items:
            writer.send((function(item), None))
    except Exception as error:
        writer.send((None, error))


def _receive_result(reader: Connection) -> Any:
    try:
        result, error = reader.recv()
    except EOFError:
        raise EigenblockError("A worker process was terminated, possibly because it ran out of memory.") from None
    if error:
        raise error
    return result
