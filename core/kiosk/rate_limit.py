"""Rate limits on passcode and PIN attempts. Attempts are stored in the gallery, so all stations share them."""

import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY, SECONDS_PER_MINUTE
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text

type RateLimits = Mapping[str, Mapping[int, int]]  # {scope: {window in seconds: maximum attempt count}}

PIN_LIMITS: RateLimits = {"pin": {5 * SECONDS_PER_MINUTE: 5}}
NAME_SCOPE_COUNT = 2**14
# Trying one passcode on many names is throttled and not locked out, since a lockout would hit every member: above
# THROTTLE_ATTEMPT_COUNT failures in the window, each further one pauses that station for THROTTLE_PAUSE_SECONDS.
THROTTLE_ATTEMPT_COUNT = 20
THROTTLE_WINDOW_SECONDS = 5 * SECONDS_PER_MINUTE
THROTTLE_PAUSE_SECONDS = THROTTLE_WINDOW_SECONDS // THROTTLE_ATTEMPT_COUNT


def get_name_limits(folded_name: str) -> RateLimits:
    """Return the limits for one name. The scope is a short checksum, so the name is not stored.

    Unknown names have the same limits, so a lockout does not reveal whether a name is registered.
    """
    scope = f"name {zlib.crc32(folded_name.encode()) % NAME_SCOPE_COUNT}"
    return {scope: {10 * SECONDS_PER_MINUTE: 5, SECONDS_PER_DAY: 15}}


def record_attempt(services: KioskServices, limits: RateLimits, is_throttled: bool = False) -> list[str]:
    """Record an attempt in each scope and return the row ids. Raise `ValidationError` if a limit is reached.

    `is_throttled` also applies the station's throttle.
    """
    with services.begin_transaction() as transaction:
        remove_expired_attempts(transaction)
        if is_throttled:
            limits = {**limits, **_get_throttle_limits(transaction, services.station)}
        lockout_seconds = max(_get_lockout_seconds(transaction, scope, windows) for scope, windows in limits.items())
        if lockout_seconds:
            duration = _format_duration(lockout_seconds)
            raise ValidationError(Text("Too many tries. Wait {duration}, or ask the operator.", duration=duration))
        return transaction.attempts.add(limits.keys(), transaction.timestamp)


@contextmanager
def limit_attempts(services: KioskServices, limits: RateLimits, is_throttled: bool = False) -> Iterator[None]:
    """Record an attempt before the block, and remove it unless the block raises.

    Success does not clear earlier attempts: registering under a victim's name would then allow unlimited guessing.
    """
    attempt_ids = record_attempt(services, limits, is_throttled)
    yield
    with services.begin_transaction() as transaction:
        transaction.attempts.remove(attempt_ids)


def reset_attempts(transaction: Transaction, limits: RateLimits) -> None:
    transaction.attempts.remove_scopes(limits.keys())


def remove_expired_attempts(transaction: Transaction) -> None:
    transaction.attempts.remove_expired(transaction.timestamp, SECONDS_PER_DAY)


def _get_throttle_limits(transaction: Transaction, station: str) -> RateLimits:
    scope = f"station {station}"
    is_active = _get_lockout_seconds(transaction, scope, {THROTTLE_WINDOW_SECONDS: THROTTLE_ATTEMPT_COUNT + 1}) > 0
    return {scope: {THROTTLE_PAUSE_SECONDS: 1} if is_active else {}}


def _get_lockout_seconds(transaction: Transaction, scope: str, windows: Mapping[int, int]) -> float:
    # Absolute values, because another station's clock may be ahead.
    ages = sorted(abs(transaction.timestamp - timestamp) for timestamp in transaction.attempts.list_timestamps(scope))
    remaining = [seconds - ages[max_count - 1] for seconds, max_count in windows.items() if len(ages) >= max_count]
    return max([0, *remaining])


def _format_duration(seconds: float) -> str:
    if seconds <= THROTTLE_PAUSE_SECONDS:
        return Text("{count} seconds", count=THROTTLE_PAUSE_SECONDS)
    minutes = math.ceil(seconds / SECONDS_PER_MINUTE)
    if minutes > 90:
        return Text("{count} hours", count=math.ceil(minutes / 60))
    return Text("a minute") if minutes == 1 else Text("{count} minutes", count=minutes)
