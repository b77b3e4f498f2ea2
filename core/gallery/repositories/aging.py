"""Expressions for age counters, which measure a row's age without trusting the wall clock.

A table with such a counter also has `longest_gap_seconds`: the longest unverified step that the counter includes.
"""

from sqlalchemy import Column, ColumnElement, Table, Update, case, func, update


def increase_age(counter: Column[float], seconds: float, gap_seconds: float) -> Update:
    """Return a statement that adds `seconds`, of which `gap_seconds` are unverified, to `counter`."""
    longest_gap = counter.table.c.longest_gap_seconds
    new_longest_gap = case((longest_gap < gap_seconds, gap_seconds), else_=longest_gap)
    return update(counter.table).values({counter: counter + seconds, longest_gap: new_longest_gap})


def get_verified_age(counter: Column[float]) -> ColumnElement[float]:
    """Return the age that the row has even if its longest gap was a clock jump."""
    return counter - counter.table.c.longest_gap_seconds


def is_expired(table: Table, timestamp: float, max_age_seconds: float) -> ColumnElement[bool]:
    """Return whether both `age_seconds` and the distance between `at` and `timestamp` reach `max_age_seconds`."""
    is_distant = func.abs(table.c.at - timestamp) >= max_age_seconds
    return is_distant & (get_verified_age(table.c.age_seconds) >= max_age_seconds)
