"""URL detection and credential redaction."""

import os
import re

REDACTED = "***"
SCHEME_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
MISTYPED_SCHEME_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(?::[/\\]+|//)")
# Userinfo or a query without a scheme. A colon after a single letter and before a separator belongs to a drive.
SCHEMELESS_URL_PATTERN = re.compile(r"(?![A-Za-z]:[/\\])[^:]*:.*@|[^?]*\?.*=", re.DOTALL)
# The keyword form of libpq and ODBC, such as "host=db password=secret".
CONNECTION_STRING_PATTERN = re.compile(r"\s*(?:password\s*=|\w+\s*=.*[\s;]\w+\s*=)", re.DOTALL | re.IGNORECASE)


def is_url(text: str) -> bool:
    return bool(SCHEME_PATTERN.match(text))


def redact_credentials(location: str) -> str:
    """Replace the userinfo and every parameter value of a URL, a mistyped URL or a connection string with `***`.

    Any other text, and the path of an existing file, is returned unchanged.
    """
    scheme = SCHEME_PATTERN.match(location) or MISTYPED_SCHEME_PATTERN.match(location)
    is_connection_string = CONNECTION_STRING_PATTERN.match(location)
    if not (scheme or is_connection_string or SCHEMELESS_URL_PATTERN.match(location)) or os.path.lexists(location):
        return location
    if is_connection_string:
        return _redact_after(location, "=")
    prefix = scheme[0] if scheme else ""
    # Split at the last "@", because users do not percent-encode "@", "/" or "#" in a password.
    userinfo, separator, address = location.removeprefix(prefix).rpartition("@")
    if re.search("[/?].*=", userinfo, re.DOTALL):  # that "@" may be inside a value, whose suffix would be exposed
        address = REDACTED
    return prefix + (REDACTED + separator if separator else "") + _redact_parameters(address)


def _redact_parameters(address: str) -> str:
    path, separator, query = address.partition("?")
    if "=" in path:  # some cameras take parameters in the path, with any separator
        return _redact_after(path, "=")
    fields = [_redact_after(field, "=") if "=" in field else REDACTED for field in query.split("&") if field]
    return path + separator + "&".join(fields)


def _redact_after(text: str, separator: str) -> str:
    return text.partition(separator)[0] + separator + REDACTED
