"""Selection of the primary person in synthetic videos."""

from itertools import count, islice

import numpy as np
import pytest
from support.enrollment import FPS, METHOD, find_identities, make_face
from support.gallery import make_texture

from eigenblock.core.enrollment.cluster import SampleCluster
from eigenblock.core.enrollment.video_sampler import NO_PRIMARY_FACE_REASON, NoUsableFaceError, VideoSampler
from eigenblock.core.frames import Frame
from eigenblock.core.results import FrameResult


def get_candidates_or_reason(sampler):
    try:
        return sampler.select_candidates()
    except NoUsableFaceError as error:
        return str(error)


def sample_scenes(*scenes):
    """Sample a video in which each scene is a duration in seconds and a list of identities, from left to right."""
    sampler, frame_indices = VideoSampler(METHOD), count()
    for seconds, identities in scenes:
        for index in islice(frame_indices, round(seconds * FPS)):
            image = np.hstack([make_texture(identity, index) for identity in identities])
            faces = tuple(make_face(identity + 1, shift=96 * column) for column, identity in enumerate(identities))
            sampler.add_result(FrameResult(Frame.of_video(image, index, index / FPS), faces, None, {}))
    return get_candidates_or_reason(sampler)


def test_primary_person_is_selected_over_passers_by():
    assert find_identities(sample_scenes((0.3, [1]), (0.3, [2, 0]), (3, [0]))) == {0}


@pytest.mark.parametrize(("blend_fractions", "is_same_identity"), [([0.3, 0.5, 0.7], True), ([], False)])
def test_only_gradual_change_on_one_track_is_same_identity(blend_fractions, is_same_identity, monkeypatch):
    monkeypatch.setattr(SampleCluster, "is_plausible_match", lambda *_: False)
    sampler = VideoSampler(METHOD)
    for index, fraction in enumerate([0] * 20 + blend_fractions + [1] * 20):
        image = ((1 - fraction) * make_texture(0, index) + fraction * make_texture(1, index)).astype(np.uint8)
        sampler.add_result(FrameResult(Frame.of_video(image, index, index / 5), (make_face(),), None, {}))
    assert (get_candidates_or_reason(sampler) != NO_PRIMARY_FACE_REASON) == is_same_identity


@pytest.mark.parametrize("scenes", [[(2, [0]), (1, [1])], [(2, [0, 1]), (1, [0])], [(2, [0, 0])]])
def test_video_without_single_primary_person_is_rejected(scenes):
    assert sample_scenes(*scenes) == NO_PRIMARY_FACE_REASON
