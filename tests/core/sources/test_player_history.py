import numpy as np

from eigenblock.core.frames import Frame
from eigenblock.core.sources.forwarded_frames import ForwardedFrameSource
from eigenblock.core.sources.player import Player


def test_history_of_a_live_source_is_bounded_in_bytes(monkeypatch):
    monkeypatch.setattr("eigenblock.core.sources.player.MAX_HISTORY_BYTES", 5 * 2 * 100 * 100)
    forwarder = ForwardedFrameSource()
    player = Player(forwarder)
    for index in range(20):
        forwarder.publish_frame(Frame.of_video(np.zeros((100, 100, 3), np.uint8), index, index / 30))
        player.read()
    player.step_frames(-100)
    assert (player.position_count, player.read().index) == (5, 15)
