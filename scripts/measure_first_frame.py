"""Start `eigenblock` with an empty kernel cache, and report the time until it paints video. Requires a display.

python scripts/measure_first_frame.py [ARGUMENT...]   # the command's arguments; `demo` by default
"""

import os
import subprocess
import sys
import tempfile
import time

# Runs the command, and exits at its first painted frame. The compiling child process exits with its parent.
MONITORED_COMMAND = """
import os, time
from eigenblock.app.cli.main import limit_thread_pools, main
limit_thread_pools()
from eigenblock.app.widgets.frame_view import FrameView

def report_first_frame(*arguments):
    paint_frame(*arguments)
    print(time.process_time(), flush=True)
    os._exit(0)

paint_frame, FrameView.paint_frame = FrameView.paint_frame, report_first_frame
main()
"""


def main() -> None:
    command = [sys.executable, "-c", MONITORED_COMMAND, *(sys.argv[1:] or ["demo"])]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        environment = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), directory)
        start_time = time.monotonic()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout
            cpu_seconds = float(process.stdout.readline())
            print(f"First frame after {time.monotonic() - start_time:.1f} s, of which {cpu_seconds:.1f} s of CPU time")


if __name__ == "__main__":
    main()
