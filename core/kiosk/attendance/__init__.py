"""Attendance: entries with a direction, the reports derived from them, and their correction by the operator."""
