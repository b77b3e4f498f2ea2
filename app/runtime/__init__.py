"""Start-up, process-wide settings and threads. No other package in `app` starts a thread."""
