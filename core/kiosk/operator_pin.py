"""The operator PIN, which all stations of a gallery share."""

from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.gallery.replica import Replica, get_replica_path
from eigenblock.core.gallery.repositories import Repositories
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.passcodes import MIN_PIN_DIGITS, hash_passcode, validate_passcode, verify_passcode
from eigenblock.core.kiosk.rate_limit import PIN_LIMITS, limit_attempts, reset_attempts
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.text import Text

PIN_HASH_KEY = "pin"


def has_pin(services: KioskServices) -> bool:
    return _load_pin_hash(services) is not None


def read_pin_hash(repositories: Repositories) -> str | None:
    pin_hash: str | None = repositories.settings.get_value(PIN_HASH_KEY)
    return pin_hash


def require_pin(repositories: Repositories) -> None:
    """Raise `GalleryError` if a gallery that has had a PIN has none. A missing gallery reads as an empty one."""
    if read_pin_hash(repositories) is None:
        raise GalleryError(
            "The gallery has been removed or replaced. Put it back, or start anew with: eigenblock kiosk --reset-pin"
        )


def set_pin(services: KioskServices, pin: str, only_if_unset: bool = False) -> None:
    """Store `pin` and lift its lockout. `only_if_unset` protects a PIN that another station has set concurrently."""
    pin_hash = hash_passcode(validate_passcode(pin, MIN_PIN_DIGITS))
    with services.begin_transaction() as transaction:
        if only_if_unset and read_pin_hash(transaction):
            raise ValidationError(Text("A PIN has just been set at another station. Use that one."))
        transaction.settings.set_value(PIN_HASH_KEY, pin_hash)
        reset_attempts(transaction, PIN_LIMITS)
    # From now on, a station that finds the gallery missing does not prompt for a first PIN.
    with Replica(get_replica_path(services.gallery)).change() as transaction:
        transaction.settings.set_value(PIN_HASH_KEY, pin_hash)
        reset_attempts(transaction, PIN_LIMITS)


def verify_pin(services: KioskServices, pin: str) -> None:
    """Raise `ValidationError` if `pin` is wrong or the rate limit is reached."""
    with limit_attempts(services, PIN_LIMITS):
        pin_hash = _load_pin_hash(services)
        if not (pin_hash and verify_passcode(pin, pin_hash)):
            raise ValidationError(Text("That is not the PIN."))


def _load_pin_hash(services: KioskServices) -> str | None:
    with services.gallery.read() as repositories:
        return read_pin_hash(repositories)
