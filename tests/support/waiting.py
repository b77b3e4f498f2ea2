"""Polling for conditions that another thread or process makes true."""

import time

TIMEOUT_SECONDS = 120  # long enough to compile the kernels on a loaded machine


def wait_until(condition, timeout=TIMEOUT_SECONDS):
    """Poll `condition` until it returns a true value, and return that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"condition not met within {timeout} s"
        time.sleep(0.01)
    return value
