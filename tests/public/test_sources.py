"""The names, messages and sizes that docs/sources.md and docs/api.md document."""

import subprocess
import sys

import numpy as np
import pytest
from support.sources import IMAGE_DIRECTORY, FakeCameras, create_scene, write_video

from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import Frame
from eigenblock.core.sources import SourceError, open_source, read_picture


def test_read_picture_returns_gray_or_bgr_uint8():
    gray = read_picture(IMAGE_DIRECTORY / "orl" / "s05" / "01.png")
    color = read_picture(str(IMAGE_DIRECTORY / "astronaut.jpg"))
    assert (gray.shape, gray.dtype, color.shape[2:], color.dtype) == ((112, 92), np.uint8, (3,), np.uint8)


def test_frame_constructors_and_analysis_sizes():
    image = np.zeros((3000, 4000), np.uint8)
    still, video_frame = Frame.of_still(image), Frame.of_video(image, 7, 0.25)
    assert still.picture is image
    assert (still.gray.shape, still.index, still.time) == ((1920, 2560), 0, 0.0)
    assert (video_frame.gray.shape, video_frame.index, video_frame.time) == ((240, 320), 7, 0.25)


def test_source_members(tmp_path):
    path = write_video(tmp_path / "clip.mp4", [create_scene()] * 3, fps=10)
    with open_source(str(path)) as source:
        assert [(frame.index, round(frame.time, 3), frame.picture.shape) for frame in source] == [
            (0, 0.0, (240, 320, 3)),
            (1, 0.1, (240, 320, 3)),
            (2, 0.2, (240, 320, 3)),
        ]
        assert (source.length, source.read(), source.status.state.name) == (3, None, "ENDED")
        source.seek(1)
        assert source.read().index == 1


@pytest.mark.parametrize(
    ("location", "expected_message"),
    [("missing.jpg", "missing.jpg: does not exist"), ("0", "Camera 0: is not connected")],
)
def test_source_error_message(monkeypatch, location, expected_message):
    FakeCameras(monkeypatch)
    with pytest.raises(SourceError) as raised:
        list(open_source(location))
    assert isinstance(raised.value, EigenblockError)
    assert str(raised.value) == expected_message


def test_import_changes_no_process_wide_state():
    code = """
import os, sys, warnings, cv2, PIL.Image
get_state = lambda: (dict(os.environ), list(warnings.filters), cv2.utils.logging.getLogLevel())
state = get_state()
import eigenblock.core.sources
print(state == get_state(), "av" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True False\n"
