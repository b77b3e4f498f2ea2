"""The base class of errors that a user can cause and correct."""


class EigenblockError(Exception):
    """An error whose text is a complete message for the user, displayed without a traceback."""
