"""A real first start takes seconds, so these tests replace the warm-up with one kernel in a separate cache."""

import os
import subprocess
import sys

import psutil
import pytest
from support.waiting import TIMEOUT_SECONDS

from eigenblock.app.runtime import compilation
from eigenblock.core.methods import load_method

# Python imports `sitecustomize` in every process, so it also applies to the child.
SITECUSTOMIZE = """
import os, sys, time
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.pipeline import Pipeline

@jit_compile
def double_value(value):
    return 2 * value

def warm_up(_):
    is_child = "-m" in sys.orig_argv
    if is_child:
        exec(os.environ["CHILD_BEFORE"])
    double_value(1)
    stats = double_value.stats
    action = "compiled" if stats.cache_misses and not stats.cache_hits else "loaded"
    print("child" if is_child else "parent", action, flush=True)
    if is_child:
        exec(os.environ["CHILD_AFTER"])

Pipeline.warm_up = warm_up
if "--late-stages" in sys.orig_argv:
    import eigenblock.core.methods
    eigenblock.core.methods.load_method = lambda _: time.sleep(600)  # until it is killed or its parent exits
"""
PARENT_SCRIPT = """
import sys
from eigenblock.app.runtime import compilation
from eigenblock.core.methods import MethodSpec
compilation.COMPILATION_TIMEOUT_SECONDS = float(sys.argv[1])
compilation.load_compiled_method(MethodSpec())
"""
HANG = f"time.sleep({3 * TIMEOUT_SECONDS})"


@pytest.fixture
def start_parent(tmp_path):
    """`before` and `after` are statements that the child executes around its compilation."""
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    python_path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": python_path, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    processes = []

    def start_parent(before="", after="", timeout_seconds=2 * TIMEOUT_SECONDS):
        process = subprocess.Popen(
            [sys.executable, "-c", PARENT_SCRIPT, str(timeout_seconds)],
            env=environment | {"CHILD_BEFORE": before, "CHILD_AFTER": after},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        processes.append(process)
        return process

    yield start_parent
    for process in processes:
        with process:
            process.kill()


def read_output_lines(process):
    assert process.wait(TIMEOUT_SECONDS) == 0  # before closing its standard input, which a child might inherit
    return process.communicate(timeout=TIMEOUT_SECONDS)[0].splitlines()


def test_child_compiles_once_and_parent_loads_from_cache(start_parent):
    assert read_output_lines(start_parent()) == ["child compiled", "parent loaded"]
    assert read_output_lines(start_parent()) == ["parent loaded"]


def test_children_exit_when_parent_is_killed(start_parent):
    parent = start_parent(after=HANG)
    assert parent.stdout.readline() == "child compiled\n"
    assert len(psutil.Process(parent.pid).children()) >= 2
    parent.kill()
    parent.communicate(timeout=TIMEOUT_SECONDS)  # returns when the children have also closed the pipe


def test_standard_input_of_child_cannot_block(start_parent):
    """On Windows, a pending read of standard input deadlocks the loading of SciPy's BLAS."""
    parent = start_parent(before="assert os.read(0, 1) == b''")
    assert read_output_lines(parent) == ["child compiled", "parent loaded"]


def test_parent_compiles_after_child_times_out(start_parent):
    warning, *lines = read_output_lines(start_parent(before=HANG, timeout_seconds=1))
    assert "timed out after 1.0 s" in warning
    assert lines == ["parent compiled"]


def test_parent_compiles_after_child_fails(start_parent):
    assert read_output_lines(start_parent(before="raise MemoryError")) == ["parent compiled"]


def test_late_stages_compute_a_descriptor(monkeypatch):
    """The child's errors are not shown, so a failure there would only slow down the first start."""
    method, descriptors = load_method(), []
    compute_descriptor = method.embedder.compute_descriptor
    monkeypatch.setattr(
        method.embedder, "compute_descriptor", lambda *face: descriptors.append(compute_descriptor(*face))
    )
    compilation._warm_up_late_stages(method)
    assert [descriptor.shape for descriptor in descriptors] == [(method.embedder.descriptor_size,)]
