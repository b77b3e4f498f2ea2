"""Validation and salted scrypt hashing of member passcodes and the operator PIN."""

import hashlib
import hmac
import os
from itertools import pairwise

from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.text import Text

MIN_PASSCODE_DIGITS = 4
MIN_PIN_DIGITS = 6
MAX_DIGITS = 12
# scrypt's N. Each hash stores its own cost, so it can be raised. At a lower cost glibc retains one buffer per thread.
SCRYPT_COST = 2**15


def validate_passcode(passcode: str, min_digits: int) -> str:
    """Return `passcode`, or raise `ValidationError` if it has the wrong length or is a trivial sequence."""
    if not (passcode.isascii() and passcode.isdigit() and min_digits <= len(passcode) <= MAX_DIGITS):
        raise ValidationError(Text("Use {minimum} to {maximum} digits.", minimum=min_digits, maximum=MAX_DIGITS))
    if {int(digit) - int(previous) for previous, digit in pairwise(passcode)} in ({0}, {1}, {-1}):
        raise ValidationError(Text("That is too easy to guess. Avoid runs and repeats."))
    return passcode


def hash_passcode(passcode: str) -> str:
    """Return `scrypt$COST$SALT$DIGEST`, with a random salt."""
    salt = os.urandom(16)
    return f"scrypt${SCRYPT_COST}${salt.hex()}${_derive_key(passcode, SCRYPT_COST, salt).hex()}"


def verify_passcode(passcode: str, passcode_hash: str) -> bool:
    """Return whether `passcode_hash` is a hash of `passcode`."""
    _, cost, salt, digest = passcode_hash.split("$")
    return hmac.compare_digest(_derive_key(passcode, int(cost), bytes.fromhex(salt)).hex(), digest)


def _derive_key(passcode: str, cost: int, salt: bytes) -> bytes:
    return hashlib.scrypt(passcode.encode(), salt=salt, n=cost, r=8, p=1, maxmem=2**28, dklen=32)
