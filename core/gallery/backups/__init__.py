"""Managed backups: archives that are created on a schedule, rotated, and purged of erased people."""
