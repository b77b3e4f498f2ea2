from eigenblock.core.outputs.sightings import IDENTIFICATION_DELAY_FRAMES, TRACK_EXPIRY_FRAMES, SightingAggregator


def aggregate_frames(frames):
    """`frames` are mappings from track id to name. Return (frame count at the event, name) per event."""
    aggregator, events = SightingAggregator("door"), []
    for index, names in enumerate(frames):
        faces = [
            {"track": track, "person_id": name, "name": name, "reason": "", "live": False}
            for track, name in names.items()
        ]
        events += [(index, record["name"]) for record in aggregator.add_frame("video", index, faces)]
    return events + [(len(frames), record["name"]) for record in aggregator.end_source()]


def test_track_is_reported_once_per_identity():
    frames = [{1: None}] * 3 + [{1: "Ada"}] * 50 + [{1: None}] * 50 + [{1: "Ada"}, {1: "Grace"}, {2: "Ada"}]
    assert aggregate_frames(frames) == [(3, "Ada"), (104, "Grace"), (105, "Ada")]


def test_unidentified_track_is_reported_after_delay():
    assert aggregate_frames([{1: None}] * 100) == [(IDENTIFICATION_DELAY_FRAMES, None)]


def test_short_unidentified_track_is_reported_at_its_end():
    assert aggregate_frames([{1: None}] + [{}] * 100) == [(TRACK_EXPIRY_FRAMES, None)]
    assert aggregate_frames([{1: None}]) == [(1, None)]
