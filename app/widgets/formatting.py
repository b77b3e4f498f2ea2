"""Formatting of counts and dates for display."""

import time


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Return text such as "1,000 images". `plural` defaults to `singular` with an "s"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def format_date(timestamp: float) -> str:
    """Return the local date of a Unix timestamp as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.localtime(timestamp))
