from support.window import check_thread_leaks  # noqa: F401
