import os

import av
import pytest
from PySide6.QtGui import QImage

from eigenblock.app.rendering.video_writer import VideoWriter
from eigenblock.core.errors import EigenblockError


def create_image(width, height, color):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(color)
    return image


def test_video_retains_timestamps_and_colors_and_letterboxes_other_sizes(tmp_path):
    writer = VideoWriter(path := tmp_path / "a: é.mp4")
    for image, time_seconds in (create_image(65, 49, "red"), 100), (create_image(20, 50, "blue"), 100.25):
        writer.write_frame(image, time_seconds)
    writer.write_frame(create_image(65, 49, "white"), 100.25)  # a repeated timestamp
    assert not path.exists()
    writer.close()
    with path.open("rb") as file, av.open(file) as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.25, 0.25], abs=0.001)
    first, second, _ = (frame.to_ndarray(format="rgb24") for frame in frames)
    assert first.shape == (50, 66, 3)
    assert [*first[25, 33], *second[25, 33], *second[25, 2]] == pytest.approx([255, 0, 0, 0, 0, 255, 0, 0, 0], abs=12)
    assert list(tmp_path.iterdir()) == [path]
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_video_without_frames_creates_no_file(tmp_path):
    VideoWriter(tmp_path / "empty.mp4").close()
    assert not list(tmp_path.iterdir())


def test_write_error_names_path(tmp_path):
    with pytest.raises(EigenblockError, match="absent"):
        VideoWriter(tmp_path / "absent" / "a.mp4").write_frame(create_image(16, 16, "red"), 0)


def test_failed_rename_leaves_no_temporary_file(tmp_path):
    (path := tmp_path / "directory.mp4").mkdir()
    writer = VideoWriter(path)
    writer.write_frame(create_image(16, 16, "red"), 0)
    with pytest.raises(EigenblockError, match=r"directory\.mp4"):
        writer.close()
    assert list(tmp_path.iterdir()) == [path]
