"""One panel per stage of the methods."""
