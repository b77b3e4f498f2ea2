import sys
from itertools import count, islice

import pytest

from eigenblock.app.cli.output import escape_control_characters, format_table, iterate_table_lines, show_progress


def test_escape_control_characters():
    assert escape_control_characters("Zoë 😀\x1b[2J\n\udcff") == r"Zoë 😀\x1b[2J\n\udcff"


def test_table_aligns_double_width_characters():
    assert format_table(["Name", "N"], [["李李李", 1], ["[b]", 22]], right_aligned=["N"]) == [
        "Name     N",
        "------  --",
        "李李李   1",
        "[b]     22",
    ]


def test_table_lines_are_streamed_after_measured_rows():
    lines = iterate_table_lines(["N", "Name"], ((10**exponent, "Ada") for exponent in count()), measured_row_count=2)
    assert list(islice(lines, 5)) == ["N   Name", "--  ----", "1   Ada", "10  Ada", "100  Ada"]


@pytest.mark.parametrize(
    ("is_terminal", "completed_count", "is_shown"), [(True, 100, True), (True, 250, False), (False, 100, False)]
)
def test_progress_bar_needs_terminal_and_remaining_work(capsys, monkeypatch, is_terminal, completed_count, is_shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    with show_progress("Computing") as report_progress:
        report_progress(completed_count, 250)
    assert (f"{completed_count}/250" in capsys.readouterr().err) == is_shown
    report_progress(200, 250)
    assert capsys.readouterr().err == ""
