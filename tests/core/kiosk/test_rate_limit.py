"""Rate limits on passcode and PIN attempts, on both database backends."""

from dataclasses import replace

from support.kiosk import PASSCODE, PIN, dump_all_tables, get_validation_message, register_test_member

from eigenblock.core.kiosk.members import authenticate_member, set_passcode
from eigenblock.core.kiosk.operator_pin import set_pin, verify_pin


def test_known_and_unknown_names_have_same_limit(services):
    ada = register_test_member(services, "Ada")
    services.clock.advance(days=2)
    known, unknown = (
        [get_validation_message(authenticate_member, services, name, "1111") for _ in range(6)]
        for name in ("Ada", "Nobody")
    )
    assert known == unknown and "do not match" in known[4] and "Wait 10 minutes" in known[5]
    assert "Too many" in get_validation_message(
        authenticate_member, replace(services, station="another door"), "ADA", PASSCODE
    )
    assert "nobody" not in repr(dump_all_tables(services.gallery)).casefold()
    services.clock.advance(minutes=10)
    assert authenticate_member(services, "Ada", PASSCODE) == ada


def test_daily_limit_applies_until_passcode_is_reset(services):
    ada, messages = register_test_member(services, "Ada"), []
    services.clock.advance(days=2)
    for _ in range(20):
        messages.append(get_validation_message(authenticate_member, services, "Ada", "1111"))
        services.clock.advance(minutes=10)
    assert sum("do not match" in message for message in messages) == 15
    set_passcode(services, ada, "1357")
    assert authenticate_member(services, "Ada", "1357") == ada


def test_registration_counts_as_attempt_and_success_resets_nothing(services):
    register_test_member(services, "Ada")
    services.clock.advance(days=2)
    register_test_member(services, "Ada", passcode="1357")
    for _ in range(3):
        get_validation_message(authenticate_member, services, "Ada", "1111")
        authenticate_member(services, "Ada", "1357")
    register_test_member(services, "Ada", passcode="2468")
    assert "Too many" in get_validation_message(authenticate_member, services, "Ada", "1111")
    assert "Too many" in get_validation_message(register_test_member, services, "Ada")


def submit_wrong_passcodes(services, indices):
    return [get_validation_message(authenticate_member, services, f"Name {index}", PASSCODE) for index in indices]


def test_failures_under_other_names_do_not_lock_out_member(services):
    ada = register_test_member(services, "Ada")
    submit_wrong_passcodes(services, range(20))
    assert authenticate_member(services, "Ada", PASSCODE) == ada
    assert "Wait 15 seconds" in submit_wrong_passcodes(services, range(20, 25))[-1]
    assert authenticate_member(replace(services, station="another door"), "Ada", PASSCODE) == ada
    services.clock.advance(seconds=15)
    assert authenticate_member(services, "Ada", PASSCODE) == ada


def test_throttle_bounds_sustained_guess_rate(services):
    submit_wrong_passcodes(services, range(21))
    messages = []
    for index in range(100, 220):  # ten minutes
        services.clock.advance(seconds=5)
        messages += submit_wrong_passcodes(services, [index])
    assert sum("do not match" in message for message in messages) in range(40, 43)


def test_pin_is_hashed_rate_limited_and_initialized_once(services):
    assert get_validation_message(verify_pin, services, PIN)
    set_pin(services, PIN, only_if_unset=True)
    assert get_validation_message(set_pin, services, "135790", only_if_unset=True)
    verify_pin(services, PIN)
    (saved,) = dump_all_tables(services.gallery)["station_settings"]
    assert PIN not in saved.value
    for _ in range(5):
        get_validation_message(verify_pin, services, "135790")
    assert "Too many" in get_validation_message(verify_pin, services, PIN)
