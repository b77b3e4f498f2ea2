"""The People tab: the list, one member's record, the import and duplicates."""
