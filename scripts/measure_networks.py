"""Report each bundled network's multiply-add rate, beside the rate of its instructions on data in the L1 cache."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

from eigenblock.app.cli.output import format_table, print_line, print_lines
from eigenblock.core.common.array_types import Int8Array, Int32Array, UInt8Array
from eigenblock.core.numeric.dot_product import BLOCK_SIZE, add_byte_products, flush_accumulators
from eigenblock.core.numeric.network import Network
from eigenblock.core.numeric.simd import zero_vector
from eigenblock.resources import RESOURCE_DIRECTORY

NETWORK_NAMES = "proposals", "landmarks", "pupils", "embedder"
PEAK_STEP_COUNT, PEAK_ACCUMULATOR_COUNT = 50_000, 6
RUN_COUNT = 500


@njit
def run_peak_loop(inputs: UInt8Array, weights: Int8Array, sums: Int32Array) -> None:
    a = b = c = d = e = f = zero_vector(np.int16)
    for step in range(PEAK_STEP_COUNT):
        i = step % 64 * 4 * BLOCK_SIZE
        a, b = add_byte_products(a, inputs, i, weights, i), add_byte_products(b, inputs, i + 4, weights, i)
        c, d = add_byte_products(c, inputs, i + 8, weights, i), add_byte_products(d, inputs, i + 12, weights, i)
        e, f = add_byte_products(e, inputs, i + 16, weights, i), add_byte_products(f, inputs, i + 20, weights, i)
    for accumulators in a, b, c, d, e, f:
        flush_accumulators(accumulators, sums, 0)


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the median CPU time of a call."""
    durations = []
    for _ in range(RUN_COUNT):
        start = time.thread_time()
        function()
        durations.append(time.thread_time() - start)
    return float(np.median(durations))


def count_multiply_adds(arrays: dict[str, np.ndarray]) -> int:
    sides, count = arrays["input_shape"][:2], 0
    for index, (stride, padding, _) in enumerate(arrays["layers"]):
        kernel = arrays[f"weights_{index}"]
        sides = (sides + 2 * padding - kernel.shape[1:3]) // stride + 1
        count += int(sides.prod()) * kernel.size
    return count


def main() -> None:
    buffers = np.ones(2**12, np.uint8), np.ones(2**12, np.int8), np.zeros(BLOCK_SIZE, np.int32)
    peak_count = PEAK_STEP_COUNT * PEAK_ACCUMULATOR_COUNT * 4 * BLOCK_SIZE
    peak_rate, rows = peak_count / measure_seconds(partial(run_peak_loop, *buffers)), []
    for name in NETWORK_NAMES:
        with np.load(RESOURCE_DIRECTORY / "models" / f"{name}.npz") as file:
            arrays = dict(file)
        network, count = Network(arrays), count_multiply_adds(arrays)
        seconds = measure_seconds(partial(network.compute_outputs, np.ones((1, *network.input_shape), np.float32)))
        rows.append((name, f"{count / 1e6:.1f}", f"{1000 * seconds:.3f}", f"{count / seconds / peak_rate:.0%}"))
    headers = "Network", "million multiply-adds", "ms", "of the peak"
    print_line(f"Peak: {peak_rate / 1e9:.0f} billion 8-bit multiply-adds per second")
    print_lines(format_table(headers, rows, right_aligned=headers[1:]))


if __name__ == "__main__":
    main()
