"""The interface of a network output, and the URL validation that its implementations share."""

from collections.abc import Collection
from typing import Protocol
from urllib.parse import SplitResult, urlsplit

from eigenblock.core.errors import EigenblockError
from eigenblock.core.events import EventRecord

NETWORK_TIMEOUT_SECONDS = 10.0


class OutputConfigurationError(EigenblockError):
    """An output's URL or secret is invalid. The message quotes neither."""


class DeliveryError(EigenblockError):
    """The receiver did not acknowledge. The message contains no secret and no text from the receiver."""


class Sender(Protocol):
    """Used by one thread. The constructor validates the configuration and does not connect."""

    name: str  # identifies the output's queue
    label: str  # the scheme, host and port, for messages: a path or query may contain a token

    def maintain_connection(self) -> None:
        """Called every few seconds. Raise `DeliveryError` if a persistent connection cannot be established."""

    def send_record(self, record: EventRecord) -> None:
        """Return when the receiver has acknowledged `record`, or raise `DeliveryError`."""

    def close(self) -> None: ...


def parse_output_url(url: str, schemes: Collection[str], credentials_hint: str) -> SplitResult:
    """Return the parts of `url`. Reject credentials, which other users could read from the process list."""
    if "@" in url:
        raise OutputConfigurationError(f"An output URL cannot contain @. {credentials_hint}")
    try:
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and url.isprintable() and " " not in url:
            parts.hostname.encode("idna")  # raises for an empty or overlong label
            return parts
    except ValueError:
        pass
    expected = " or ".join(f"{scheme}://HOST[:PORT][/PATH]" for scheme in schemes)
    raise OutputConfigurationError(f"Invalid output URL. Expected {expected}.")


def describe_network_error(error: Exception) -> str:
    """Return the cause without the text of a protocol error, which may echo the request."""
    if isinstance(error, TimeoutError):
        return "timed out"
    return getattr(error, "strerror", None) or f"invalid response ({type(error).__name__})"
