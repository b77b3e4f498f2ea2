"""The SIMD intrinsics against NumPy. LLVM lowers either vector width on any CPU, so both are tested everywhere."""

import importlib.util
import sys
from unittest import mock

import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

from eigenblock.core.numeric.pyramid import build_pyramid
from eigenblock.core.qceb.dct import compute_block_dct

CPU_FEATURES_BY_WIDTH = {16: "+avx2,-avx512f", 32: "+avx2,+avx512f"}
SENTINEL = 77


def import_module_copy(name):
    spec = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module", params=CPU_FEATURES_BY_WIDTH)
def simd(request):
    with mock.patch("numba.core.codegen.get_host_cpu_features", return_value=CPU_FEATURES_BY_WIDTH[request.param]):
        module = import_module_copy("eigenblock.core.numeric.simd")
    assert request.param == module.FLOAT32_WIDTH
    return module


@pytest.fixture(scope="module")
def add_int16(simd):
    zero_vector, add_vector, store_vector = simd.zero_vector, simd.add_vector, simd.store_vector

    @njit
    def add_int16(values, output):
        store_vector(add_vector(add_vector(zero_vector(np.int16), values, 1), values, 35), output, 3)

    return add_int16


@pytest.fixture(scope="module")
def add_float32(simd):
    zero_vector, add_scaled_vector, store_vector = simd.zero_vector, simd.add_scaled_vector, simd.store_vector

    @njit
    def add_float32(values, output):
        total = add_scaled_vector(zero_vector(np.float32), 0.5, values, 1)
        store_vector(add_scaled_vector(total, -3.0, values, 35), output, 3)

    return add_float32


def assert_only_vector_written(output, expected):
    np.testing.assert_array_equal(output, np.pad(expected, (3, 37 - len(expected)), constant_values=SENTINEL))


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_add_vector_sign_extends_and_wraps_at_unaligned_flat_offsets(simd, add_int16, dtype):
    limits, width = np.iinfo(dtype), simd.INT16_WIDTH
    values = np.random.default_rng(0).integers(limits.min, limits.max, (8, 10), dtype, endpoint=True)
    output = np.full(40, SENTINEL, np.int16)
    add_int16(values, output)
    assert_only_vector_written(output, values.flat[1 : 1 + width].astype(np.int16) + values.flat[35 : 35 + width])


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_add_scaled_vector_at_unaligned_flat_offsets(simd, add_float32, dtype):
    values, width = np.random.default_rng(0).integers(0, 256, (8, 10)).astype(dtype), simd.FLOAT32_WIDTH
    values.flags.writeable = False
    output = np.full(40, SENTINEL, np.float32)
    add_float32(values, output)
    assert_only_vector_written(output, 0.5 * values.flat[1 : 1 + width] - 3.0 * values.flat[35 : 35 + width])


@pytest.mark.parametrize(
    ("kernel_name", "values", "output"),
    [
        pytest.param("add_int16", np.zeros(160, np.int16)[::2], np.zeros(40, np.int16), id="strided int16 input"),
        pytest.param("add_int16", np.zeros((8, 10), np.int16).T, np.zeros(40, np.int16), id="transposed input"),
        pytest.param("add_int16", np.zeros(80, np.uint8), np.zeros(40, np.int16), id="uint8 input"),
        pytest.param("add_int16", np.zeros(80, np.int32), np.zeros(40, np.int16), id="int32 input"),
        pytest.param("add_int16", np.zeros(80, np.int16), np.zeros(80, np.int16)[::2], id="strided output"),
        pytest.param("add_int16", np.zeros(80, np.int16), np.zeros(40, np.uint16), id="uint16 output"),
        pytest.param("add_float32", np.zeros(160, np.uint8)[::2], np.zeros(40, np.float32), id="strided uint8 input"),
        pytest.param("add_float32", np.zeros(80, np.int8), np.zeros(40, np.float32), id="int8 input"),
        pytest.param("add_float32", np.zeros(80, np.float64), np.zeros(40, np.float32), id="float64 input"),
        pytest.param("add_float32", np.zeros(80, np.float32), np.zeros(40, np.int16), id="int16 output"),
    ],
)
def test_unsupported_array_is_rejected(add_int16, add_float32, kernel_name, values, output):
    kernel = {"add_int16": add_int16, "add_float32": add_float32}[kernel_name]
    with pytest.raises(TypingError, match="`array` must be a C-contiguous array of"):
        kernel(values, output)


def test_read_only_output_is_rejected(add_int16):
    with pytest.raises(TypingError, match="`array` must be writable"):
        add_int16(np.zeros(80, np.int16), np.frombuffer(bytes(80), np.int16))


def test_unsupported_vector_dtype_is_rejected(simd):
    zero_vector, add_vector = simd.zero_vector, simd.add_vector
    with pytest.raises(TypingError, match="`dtype` must be int16 or float32, got uint8"):
        njit(lambda: zero_vector(np.uint8))()
    with pytest.raises(TypingError, match=r"`vector` must be Vector\(int16, 32\)"):
        njit(lambda values: add_vector(zero_vector(np.float32), values, 0))(np.zeros(80, np.int16))


def test_block_dct_does_not_depend_on_vector_width(simd, monkeypatch):
    monkeypatch.setitem(sys.modules, "eigenblock.core.numeric.simd", simd)
    monkeypatch.setattr("eigenblock.core.numeric.jit.jit_compile", njit)  # bypass the disk cache
    dct = import_module_copy("eigenblock.core.qceb.dct")
    assert dct.FLOAT32_WIDTH == simd.FLOAT32_WIDTH
    pyramid = build_pyramid(np.random.default_rng(0).integers(0, 256, (75, 93), np.uint8), min_side=8)
    actual, expected = dct.compute_block_dct(pyramid, 8, 8, 8)[1], compute_block_dct(pyramid, 8, 8, 8)[1]
    np.testing.assert_allclose(actual, expected, atol=0.01)


def test_byte_lookup_matches_indexing(simd):
    look_up_bytes, rng = simd.look_up_bytes, np.random.default_rng(0)
    table, indices = rng.integers(-128, 128, 19, np.int8), rng.integers(0, 256, 20, np.uint8)
    output = np.full(20, SENTINEL, np.int8)
    njit(lambda table, indices, output: look_up_bytes(table, 3, indices, output, 2))(table, indices, output)
    assert output.tolist() == [SENTINEL] * 2 + table[3 + indices[2:18] % 16].tolist() + [SENTINEL] * 2
