import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenblock.core.numeric.pyramid import build_pyramid

sides = st.integers(20, 70)


@given(st.integers(0, 2**32 - 1), sides, sides, st.sampled_from([0.5, 0.75, 1.0, 1.5]))
def test_each_level_is_bilinear_resize_of_previous_level(seed, height, width, first_scale):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    previous, factor = cv2.GaussianBlur(noise, (0, 0), 1.0), first_scale
    pyramid = build_pyramid(previous, first_scale, scale_step=1.25, min_side=8)
    for index in range(len(pyramid)):
        level = pyramid.get_level(index)
        matrix = np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])
        size = level.shape[::-1]
        expected = cv2.warpAffine(previous.astype(np.float32), matrix, size, borderMode=cv2.BORDER_REPLICATE)
        assert np.abs(level - expected).max() <= 2
        previous, factor = level, 0.8


@pytest.mark.parametrize(("first_scale", "scale_step"), [(0.4, 1.25), (1, 2.5)])
def test_step_that_would_skip_pixels_is_rejected(first_scale, scale_step):
    with pytest.raises(ValueError, match="downscales by more than 2"):
        build_pyramid(np.zeros((64, 64), np.uint8), first_scale, scale_step, min_side=8)
