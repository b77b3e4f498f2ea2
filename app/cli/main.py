"""The `eigenblock` entry point: the command table, and the mapping from errors to exit statuses."""

import gc
import io
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated
lazy from importlib.metadata import version

import typer

from eigenblock.app.cli.commands import (
    attendance,
    autostart,
    backups,
    bench,
    checkins,
    enroll,
    evaluate,
    gallery,
    identify,
    inspect,
    kiosk,
    people,
    train,
    window,
)
from eigenblock.app.cli.exit_status import EXIT_FAILURE, EXIT_SUCCESS
from eigenblock.app.cli.output import print_error, print_line
from eigenblock.app.runtime.process_settings import limit_thread_pools
from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.errors import EigenblockError

COMMANDS: dict[str, Callable[..., None]] = {
    "window": window.open_live_window,
    "demo": window.run_demo,
    "enroll": enroll.enroll_people,
    "identify": identify.identify_faces,
    "inspect": inspect.inspect_source,
    "kiosk": kiosk.run_kiosk,
    "evaluate": evaluate.evaluate_directory,
    "bench": bench.run_benchmark,
    "train": train.train_model,
}

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, function in COMMANDS.items():
    # Typer wraps an explicit short_help, but truncates one that it derives.
    app.command(name, short_help=(function.__doc__ or "").partition("\n")[0])(function)
app.add_typer(people.app, name="people")
app.add_typer(gallery.app, name="gallery")
app.add_typer(backups.app, name="backups")
app.add_typer(checkins.app, name="checkins")
app.add_typer(attendance.app, name="attendance")
app.add_typer(autostart.app, name="autostart")


def print_version(is_requested: bool) -> None:
    if is_requested:
        print_line(f"eigenblock {version('eigenblock')}")
        raise typer.Exit


@app.callback()
def parse_global_options(
    show_version: Annotated[bool, typer.Option("--version", callback=print_version, help="Show the version.")] = False,
) -> None:
    """Recognize faces in real time on a CPU, and inspect each decision.

    Without a command it opens the window: eigenblock --source CAMERA|VIDEO|FOLDER|URL
    """


def insert_default_command(arguments: list[str]) -> list[str]:
    """Prepend "window" unless `arguments` starts with a command or a global option."""
    uses_default = not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version"))
    return ["window", *arguments] if uses_default else arguments


def redact_arguments(message: str, arguments: list[str]) -> str:
    """Redact the credentials in each argument that `message` quotes literally, as a `repr` or as a path."""
    values = [argument.partition("=")[2] if argument.startswith("--") else argument for argument in arguments]
    for value in sorted(values, key=len, reverse=True):
        if (redacted := redact_credentials(value)) != value:
            for spelling in (value, repr(value)[1:-1], str(Path(value))):
                message = message.replace(spelling, redacted)
    return message


def run_command(arguments: list[str] | None = None) -> int:
    """Run `arguments`, by default `sys.argv[1:]`, and return the exit status.

    Typer itself maps Ctrl-C to 130 and a closed pipe to 1, both without a message.
    """

    def print_failure(message: object) -> None:
        print_error(f"eigenblock: {redact_arguments(str(message), sys.argv[1:] if arguments is None else arguments)}")

    try:
        status = app(arguments, prog_name="eigenblock", standalone_mode=False)
        print(end="", flush=True)  # a write error must set the exit status
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # a command group without a subcommand
            print_error(message)
        elif message:
            print_failure(message)
            context = getattr(error, "ctx", None)
            print_error(f"Try '{context.command_path if context else 'eigenblock'} --help'.")
        return error.exit_code
    except (EigenblockError, OSError) as error:
        file_message = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        print_failure(file_message or error)
        return EXIT_FAILURE
    except typer.Abort:
        return EXIT_FAILURE
    return status or EXIT_SUCCESS


def main() -> None:
    limit_thread_pools()
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # PYTHONUNBUFFERED, with which a partial write is not an error
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.buffer), sys.stdout.encoding)
        # Line buffering raises a closed pipe or a full disk inside the command, not at interpreter shutdown.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    # Typer expands wildcards on Windows only when it reads sys.argv itself.
    sys.argv[1:] = insert_default_command(sys.argv[1:])
    status, output = EXIT_FAILURE, sys.stdout
    try:
        status = run_command()
    finally:  # on a closed pipe, Typer replaces sys.stdout and raises SystemExit
        if status and output:
            with suppress(OSError):  # discards unwritable output, whose error would be reported again at shutdown
                output.close()
            sys.stdout = None
    gc.freeze()  # skips 0.5 s of garbage collection over numba's objects at shutdown
    sys.exit(status)
