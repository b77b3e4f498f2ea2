import platform
import subprocess
import sys

import pytest


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="specific to glibc's allocator")
def test_frame_buffers_cause_no_repeated_page_faults():
    program = """
import resource
from eigenblock.core.methods import load_method
method = load_method()
initial_fault_count = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
for frame in range(100):
    buffers = [b"x" * 2**22 for stage in range(4)]
    del buffers
print((resource.getrusage(resource.RUSAGE_SELF).ru_minflt - initial_fault_count) * resource.getpagesize())
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 3 * 4 * 2**22
