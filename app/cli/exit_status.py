"""Exit statuses that the commands set. Typer itself sets 2 for a usage error and 130 for Ctrl-C."""

from typing import NoReturn

import typer

EXIT_SUCCESS = 0
EXIT_FAILURE = 1  # an input was rejected, or the command failed


def exit_command(error_count: int) -> NoReturn:
    """End the command, with `EXIT_FAILURE` if `error_count` is not 0."""
    raise typer.Exit(EXIT_FAILURE if error_count else EXIT_SUCCESS)
