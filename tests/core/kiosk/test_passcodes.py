"""Passcode validation and hashing."""

import pytest
from support.kiosk import PASSCODE, get_validation_message

from eigenblock.core.kiosk.passcodes import hash_passcode, validate_passcode, verify_passcode


def test_hashes_are_salted_and_store_their_cost(monkeypatch):
    low_cost_hash = hash_passcode(PASSCODE)
    monkeypatch.undo()
    first, second = hash_passcode(PASSCODE), hash_passcode(PASSCODE)
    assert first != second and first.startswith("scrypt$32768$")
    assert (
        verify_passcode(PASSCODE, first)
        and verify_passcode(PASSCODE, low_cost_hash)
        and not verify_passcode("2581", first)
    )


@pytest.mark.parametrize(
    "passcode", ["", "258", "1234", "9876", "0000", "25a0", "\u0662\u0665\u0668\u0660", "2580" * 4]
)
def test_weak_passcodes_are_rejected(passcode):
    assert get_validation_message(validate_passcode, passcode, 4)
