import runpy
import subprocess
import sys

import numba
import pytest
from numba.core import event

from eigenblock.core.numeric.jit import jit_compile

KERNEL_SOURCE = """
from eigenblock.core.numeric.jit import jit_compile

@jit_compile
def double_value(value):
    return 2 * value
"""

CORRUPTIONS = {
    "empty": lambda data: b"",
    "truncated_in_header": lambda data: data[:5],
    "truncated_at_half": lambda data: data[: len(data) // 2],
    "missing_last_byte": lambda data: data[:-1],
    "zero_filled": lambda data: bytes(len(data)),
}


def run_new_kernel(path):
    """Call a new dispatcher, as a new process would, and return whether it loaded the kernel from the disk cache."""
    kernel = runpy.run_path(str(path), run_name="__main__")["double_value"]
    assert kernel(21) == 42
    return bool(kernel.stats.cache_hits)


def test_kernel_runs_without_writable_cache_directory():
    double_value = eval(compile("lambda value: 2 * value", "/no/such/directory/source.py", "eval"))
    assert jit_compile(double_value)(21) == 42


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_corrupt_cache_file_is_recompiled_and_replaced(tmp_path, monkeypatch, suffix, corruption):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    source_path = tmp_path / "kernel.py"
    source_path.write_text(KERNEL_SOURCE)
    assert [run_new_kernel(source_path) for _ in range(2)] == [False, True]

    (cache_path,) = tmp_path.rglob(f"*.{suffix}")
    cache_path.write_bytes(CORRUPTIONS[corruption](cache_path.read_bytes()))
    assert [run_new_kernel(source_path) for _ in range(2)] == [False, True]


def test_inner_kernel_is_compiled_once_for_different_constants(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    @jit_compile
    def add_values(first, second):
        return first + second

    @jit_compile
    def add_constants(value):
        return add_values(add_values(value, 1), 2)

    with event.install_recorder("numba:compile") as recorder:
        assert add_constants(39) == 42
    compiled_functions = [each.data["dispatcher"].py_func for _, each in recorder.buffer if each.is_start]
    assert compiled_functions.count(add_values.py_func) == 1
    assert add_values(40, 2) == 42


def test_cached_kernel_loads_without_compiler_registries(tmp_path):
    source_path = tmp_path / "kernel.py"
    source_path.write_text(f"{KERNEL_SOURCE}\nimport sys\nprint(double_value(21), 'numba.np.linalg' in sys.modules)")
    outputs = [subprocess.check_output([sys.executable, source_path], text=True).split() for _ in range(2)]
    assert outputs == [["42", "True"], ["42", "False"]]
