"""SIMD intrinsics for convolutions of 8-bit activations and weights.

As in `simd`, a strided array or a wrong dtype raises `TypingError`, and bounds are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from eigenblock.core.numeric.simd import (
    INT16_VECTOR,
    INT16_WIDTH,
    Definition,
    check_array,
    emit_load,
    emit_pointer,
    emit_x86_call,
    has_cpu_feature,
)

BLOCK_SIZE = INT16_WIDTH // 2  # output channels per vector; each has two 16-bit accumulators
MAX_WEIGHT = 64  # x86's multiply-add saturates at 16 bits, which two such products cannot exceed
MAX_ACTIVATION = 255

_INT32 = ir.IntType(32)


@intrinsic
def add_byte_products(
    _typing_context: Any, _accumulators: Any, inputs: Any, _input_offset: Any, weights: Any, _weight_offset: Any
) -> Definition:
    """Multiply four uint8 `inputs` by (BLOCK_SIZE, 4) int8 `weights`, and add each pair of products to an accumulator.

    The accumulators wrap around, so only their final values must fit in int16.
    """
    check_array(inputs, types.uint8)
    check_array(weights, types.int8)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        input_bytes = builder.bitcast(emit_load(context, builder, 4, inputs, *arguments[1:3]), _INT32)
        weight_bytes = emit_load(context, builder, 4 * BLOCK_SIZE, weights, *arguments[3:])
        repeated_bytes = builder.bitcast(_emit_broadcast(builder, input_bytes), weight_bytes.type)
        return builder.add(arguments[0], _emit_multiply_add(context, builder, repeated_bytes, weight_bytes))

    return INT16_VECTOR(INT16_VECTOR, inputs, types.intp, weights, types.intp), generate_code


@intrinsic
def flush_accumulators(_typing_context: Any, _accumulators: Any, sums: Any, _offset: Any) -> Definition:
    """Add each output channel's two accumulators to the int32 `sums[offset : offset + BLOCK_SIZE]`."""
    check_array(sums, types.int32)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, sum_type = emit_pointer(context, builder, BLOCK_SIZE, sums, *arguments[1:])
        ones = arguments[0].type([1] * INT16_WIDTH)
        totals = _emit_multiply_add(context, builder, ones, arguments[0])
        builder.store(builder.add(builder.load(pointer, align=1, typ=sum_type), totals), pointer, align=1)

    return types.void(INT16_VECTOR, sums, types.intp), generate_code


@intrinsic
def store_activations(
    _typing_context: Any,
    sums: Any,
    _sum_offset: Any,
    coefficients: Any,
    _coefficient_offset: Any,
    activations: Any,
    _residual_offset: Any,
    _output_offset: Any,
) -> Definition:
    """Write BLOCK_SIZE uint8 values, `clip(sums * scales + residuals * gains + biases, 0, MAX_ACTIVATION)`, rounded.

    The float32 `coefficients` hold BLOCK_SIZE each of scales, gains and biases from `coefficient_offset`.
    """
    check_array(sums, types.int32)
    check_array(coefficients, types.float32)
    check_array(activations, types.uint8)

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        coefficient_array, offset, activation_array, residual_offset, output_offset = arguments[2:]
        scales, gains, values = (
            emit_load(
                context, builder, BLOCK_SIZE, coefficients, coefficient_array, builder.add(offset, offset.type(start))
            )
            for start in range(0, 3 * BLOCK_SIZE, BLOCK_SIZE)
        )
        totals = emit_load(context, builder, BLOCK_SIZE, sums, *arguments[:2])
        residuals = emit_load(context, builder, BLOCK_SIZE, activations, activation_array, residual_offset)
        for integers, factors in (totals, scales), (builder.zext(residuals, totals.type), gains):
            products = builder.fmul(builder.sitofp(integers, scales.type), factors, flags=["contract"])
            values = builder.fadd(values, products, flags=["contract"])
        rounded = builder.fptosi(builder.fadd(values, scales.type([0.5] * BLOCK_SIZE)), totals.type)
        for operator, bound in (">", 0), ("<", MAX_ACTIVATION):
            bounds = totals.type([bound] * BLOCK_SIZE)
            rounded = builder.select(builder.icmp_signed(operator, rounded, bounds), rounded, bounds)
        pointer, output_type = emit_pointer(context, builder, BLOCK_SIZE, activations, activation_array, output_offset)
        builder.store(builder.trunc(rounded, output_type), pointer, align=1)

    argument_types = sums, types.intp, coefficients, types.intp, activations, types.intp, types.intp
    return types.void(*argument_types), generate_code


def _emit_multiply_add(context: Any, builder: Any, first: Any, second: Any) -> Any:
    """Multiply non-negative `first` by signed `second`, and add adjacent products at twice the bit width.

    LLVM does not find x86's instructions for this by itself.
    """
    count, bit_count = first.type.count, first.type.element.width
    wide_type = ir.IntType(2 * bit_count)
    if has_cpu_feature(context, "avx512bw"):
        name = "avx512.pmaddubs.w.512" if bit_count == 8 else "avx512.pmaddw.d.512"
        return emit_x86_call(builder, name, ir.VectorType(wide_type, count // 2), first, second)
    if has_cpu_feature(context, "avx2"):
        name, half_type = (
            "avx2.pmadd.ub.sw" if bit_count == 8 else "avx2.pmadd.wd",
            ir.VectorType(wide_type, count // 4),
        )
        low, high = (
            emit_x86_call(builder, name, half_type, *(_emit_select(builder, half, v) for v in (first, second)))
            for half in (range(count // 2), range(count // 2, count))
        )
        return _emit_select(builder, range(count // 2), low, high)
    product_type = ir.VectorType(wide_type, count)
    products = builder.mul(builder.zext(first, product_type), builder.sext(second, product_type))
    return builder.add(*(_emit_select(builder, range(start, count, 2), products) for start in (0, 1)))


def _emit_select(builder: Any, indices: range | list[int], first: Any, second: Any = None) -> Any:
    """Return the elements at `indices` of `first` followed by `second`."""
    return builder.shuffle_vector(first, second or first, ir.VectorType(_INT32, len(indices))(list(indices)))


def _emit_broadcast(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, BLOCK_SIZE)(None), value, _INT32(0))
    return _emit_select(builder, [0] * BLOCK_SIZE, vector)
