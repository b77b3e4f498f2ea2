"""Compiles uncached kernels in two child processes, because the compiler is serial and never releases its memory."""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
from numba.core import event

from eigenblock.app.runtime.process_settings import disable_scipy_import
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.methods import Method, MethodSpec, load_method
from eigenblock.core.numeric.pyramid import build_octave_pyramid
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.tracking.appearance import compute_appearance_features

COMPILATION_TIMEOUT_SECONDS = 600
HEARTBEAT_INTERVAL_SECONDS = 0.2
LATE_STAGES_FLAG = "--late-stages"

logger = logging.getLogger(__name__)


class _CacheMissError(Exception):
    pass


class _CacheMissListener(event.Listener):
    """Raises `_CacheMissError` when the thread that created it is about to compile a kernel."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is self._thread:
            raise _CacheMissError

    def on_end(self, _: event.Event) -> None:
        pass


def load_compiled_method(spec: MethodSpec) -> Method:
    """Return the method of `spec` with its kernels loaded.

    If the child processes fail or time out, the remaining kernels are compiled here, where any error is raised.
    """
    method = load_method(spec)
    try:
        with event.install_listener("numba:compile", _CacheMissListener()):
            Pipeline(method).warm_up()
    except _CacheMissError:
        _compile_in_child_processes(spec)
        Pipeline(method).warm_up()
    return method


def _compile_in_child_processes(spec: MethodSpec) -> None:
    """One process warms up the whole pipeline, and finds the late stages' kernels in the cache that both share."""
    # -P excludes the working directory from sys.path.
    command = [sys.executable, "-P", "-m", __name__, pickle.dumps(spec).hex()]
    stdin, stderr = subprocess.DEVNULL, subprocess.PIPE
    with subprocess.Popen([*command, LATE_STAGES_FLAG], stdin=stdin, stderr=stderr) as late_stages_process:
        try:
            subprocess.run(command, stdin=stdin, stderr=stderr, timeout=COMPILATION_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired as error:
            logger.warning("Compiling the %s method timed out after %s s", spec.name, error.timeout)
        finally:
            late_stages_process.kill()


def _warm_up_late_stages(method: Method) -> None:
    """Run the stages after detection, which are about half of the compile time, on a blank image."""
    gray, transform = np.zeros((128, 128), np.uint8), SimilarityTransform.from_center(64, 64, eye_distance=32)
    method.embedder.compute_descriptor(gray, transform.compute_landmarks())
    compute_appearance_features(build_octave_pyramid(gray), transform)


def _exit_with_parent() -> None:
    """Write heartbeats to the parent's pipe until it closes.

    Waiting for the end of standard input instead deadlocks on Windows: a pending read blocks the initialization of
    DLLs such as SciPy's BLAS.
    """
    with suppress(OSError):
        while True:
            os.write(sys.stderr.fileno(), b".")
            time.sleep(HEARTBEAT_INTERVAL_SECONDS)
    os._exit(1)


def _run_child_process() -> None:
    disable_scipy_import()
    gc.disable()  # saves 7% of the compile time
    threading.Thread(target=_exit_with_parent, name="heartbeat", daemon=True).start()
    method = load_method(pickle.loads(bytes.fromhex(sys.argv[1])))
    if LATE_STAGES_FLAG in sys.argv:
        _warm_up_late_stages(method)
    else:
        Pipeline(method).warm_up()
    gc.freeze()  # skips a collection over the compiler's objects at shutdown


if __name__ == "__main__":
    _run_child_process()
