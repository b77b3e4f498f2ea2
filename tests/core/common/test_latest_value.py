import threading

from support.waiting import TIMEOUT_SECONDS

from eigenblock.core.common.latest_value import LatestValue


def test_put_replaces_the_unconsumed_value():
    slot = LatestValue()
    assert (slot.put(1), slot.put(0), slot.take(), slot.take(0.01)) == (None, 1, 0, None)
    slot.put(2)
    slot.clear()
    assert slot.take() is None


def test_take_waits_for_another_thread():
    slot = LatestValue()
    timer = threading.Timer(0.05, slot.put, [0])
    timer.start()
    assert slot.take(TIMEOUT_SECONDS) == 0
    timer.join()
