"""Smoke test of `eigenblock demo`, which itself shows a frame's error in the window and continues.

    python scripts/check_demo.py [--timeout SECONDS]

Exits with 0 once the window has received 30 frames with an identified face and SIGTERM has ended the command.
Exits with 1 on the first error, or at the timeout. Needs no screen.
"""

import argparse
import os
import signal
import sys
import threading
import traceback
from typing import Any, NoReturn

from eigenblock.app.cli.main import main as run_cli
from eigenblock.app.runtime.recognition_service import RecognitionService
lazy from eigenblock.core.results import FrameResult

REQUIRED_FRAME_COUNT = 30


def exit_with_error(message: object) -> NoReturn:
    print(f"check_demo: {message}", file=sys.stderr, flush=True)
    os._exit(1)  # SystemExit would not leave the timer's thread


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=600, help="seconds, including the kernels' compilation")
    timeout_seconds = parser.parse_args().timeout
    frame_count = 0

    def handle_timeout() -> None:
        exit_with_error(f"timed out after {frame_count} of {REQUIRED_FRAME_COUNT} frames with an identified face")

    timer = threading.Timer(timeout_seconds, handle_timeout)

    def count_frame(result: FrameResult) -> None:
        nonlocal frame_count
        if any(face.decision.person for face in result.faces):
            frame_count += 1
            if frame_count == REQUIRED_FRAME_COUNT:
                print(f"The demo identified faces in {frame_count} frames.", flush=True)
                signal.raise_signal(signal.SIGTERM)

    initialize_service = RecognitionService.__init__

    def initialize_monitored_service(service: RecognitionService, *arguments: Any, **keywords: Any) -> None:
        initialize_service(service, *arguments, **keywords)
        service.result_ready.connect(count_frame)
        service.error_occurred.connect(exit_with_error)
        # Receives the exceptions of Qt slots. Set here, because Typer installs its own hook on start-up.
        sys.excepthook = lambda _type, error, _traceback: exit_with_error("".join(traceback.format_exception(error)))

    RecognitionService.__init__ = initialize_monitored_service  # type: ignore[method-assign, assignment]
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    sys.argv[1:] = ["demo"]
    timer.start()
    try:
        run_cli()
    finally:
        timer.cancel()


if __name__ == "__main__":
    main()
