"""The result tables of the experiments."""

type Table = tuple[str, list[str], list[list[str]]]  # title, headers, rows


def format_rate(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count} of {total})"
