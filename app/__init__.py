"""The application layer: threads, windows and the command line."""
