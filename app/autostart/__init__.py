"""Starts the kiosk at login and restarts it after a failure."""
