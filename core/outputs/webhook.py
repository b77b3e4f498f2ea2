"""Events as HTTP POST requests, signed according to the Standard Webhooks specification."""

import base64
import hmac
import json
import os
import string
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote

from eigenblock.core.events import EventRecord
from eigenblock.core.outputs.sender import (
    NETWORK_TIMEOUT_SECONDS,
    DeliveryError,
    OutputConfigurationError,
    describe_network_error,
    parse_output_url,
)

SECRET_VARIABLE = "EIGENBLOCK_WEBHOOK_SECRET"
AUTHORIZATION_VARIABLE = "EIGENBLOCK_WEBHOOK_AUTHORIZATION"
BASE64_SECRET_PREFIX = "whsec_"
MIN_SECRET_BYTES = 16
CONNECTION_CLASS_BY_SCHEME = {"http": HTTPConnection, "https": HTTPSConnection}


def compute_signature(key: bytes, event_id: str, timestamp: str, body: bytes) -> str:
    """Return the value of the `webhook-signature` header."""
    digest = hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class WebhookSender:
    """Opens one connection per event, and follows no redirect: personal data goes only to the given host."""

    name = "webhook"

    def __init__(self, url: str, timeout_seconds: float = NETWORK_TIMEOUT_SECONDS) -> None:
        hint = f"Put credentials in {AUTHORIZATION_VARIABLE}, and write an @ in the path as %40."
        self._url = parse_output_url(url, CONNECTION_CLASS_BY_SCHEME, hint)
        self.label = f"{self._url.scheme}://{self._url.netloc}"
        target = (self._url.path or "/") + (f"?{self._url.query}" if self._url.query else "")
        self._target = quote(target, safe=string.punctuation)
        self._timeout_seconds = timeout_seconds
        self._key = _read_signing_key()
        self._headers = {"Content-Type": "application/json", "User-Agent": "eigenblock"}
        if authorization := os.environ.get(AUTHORIZATION_VARIABLE):
            if not (authorization.isascii() and authorization.isprintable()):
                raise OutputConfigurationError(f"{AUTHORIZATION_VARIABLE} must be one line of ASCII text.")
            self._headers["Authorization"] = authorization

    def maintain_connection(self) -> None:
        pass

    def send_record(self, record: EventRecord) -> None:
        body, event_id, timestamp = json.dumps(record).encode(), record["id"], str(int(time.time()))
        headers = self._headers | {
            "webhook-id": event_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": compute_signature(self._key, event_id, timestamp, body),
        }
        connection_class = CONNECTION_CLASS_BY_SCHEME[self._url.scheme]
        try:
            with closing(connection_class(self._url.netloc, timeout=self._timeout_seconds)) as connection:
                connection.request("POST", self._target, body, headers)
                with connection.getresponse() as response:
                    status = response.status
        except (OSError, HTTPException) as error:
            raise DeliveryError(describe_network_error(error)) from None
        if not 200 <= status < 300:
            raise DeliveryError(f"HTTP status {status}")

    def close(self) -> None:
        pass


def _read_signing_key() -> bytes:
    secret = os.environ.get(SECRET_VARIABLE, "")
    key = os.fsencode(secret)
    if secret.startswith(BASE64_SECRET_PREFIX):
        try:
            key = base64.b64decode(secret.removeprefix(BASE64_SECRET_PREFIX), validate=True)
        except ValueError:
            raise OutputConfigurationError(f"{SECRET_VARIABLE} is not base64 after {BASE64_SECRET_PREFIX}.") from None
    if len(key) < MIN_SECRET_BYTES:
        raise OutputConfigurationError(
            f"A webhook is signed: set {SECRET_VARIABLE} to a random secret of at least {MIN_SECRET_BYTES} bytes."
        )
    return key
