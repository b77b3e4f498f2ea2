import errno
import os

import cv2
import numpy as np
import pytest
from PIL import Image
from support.sources import create_scene, write_video

from eigenblock.core.frames import AnalysisResolution
from eigenblock.core.sources import (
    DirectorySource,
    SourceError,
    SourceState,
    list_entries,
    list_files,
    list_files_by_person,
    open_source,
)


def test_directory_is_listed_in_natural_order_without_system_files(tmp_path):
    expected_names = ["2.jpg", "10.jpg", "a/1.png", "B.png"]
    ignored_names = [".DS_Store", "Thumbs.db", "._2.jpg", "a/desktop.ini", "__MACOSX/2.jpg", ".git/config", "2.AAE"]
    for name in expected_names + ignored_names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "circle").symlink_to(tmp_path)
    assert list_files(tmp_path) == [tmp_path / name for name in expected_names]
    assert [entry.name for entry in list_entries(tmp_path)] == ["2.jpg", "10.jpg", "a", "B.png"]


def test_link_to_an_ancestor_is_not_followed(tmp_path):
    for name in ("people/Ada/1.jpg", "people/Bob/1.jpg", "elsewhere/2.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    ada = tmp_path / "people" / "Ada"
    for name, target in {"up": "..", "more": tmp_path / "elsewhere", "self": "self"}.items():
        (ada / name).symlink_to(target)
    assert list_files(ada) == [ada / "1.jpg", ada / "more" / "2.jpg", ada / "self"]


def test_directory_continues_after_an_invalid_file(tmp_path):
    write_video(tmp_path / "1.avi", [create_scene()] * 2)
    (tmp_path / "2.jpg").touch()
    Image.new("L", (8, 8)).save(tmp_path / "3.png")
    with DirectorySource(tmp_path) as directory:
        results = [(frame and frame.index, directory.status.state) for frame in (directory.read() for _ in range(5))]
        assert results == [
            (0, SourceState.PLAYING),
            (1, SourceState.PLAYING),
            (None, SourceState.FAILED),
            (0, SourceState.PLAYING),
            (None, SourceState.ENDED),
        ]
        directory.seek(2)
        assert directory.read().is_still
        assert (directory.file_index, directory.length) == (2, 3)


def test_unreadable_subdirectory_reports_the_cause(tmp_path, monkeypatch):
    def scan_directory(path, real_scandir=os.scandir):  # permissions would not stop root
        if path == tmp_path / "private":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_scandir(path)

    (tmp_path / "private").mkdir()
    monkeypatch.setattr(os, "scandir", scan_directory)
    with pytest.raises(SourceError, match=r"private: cannot be read \(Permission denied\)"):
        list(open_source(tmp_path))


def test_empty_directory_is_rejected(tmp_path):
    (tmp_path / ".DS_Store").touch()
    with pytest.raises(SourceError, match="contains no images or videos"):
        open_source(tmp_path)


def test_files_are_grouped_by_normalized_person_name(tmp_path):
    for name in ("Ada/1.jpg", " Ada/2.jpg", "Bob/nested/3.jpg", "Empty/.DS_Store", "\u200b/4.jpg", "loose.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    files_by_person, errors = list_files_by_person(tmp_path)
    assert {name: {file.name for file in files} for name, files in files_by_person.items()} == {
        "Ada": {"1.jpg", "2.jpg"},
        "Bob": {"3.jpg"},
    }
    assert [error.cause for error in errors] == [
        "contains no images or videos",
        "is not in a person's subdirectory",
        "A name cannot be empty.",
    ]


@pytest.mark.parametrize("rotation_degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("name", ["1.png", "2.avi", "."])
def test_frames_are_rotated_clockwise(tmp_path, name, rotation_degrees):
    image = create_scene("s05", left=10)
    Image.fromarray(image).save(tmp_path / "1.png")
    write_video(tmp_path / "2.avi", [image] * 2)
    with open_source(tmp_path / name, rotation_degrees=rotation_degrees) as source:
        errors = [cv2.absdiff(frame.picture, np.rot90(image, -rotation_degrees // 90)).mean() for frame in source]
    assert max(errors) < 3


@pytest.mark.parametrize("location", ["missing.png", ".", "rtsp://127.0.0.1/live"])
def test_invalid_rotation_is_rejected(location):
    with pytest.raises(SourceError, match="rotation_degrees must be 0, 90, 180 or 270, not 45"):
        open_source(location, rotation_degrees=45)


@pytest.mark.parametrize(
    ("resolution", "expected_widths"),
    [
        (AnalysisResolution.REALTIME, [2560, 320]),
        (AnalysisResolution.ENROLLMENT, [2560, 640]),
        (AnalysisResolution.IDENTIFICATION, [4096, 640]),
    ],
)
def test_analysis_resolution_applies_to_every_file(tmp_path, resolution, expected_widths):
    Image.new("L", (4400, 3300)).save(tmp_path / "1.jpg")
    write_video(tmp_path / "2.avi", [create_scene(size=(1280, 960))])
    assert [frame.gray.shape[1] for frame in open_source(tmp_path, resolution=resolution)] == expected_widths
