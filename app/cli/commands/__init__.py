"""One module per command or command group. Each parses options, constructs objects and prints."""
