"""Tracks faces across video frames and accumulates each track's identity. `tracker.Tracker` is the entry point."""
