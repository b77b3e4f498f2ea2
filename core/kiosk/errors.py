"""The kiosk's exception type."""

from eigenblock.core.errors import EigenblockError


class ValidationError(EigenblockError):
    """An input was rejected. The message is shown on the screen, which may prompt again."""
