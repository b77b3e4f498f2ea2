import json
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest
from support.cli import CLI_COMMAND, run_cli
from support.sources import IMAGE_DIRECTORY, create_scene, serve_stream

from eigenblock.app.cli.main import insert_default_command


def list_imported_modules(*arguments):
    """Return the command's standard output, and the modules that were loaded when it exited."""
    program = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {CLI_COMMAND[-1]}"
    process = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)
    return process.stdout, set(process.stderr.split())


def test_help_imports_no_heavy_library():
    stdout, modules = list_imported_modules("--help")
    assert "identify" in stdout
    assert "typer" in modules
    assert not modules & {"numba", "PySide6", "numpy", "cv2", "av", "sqlalchemy", "wakepy"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["identify", IMAGE_DIRECTORY / "astronaut.jpg"],
        ["enroll", "Eileen", IMAGE_DIRECTORY / "astronaut.jpg"],
        ["people", "list"],
        ["checkins", "list"],
    ],
)
def test_commands_without_graphics_do_not_import_qt(arguments):
    _, modules = list_imported_modules(*arguments)
    assert "sqlalchemy" in modules
    assert "PySide6" not in modules


def test_print_version():
    assert run_cli("--version").stdout == f"eigenblock {version('eigenblock')}\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ["window"]),
        (["--source", "0"], ["window", "--source", "0"]),
        (["--help"], ["--help"]),
        (["demo"], ["demo"]),
    ],
)
def test_window_is_default_command(arguments, expected):
    assert insert_default_command(arguments) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        ["identify"],
        ["identify", "a.jpg", "--method", "best"],
        ["identify", "a.jpg", "--rotate", "45"],
        ["bench", "--frames", "0"],
        ["bench", "--rotate", "90"],
        ["evaluate", "missing"],
        ["evaluate", ""],
        ["enroll", "--folder", ""],
        ["identify", "a.jpg", "--annotate", ""],
        ["bench", ""],
        ["people", "forget", ""],
        ["evaluate", IMAGE_DIRECTORY, "--report", "photo.jpg"],
        ["evaluate", IMAGE_DIRECTORY, "--report", "missing/page.html"],
        ["rtsp://admin:hunter2@camera.example/live"],
        ["evaluate", "rtsp://admin:hunter2@camera.example/live"],
    ],
)
def test_usage_error_exits_with_2(arguments):
    result = run_cli(*arguments)
    assert (result.status, result.stdout) == (2, "")
    assert "--help" in result.stderr
    assert "hunter2" not in result.stderr


def test_user_error_prints_one_line(tmp_path):
    (tmp_path / "notes").write_text("This is no gallery. " * 50)
    result = run_cli("identify", IMAGE_DIRECTORY / "astronaut.jpg", "--gallery", tmp_path / "notes")
    assert (result.status, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "notes" in result.stderr


def restore_default_sigint():
    """A background job inherits SIGINT as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("cause", "expected_status"), [("ctrl-c", 130), ("closed pipe", 1)])
def test_live_run_terminates_silently(cause, expected_status):
    with serve_stream(create_scene("s05")) as stream:
        command = [*CLI_COMMAND, "identify", "--json", stream.url.replace("//", "//admin:hunter2@")]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, preexec_fn=restore_default_sigint) as process:
            assert process.stdout.readline().startswith(b'{"source": "http://***@127.0.0.1')
            if cause == "ctrl-c":
                process.send_signal(signal.SIGINT)
                process.stdout.read()
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", expected_status)


def test_process_pool_matches_thread_pool(gallery_path):
    arguments, directory = ["identify", "--json", "--gallery", gallery_path], IMAGE_DIRECTORY / "orl"
    process = subprocess.run([*CLI_COMMAND, *arguments, directory, "missing.jpg"], capture_output=True, text=True)
    small_batches = (*sorted(directory.iterdir()), "missing.jpg")  # each too small to fork for
    expected_records = [record for source in small_batches for record in run_cli(*arguments, source).json_lines]
    assert (process.returncode, process.stderr, process.stdout.count("\n")) == (1, "", 81)
    for record, expected in zip(map(json.loads, process.stdout.splitlines()), expected_records, strict=True):
        assert (record["source"], record.get("error")) == (expected["source"], expected.get("error"))
        for face, expected_face in zip(record.get("faces", []), expected.get("faces", []), strict=True):
            assert (face["name"], face["track"]) == (expected_face["name"], expected_face["track"])
            # Newly compiled and cached kernels may sum in a different order.
            assert face["box"] == pytest.approx(expected_face["box"], abs=0.11)
            assert face["score"] == pytest.approx(expected_face["score"], abs=0.005)
