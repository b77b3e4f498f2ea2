"""Terminal output. User-supplied text is never interpreted as markup or as control sequences."""

import json
import re
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import MofNCompleteColumn, Progress

# Control codes, bidirectional overrides, and the surrogates that represent a file name's non-UTF-8 bytes.
CONTROL_CHARACTER_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: object) -> str:
    """Replace each character that a terminal would interpret with its backslash escape."""
    return CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], str(text))


def print_line(text: object) -> None:
    """Write `text` to standard output as one escaped line."""
    print(escape_control_characters(text))


def print_lines(lines: Iterable[str]) -> None:
    """Write `lines`, which must already be escaped, to standard output."""
    print("\n".join(lines))


def print_error(text: object) -> None:
    """Write `text` to standard error, escaped except for its newlines."""
    print(*map(escape_control_characters, str(text).split("\n")), sep="\n", file=sys.stderr)


def print_json(record: object) -> None:
    """Write `record` to standard output as one line of JSON, and flush."""
    sys.stdout.write(json.dumps(record) + "\n")
    sys.stdout.flush()


def format_table(
    headers: Sequence[str], rows: Iterable[Iterable[object]], right_aligned: Container[str] = ()
) -> list[str]:
    """Return the escaped lines of a table. `right_aligned` holds the headers of right-aligned columns.

    Rich's `Table` takes 1 ms per row, which is as long as recognizing the face in that row.
    """
    return list(iterate_table_lines(headers, rows, right_aligned))


def iterate_table_lines(
    headers: Sequence[str],
    rows: Iterable[Iterable[object]],
    right_aligned: Container[str] = (),
    measured_row_count: int | None = None,
) -> Iterator[str]:
    """Like `format_table`, but only the first `measured_row_count` rows are buffered and set the column widths."""
    escaped_rows = ([escape_control_characters(cell) for cell in row] for row in rows)
    cells = [list(headers), *islice(escaped_rows, measured_row_count)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])

    def pad_cell(cell: str, header: str, width: int) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if header in right_aligned else cell + padding

    for row in chain(cells, escaped_rows):
        yield "  ".join(map(pad_cell, row, headers, widths, strict=True)).rstrip()


def track_progress[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a progress bar if standard error is a terminal. `print_error` prints above the bar."""
    if not sys.stderr.isatty():
        yield from items
        return
    with _create_progress_bar() as progress:
        yield from progress.track(items, total, description=escape(escape_control_characters(description)))


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for (completed_count, total_count), which has no effect after the block.

    If standard error is a terminal, the first call that leaves work to do shows a progress bar.
    """
    progress, is_enabled = None, sys.stderr.isatty()

    def report_progress(completed_count: int, total_count: int) -> None:
        nonlocal progress
        if is_enabled and progress is None and completed_count < total_count:
            progress = _create_progress_bar()
            progress.add_task(escape(description), total=total_count, completed=completed_count)
            progress.start()
        if progress:
            progress.update(progress.task_ids[0], completed=completed_count, total=total_count)

    try:
        yield report_progress
    finally:
        is_enabled = False
        if progress:
            progress.stop()


def _create_progress_bar() -> Progress:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
