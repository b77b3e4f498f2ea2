"""The parts of the training that need no PyTorch."""

import cv2
import numpy as np
import pytest
from support.faces import read_orl_image
from training import coverings
from training.corpus import CROP_SIZE, CROP_TEMPLATE, Corpus, is_held_out, write_shard
from training.labelling import fit_similarity, warp_image
from training.negatives import create_negative


def test_shard_round_trip_splits_by_person(tmp_path):
    names = np.array([f"set/person{index // 2}/{index}.jpg" for index in range(120)])
    crops = np.repeat(cv2.resize(read_orl_image("s05", 1), (CROP_SIZE, CROP_SIZE))[None], len(names), axis=0)
    landmarks = np.arange(12 * len(names), dtype=np.complex64).reshape(-1, 12)
    write_shard(tmp_path / "set-000.npz", Corpus(crops, landmarks, np.zeros((120, 2)), np.ones(120, bool), names))
    training, held_out = (Corpus.load(tmp_path, held_out) for held_out in (False, True))
    assert len(training) + len(held_out) == len(names) and len(held_out) > 0
    assert not {name.split("/")[1] for name in training.names} & {name.split("/")[1] for name in held_out.names}
    np.testing.assert_array_equal(held_out.landmarks, landmarks[[is_held_out(name) for name in names]])
    assert np.abs(training.crops[0].astype(int) - crops[0]).mean() < 3


def test_warp_inverts_fitted_similarity():
    corner, step = fit_similarity(CROP_TEMPLATE, 30 + 20j + (0.9 + 0.3j) * CROP_TEMPLATE)
    assert (corner, step) == pytest.approx((30 + 20j, 0.9 + 0.3j))
    image = np.zeros((240, 240), np.uint8)
    image[80, 60] = 255
    y, x = np.unravel_index(warp_image(image, corner, step, CROP_SIZE).argmax(), (CROP_SIZE, CROP_SIZE))
    assert corner + step * complex(x, y) == pytest.approx(60 + 80j, abs=0.8)


@pytest.mark.parametrize(
    ("draw_covering", "expected"),
    [(coverings.draw_sunglasses, (1, 0)), (coverings.draw_mask, (0, 1)), (coverings.draw_headscarf, (0, 0))],
)
def test_covering_is_labelled_with_what_it_hides(draw_covering, expected):
    _, hidden = coverings.draw_coverings({draw_covering: 1}, 10, np.random.default_rng(0))
    assert hidden.mean(axis=0) == pytest.approx(expected, abs=0.1)


def test_negatives_are_seeded_and_varied():
    scenes = [read_orl_image("s05", 1)]
    first, again, other = (create_negative(scenes, np.random.default_rng(seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert first.shape == (CROP_SIZE, CROP_SIZE) and not np.array_equal(first, other)
