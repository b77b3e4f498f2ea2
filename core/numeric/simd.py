"""SIMD intrinsics for numba kernels.

The DCT, vote accumulation and histogram kernels keep a few short accumulators in registers, which numba's
auto-vectorizer does not do for a plain loop. These intrinsics emit LLVM vector operations, which LLVM maps to the
CPU's registers. An array that is not C-contiguous or has an unsupported dtype raises `TypingError` at compile time.
Bounds are not checked: `array.flat[offset : offset + width]` must exist.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.errors import TypingError
from numba.extending import intrinsic, models, register_model

INT16_WIDTH, LOOKUP_WIDTH = 32, 16
FLOAT32_WIDTH = 32 if "+avx512f" in get_host_cpu_features() else 16  # the DCT's four accumulators must fit in registers

type Definition = tuple[Any, Callable[..., Any]]  # an intrinsic's signature and code generator


class _VectorType(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        element_type = manager.lookup(vector_type.dtype).get_value_type()
        super().__init__(manager, vector_type, ir.VectorType(element_type, vector_type.width))


INT16_VECTOR, _FLOAT32_VECTOR = _VectorType(types.int16, INT16_WIDTH), _VectorType(types.float32, FLOAT32_WIDTH)


def _check_vector(vector: Any, *expected_types: _VectorType) -> None:
    if vector not in expected_types:
        raise TypingError(f"`vector` must be {' or '.join(map(str, expected_types))}, got {vector}")


def check_array(array: Any, *dtypes: Any) -> None:
    if not (isinstance(array, types.Array) and array.layout == "C" and array.dtype in dtypes):
        raise TypingError(f"`array` must be a C-contiguous array of {' or '.join(map(str, dtypes))}, got {array}")


def emit_pointer(context: Any, builder: Any, width: int, array_type: Any, array: Any, offset: Any) -> tuple[Any, Any]:
    """Return a pointer to `width` elements from `array.flat[offset]`, and their LLVM vector type."""
    llvm_type = ir.VectorType(context.get_value_type(array_type.dtype), width)
    element_pointer = builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])
    return builder.bitcast(element_pointer, llvm_type.as_pointer()), llvm_type


def emit_load(context: Any, builder: Any, width: int, array_type: Any, array: Any, offset: Any) -> Any:
    pointer, llvm_type = emit_pointer(context, builder, width, array_type, array, offset)
    return builder.load(pointer, align=1, typ=llvm_type)


def has_cpu_feature(context: Any, name: str) -> bool:
    return f"+{name}" in context.codegen().magic_tuple()[2].split(",")


def emit_x86_call(builder: Any, name: str, result_type: Any, *operands: Any) -> Any:
    function_type = ir.FunctionType(result_type, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.x86.{name}"), operands)


@intrinsic
def zero_vector(_typing_context: Any, dtype: Any) -> Definition:
    """Return a vector of zeros; `dtype` is `np.int16` or `np.float32`."""
    vector_type = {types.int16: INT16_VECTOR, types.float32: _FLOAT32_VECTOR}.get(dtype.dtype)
    if vector_type is None:
        raise TypingError(f"`dtype` must be int16 or float32, got {dtype.dtype}")
    return vector_type(dtype), lambda context, *_: ir.Constant(context.get_value_type(vector_type), None)


@intrinsic
def add_vector(_typing_context: Any, vector: Any, array: Any, _offset: Any) -> Definition:
    """Return the int16 `vector + array.flat[offset : offset + INT16_WIDTH]`, for an int8 or int16 array."""
    _check_vector(vector, INT16_VECTOR)
    check_array(array, types.int8, types.int16)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        accumulator, values = arguments[0], emit_load(context, builder, vector.width, array, *arguments[1:])
        return builder.add(accumulator, builder.sext(values, accumulator.type))

    return vector(vector, array, types.intp), generate_code


@intrinsic
def add_scaled_vector(_typing_context: Any, vector: Any, _weight: Any, array: Any, _offset: Any) -> Definition:
    """Return the float32 `vector + weight * array.flat[offset : offset + FLOAT32_WIDTH]`, for uint8 or float32."""
    _check_vector(vector, _FLOAT32_VECTOR)
    check_array(array, types.uint8, types.float32)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        accumulator, weight = arguments[:2]
        values = emit_load(context, builder, vector.width, array, *arguments[2:])
        if array.dtype == types.uint8:
            values = builder.uitofp(values, accumulator.type)
        inserted = builder.insert_element(accumulator, weight, ir.IntType(32)(0))
        broadcast_mask = ir.Constant(ir.VectorType(ir.IntType(32), vector.width), None)
        weights = builder.shuffle_vector(inserted, inserted, broadcast_mask)
        return builder.fadd(accumulator, builder.fmul(weights, values, flags=["contract"]), flags=["contract"])

    return vector(vector, types.float32, array, types.intp), generate_code


@intrinsic
def store_vector(_typing_context: Any, vector: Any, array: Any, _offset: Any) -> Definition:
    """Write `vector` to `array.flat[offset : offset + width]`, for a writable array of the vector's dtype."""
    _check_vector(vector, INT16_VECTOR, _FLOAT32_VECTOR)
    check_array(array, vector.dtype)
    if not array.mutable:
        raise TypingError(f"`array` must be writable, got {array}")

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, _ = emit_pointer(context, builder, vector.width, array, *arguments[1:])
        builder.store(arguments[0], pointer, align=1)

    return types.void(vector, array, types.intp), generate_code


@intrinsic
def look_up_bytes(
    _typing_context: Any, table: Any, _table_offset: Any, indices: Any, output: Any, _offset: Any
) -> Definition:
    """Set `output[offset + i] = table[table_offset + indices[offset + i] % LOOKUP_WIDTH]` for i below LOOKUP_WIDTH."""
    check_array(table, types.int8, types.uint8)
    check_array(indices, types.uint8)
    check_array(output, table.dtype)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        entries = values = emit_load(context, builder, LOOKUP_WIDTH, table, *arguments[:2])
        selectors = emit_load(context, builder, LOOKUP_WIDTH, indices, arguments[2], arguments[4])
        selectors = builder.and_(selectors, selectors.type([LOOKUP_WIDTH - 1] * LOOKUP_WIDTH))
        if has_cpu_feature(context, "ssse3"):
            values = emit_x86_call(builder, "ssse3.pshuf.b.128", entries.type, entries, selectors)
        else:
            for lane in map(ir.IntType(32), range(LOOKUP_WIDTH)):
                entry = builder.extract_element(entries, builder.extract_element(selectors, lane))
                values = builder.insert_element(values, entry, lane)
        builder.store(values, emit_pointer(context, builder, LOOKUP_WIDTH, output, *arguments[3:])[0], align=1)

    return types.void(table, types.intp, indices, output, types.intp), generate_code
