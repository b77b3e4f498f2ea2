"""Each case runs in a fresh interpreter, since a process that has other threads never forks."""

import subprocess
import sys

import pytest
from support.waiting import TIMEOUT_SECONDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PRELUDE = """
import multiprocessing, os, threading
from eigenblock.core.common.processes import map_in_processes
"""


def run_python(code):
    """Returns only once every process that holds the output has ended."""
    return subprocess.run(
        [sys.executable, "-c", PRELUDE + code], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


@pytest.mark.parametrize(
    ("setup_code", "child_count"),
    [("", 2), ("threading.Thread(target=threading.Event().wait, daemon=True).start()", 0)],
)
def test_results_keep_input_order_and_only_a_single_thread_forks(setup_code, child_count):
    process = run_python(f"""{setup_code}
with map_in_processes(lambda number: (number, os.getpid()), range(101), worker_count=2) as results:
    numbers, pids = zip(*results)
print(numbers == tuple(range(101)), len(set(pids) - {{os.getpid()}}))
""")
    assert (process.stdout, process.stderr) == (f"True {child_count}\n", "")


@pytest.mark.parametrize(
    ("fault", "message"), [("1 / 0", "ZeroDivisionError"), ("os._exit(9)", "worker process was terminated")]
)
def test_failure_is_raised_in_order_and_leaks_no_child(fault, message):
    process = run_python(f"""
received = []
try:
    with map_in_processes(lambda number: {fault} if number == 5 else number, range(10**9), worker_count=2) as results:
        received.extend(results)
finally:
    print(received, multiprocessing.active_children())
""")
    assert process.stdout == "[0, 1, 2, 3, 4] []\n"
    assert message in process.stderr


def test_children_exit_silently_when_the_parent_is_killed():
    process = run_python("""
with map_in_processes(abs, range(10**9), worker_count=2):
    os.kill(os.getpid(), 9)
""")
    assert (process.returncode, process.stderr) == (-9, "")
