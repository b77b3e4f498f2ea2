"""The window of the full-screen check-in station. Its rules are in `eigenblock.core.kiosk`."""
