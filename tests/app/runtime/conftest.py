from support.window import check_thread_leaks, process_events_until, sqlite_gallery  # noqa: F401
