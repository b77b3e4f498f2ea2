import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from support.cli import run_cli
from support.sources import IMAGE_DIRECTORY, create_scene, serve_stream, write_video

from eigenblock.core.results import STAGES
from eigenblock.core.sources import open_source, read_picture

ADA_PATH, OTHER_PATH = IMAGE_DIRECTORY / "orl" / "s05" / "01.png", IMAGE_DIRECTORY / "orl" / "s10" / "01.png"


@pytest.fixture
def run_identify(gallery_path, capfd):
    def run_identify(*arguments, expected_status=0):
        result = run_cli("identify", "--json", "--gallery", gallery_path, *arguments)
        assert (result.status, result.stderr) == (expected_status, "")
        assert capfd.readouterr() == ("", "")  # native libraries write to the file descriptors directly
        return result.json_lines

    return run_identify


def test_record_has_documented_structure(run_identify, monkeypatch):
    monkeypatch.chdir(ADA_PATH.parent)
    [record] = run_identify("./01.png")
    [face] = record["faces"]
    assert (record["source"], record["frame"], list(record["ms"])) == ("./01.png", 0, [*STAGES, "total"])
    assert list(face) == [
        "box",
        "eyes",
        "track",
        "person_id",
        "name",
        "nearest",
        "score",
        "reason",
        "head_pose",
        "live",
    ]
    assert (face["name"], face["nearest"], face["reason"], len(face["person_id"])) == ("Ada", "Ada", "match", 36)
    (x, y, width, height), ((left_eye_x, eye_y), (right_eye_x, _)) = face["box"], face["eyes"]
    assert x < left_eye_x < right_eye_x < x + width and y < eye_y < y + height


def test_faces_are_detected_without_gallery(tmp_path):
    result = run_cli("identify", "--json", "--gallery", tmp_path / "missing.db", ADA_PATH)
    [face] = result.json_lines[0]["faces"]
    assert (result.status, face["name"], face["nearest"], face["score"]) == (0, None, None, None)
    assert not list(tmp_path.iterdir())


def test_batch_preserves_order_and_continues_after_invalid_inputs(run_identify, tmp_path):
    video = write_video(tmp_path / "clip.avi", [create_scene("s05", left=100 + offset) for offset in range(12)])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "empty directory").mkdir()
    invalid_paths = [tmp_path / "empty.jpg", tmp_path / "missing.jpg", tmp_path / "empty directory"]
    images = [ADA_PATH, OTHER_PATH] * 10
    records = run_identify(*invalid_paths, video, *images, expected_status=1)
    assert [record["source"] for record in records] == list(map(str, [*invalid_paths, *[video] * 12, *images]))
    assert records[0] == {"source": str(invalid_paths[0]), "error": f"{invalid_paths[0]}: is empty"}
    assert [record["frame"] for record in records[3:15]] == list(range(12))
    assert {(face["track"], face["nearest"]) for record in records[3:15] for face in record["faces"]} == {(1, "Ada")}
    assert [record["faces"][0]["name"] == "Ada" for record in records[15:]] == [True, False] * 10


def test_directory_expands_to_its_files(run_identify, tmp_path, monkeypatch):
    (tmp_path / "my photos" / "é").mkdir(parents=True)
    for name in ("my photos/é/1", "my photos/._1.png", "my photos/Thumbs.db"):
        shutil.copy(ADA_PATH, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert [record["source"] for record in run_identify("./my photos")] == ["./my photos/é/1"]


def test_identity_and_position_are_independent_of_file_format(run_identify, tmp_path):
    gray = Image.fromarray(create_scene("s05")[..., 0])
    exif = Image.Exif()
    exif[0x0112] = 6  # Orientation: rotate 90 degrees clockwise
    gray.save(tmp_path / "0 clean.png")
    gray.rotate(90, expand=True).save(tmp_path / "phone.JPG", exif=exif, quality=95)
    gray.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    gray.convert("P").save(tmp_path / "palette.gif")
    gray.convert("RGBA").save(tmp_path / "web.webp", quality=95)
    Image.fromarray(np.asarray(gray).astype(np.uint16) * 257).save(tmp_path / "16-bit.png")
    faces = [face for record in run_identify(tmp_path) for face in record["faces"]]
    assert [face["name"] for face in faces] == ["Ada"] * 6
    assert np.ptp([face["eyes"] for face in faces], axis=0).max() < 1.5


def test_small_faces_are_detected_in_large_photo(run_identify, tmp_path):
    photo = np.full((1200, 1600), 110, np.uint8)
    photo[100:212, 200:292], photo[900:1012, 1300:1392] = read_picture(ADA_PATH), read_picture(OTHER_PATH)
    cv2.imwrite(str(tmp_path / "group.png"), photo)
    [record] = run_identify(tmp_path / "group.png")
    x_by_name = {face["nearest"]: face["eyes"][0][0] // 100 for face in record["faces"]}
    assert x_by_name == {"Ada": 2, "[red]<b>:smile:": 13}


def test_small_face_is_detected_in_twelve_megapixel_photo(tmp_path):
    photo = np.full((3000, 4000, 3), 110, np.uint8)
    photo[2000:2132, 3000:3176] = cv2.resize(create_scene("s05"), (176, 132), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(tmp_path / "crowd.jpg"), photo)
    [face] = run_cli("identify", "--json", tmp_path / "crowd.jpg").json_lines[0]["faces"]
    (left_eye_x, eye_y), (right_eye_x, _) = face["eyes"]
    assert 3060 < left_eye_x < right_eye_x < min(left_eye_x + 26, 3125) and 2040 < eye_y < 2075


def test_small_face_is_detected_in_720p_video(run_identify, tmp_path):
    video = write_video(tmp_path / "hall.avi", [create_scene("s05", size=(1280, 720), left=900)] * 2)
    records = run_identify(video)
    assert len(records) == 2
    for record in records:
        [face] = record["faces"]
        assert (face["nearest"], face["eyes"][0][0] // 100) == ("Ada", 9)


def test_stream_error_redacts_password(run_identify):
    with serve_stream(create_scene()) as stream:
        stream.mode = "reject"
        [record] = run_identify(stream.url.replace("//", "//admin:hunter2@"), expected_status=1)
    assert "cannot be opened" in record["error"]
    assert "hunter2" not in str(record)


def test_table_has_one_row_per_track(gallery_path, tmp_path):
    video = write_video(tmp_path / "clip.avi", [create_scene("s05")] * 9)
    cv2.imwrite(str(tmp_path / "room.png"), create_scene())
    result = run_cli("identify", "--gallery", gallery_path, OTHER_PATH, video, tmp_path / "room.png", "missing.jpg")
    _, _, image_row, video_row, empty_row = result.stdout.splitlines()
    assert (result.status, result.stderr) == (1, "missing.jpg: does not exist\n")
    assert "[red]<b>:smile:" in image_row
    assert "0-8" in video_row and "Ada" in video_row
    assert "(no face)" in empty_row


def test_annotate_preserves_inputs_and_numbers_duplicate_stems(run_identify, tmp_path, qapp):
    video = write_video(tmp_path / "clip.avi", [create_scene("s05")] * 2)
    colliding_input = shutil.copy(ADA_PATH, tmp_path / "01-faces.jpg")
    run_identify(ADA_PATH, OTHER_PATH, colliding_input, video, "--annotate", tmp_path)
    outputs = [path for path in tmp_path.rglob("*.jpg") if path != colliding_input]
    assert sorted(path.relative_to(tmp_path).as_posix() for path in outputs) == [
        "01-faces-2.jpg",
        "01-faces-3.jpg",
        "01-faces-faces.jpg",
        "clip-faces/000000.jpg",
        "clip-faces/000001.jpg",
    ]
    assert colliding_input.read_bytes() == ADA_PATH.read_bytes()
    annotated = read_picture(tmp_path / "clip-faces" / "000001.jpg")
    assert annotated.shape == (240, 320, 3)
    assert np.ptp(annotated, axis=2).max() > 80  # a colored overlay on a gray image


def test_annotate_as_video_writes_every_frame_and_preserves_inputs(run_identify, tmp_path, qapp):
    video = write_video(tmp_path / "clip.avi", [create_scene("s05")] * 5, fps=10)
    colliding_input = shutil.copy(video, tmp_path / "clip-faces.mp4")
    run_identify(video, video, colliding_input, ADA_PATH, "--annotate", tmp_path, "--as-video")
    outputs = {path.name for path in tmp_path.glob("*-faces*")} - {colliding_input.name}
    assert outputs == {"01-faces.jpg", "clip-faces-2.mp4", "clip-faces-faces.mp4"}
    assert colliding_input.read_bytes() == video.read_bytes()
    with open_source(tmp_path / "clip-faces-2.mp4") as source:
        frames = list(source)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert frames[-1].picture.shape == (240, 320, 3)
    assert np.ptp(frames[-1].picture, axis=2).max() > 80  # a colored overlay on a gray image


def test_as_video_requires_annotate():
    result = run_cli("identify", "--as-video", ADA_PATH)
    assert result.status == 2
    assert "--annotate" in result.stderr


def test_annotate_preserves_input_frames_and_continues_after_symlink_loop(run_identify, tmp_path, qapp):
    write_video(tmp_path / "clip.avi", [create_scene("s05")])
    (tmp_path / "clip-faces").mkdir()
    colliding_input = shutil.copy(OTHER_PATH, tmp_path / "clip-faces" / "000000.jpg")
    (tmp_path / "loop.jpg").symlink_to("loop.jpg")
    records = run_identify(tmp_path, "--annotate", tmp_path, expected_status=1)
    assert ["error" in record for record in records] == [False, False, True]
    assert colliding_input.read_bytes() == OTHER_PATH.read_bytes()
    assert (tmp_path / "clip-faces-2" / "000000.jpg").exists()
