"""Time forward passes on one thread of ONNX Runtime, in a Python environment that has a wheel for it.

Each input line is the JSON array [model path, input shape, run count]; each reply is the median CPU milliseconds.
"""

import json
import statistics
import sys
import time
from functools import cache

import numpy as np
import onnxruntime


@cache
def load_session(model_path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])


def main() -> None:
    for line in sys.stdin:
        model_path, shape, run_count = json.loads(line)
        session = load_session(model_path)
        inputs = {session.get_inputs()[0].name: np.random.default_rng(0).random(shape, np.float32)}
        durations_ms = []
        for _ in range(run_count):
            start_time = time.process_time()
            session.run(None, inputs)
            durations_ms.append(1000 * (time.process_time() - start_time))
        print(statistics.median(durations_ms), flush=True)


if __name__ == "__main__":
    main()
