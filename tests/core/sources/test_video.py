import gc
import os
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support.sources import create_scene, encode_video, write_video
from support.waiting import wait_until

from eigenblock.core.sources import (
    SourceError,
    SourceState,
    VideoSource,
    open_source,
)


def create_numbered_images(frame_count):
    return [np.full((48, 64, 3), 20 + 5 * number, np.uint8) for number in range(frame_count)]


def decode_frame_number(frame):
    return round((frame.gray.mean() - 19) / 5)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".mov"])
@pytest.mark.parametrize("name", ["clip", "12:30 é 100%.PNG"])
def test_video_yields_every_frame_with_its_timestamp(tmp_path, monkeypatch, suffix, name):
    write_video(tmp_path / f"made{suffix}", create_numbered_images(30), fps=10).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    with open_source(name) as video:
        frames = list(video)
        assert (video.length, video.fps, video.status.state) == (30, 10, SourceState.ENDED)
    assert [decode_frame_number(frame) for frame in frames] == [frame.index for frame in frames] == list(range(30))
    assert [frame.time for frame in frames] == pytest.approx([number / 10 for number in range(30)])
    assert not frames[0].is_still


@pytest.mark.parametrize("suffix", [".mp4", ".avi"])
def test_seek_is_frame_accurate_even_after_the_end(tmp_path, suffix):
    with VideoSource(write_video(tmp_path / f"clip{suffix}", create_numbered_images(40))) as video:
        list(video)
        for index, expected in [(0, 0), (25, 25), (26, 26), (3, 3), (99, 39), (-1, 0)]:
            video.seek(index)
            frame = video.read()
            assert (frame.index, decode_frame_number(frame)) == (expected, expected)
            assert frame.time == pytest.approx(expected / 30)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_file_name_need_not_be_utf8(tmp_path):
    path = write_video(tmp_path / "clip.avi", create_numbered_images(2)).rename(tmp_path / os.fsdecode(b"caf\xe9.avi"))
    assert len(list(open_source(path))) == 2


def test_rotation_metadata_is_applied(tmp_path):
    upright = create_scene("s05")
    path = write_video(tmp_path / "phone.mp4", [np.rot90(upright).copy()] * 3)
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # 90 degrees clockwise
    path.write_bytes(content)
    assert np.abs(VideoSource(path).read().picture.astype(int) - upright).mean() < 5


def test_anamorphic_pixels_are_made_square(tmp_path):
    image = create_scene("s05")[..., 0]
    squeezed = cv2.resize(image, (240, 240), interpolation=cv2.INTER_AREA)
    (tmp_path / "tape.y4m").write_bytes(b"YUV4MPEG2 W240 H240 F25:1 A4:3 Cmono\nFRAME\n" + squeezed.tobytes())
    (frame,) = open_source(tmp_path / "tape.y4m")
    assert np.abs(frame.gray.astype(int) - image).mean() < 3


def write_moving_face(path):
    """Write 60 frames, with a codec that the container supports."""
    codec = {".flv": "FLV1", ".wmv": "WMV2"}.get(path.suffix)
    return write_video(path, [create_scene("s05", left=left) for left in range(60)], codec=codec)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".flv", ".wmv"])
def test_trailing_bytes_are_not_an_error(tmp_path, suffix):
    path = write_moving_face(tmp_path / f"clip{suffix}")
    path.write_bytes(path.read_bytes() + b"Recorded by some camera")
    assert len(list(open_source(path))) == 60


def test_trimmed_clip_with_hidden_frames_is_complete(tmp_path):
    path = write_moving_face(tmp_path / "clip.mp4")
    content = bytearray(path.read_bytes())
    duration = content.index(b"elst") + 12
    content[duration : duration + 4] = struct.pack(">I", 1000)  # milliseconds
    path.write_bytes(content)
    with VideoSource(path) as video:
        assert (len(list(video)), video.length) == (30, 60)


def test_video_shorter_than_its_declared_duration_is_complete(tmp_path):
    path = write_moving_face(tmp_path / "clip.mkv")
    content = bytearray(path.read_bytes())
    duration = content.index(b"\x44\x89\x88") + 3
    content[duration : duration + 8] = struct.pack(">d", 6000)  # milliseconds
    path.write_bytes(content)
    with VideoSource(path) as video:
        assert (len(list(video)), video.length) == (60, 180)


def test_corrupt_frames_are_skipped_then_reported(tmp_path):
    path = write_moving_face(tmp_path / "clip.mov")
    content = bytearray(path.read_bytes())
    start, length = len(content) // 3, len(content) // 20
    content[start : start + length] = bytes(length)
    path.write_bytes(content)
    frames = []
    with pytest.raises(SourceError, match="some of its frames cannot be decoded"):
        frames.extend(open_source(path))
    assert 55 <= len(frames) < 60
    assert frames[-1].time == pytest.approx(59 / 30)


@pytest.mark.parametrize("is_preallocated", [False, True], ids=["shorter", "filled with zeros"])
@pytest.mark.parametrize(
    ("suffix", "fraction", "has_frames"),
    [(".avi", 0.92, True), (".mkv", 0.92, True), (".flv", 0.5, True), (".wmv", 0.5, True), (".mp4", 0.5, False)],
)
def test_truncated_video_yields_its_frames_then_raises(tmp_path, suffix, fraction, has_frames, is_preallocated, capfd):
    path = write_moving_face(tmp_path / f"clip{suffix}")
    size = path.stat().st_size
    os.truncate(path, round(fraction * size))
    if is_preallocated:
        os.truncate(path, size)
    capfd.readouterr()  # discard the writer's output
    frames = []
    with pytest.raises(SourceError, match="is truncated or corrupt"):
        frames.extend(open_source(path))
    assert bool(frames) == has_frames
    assert capfd.readouterr() == ("", "")


ENCODER_BY_NAME = {
    "h264.mp4": "libx264",
    "h264.mkv": "libx264",
    "h264.ts": "libx264",
    "h264.m2ts": "libx264",
    "mpeg2.ts": "mpeg2video",
    "mpeg2.mpg": "mpeg2video",
    "vp8.ogv": "libvpx",
    "raw.y4m": "wrapped_avframe",
    "raw.h264": "libx264",
    "raw.m2v": "mpeg2video",
    "raw.mjpeg": "mjpeg",
}


def encode_moving_face(directory, name):
    images = [create_scene("s05", 1 + left % 10, left=left) for left in range(60)]
    pixel_format = "yuvj420p" if name.endswith("mjpeg") else "yuv420p"
    options = {"movflags": "faststart"} if name.endswith("mp4") else None
    return encode_video(directory / name, images, ENCODER_BY_NAME[name], pixel_format, options)


@pytest.mark.parametrize("name", ENCODER_BY_NAME)
def test_seek_returns_the_same_frame_as_sequential_reading(tmp_path, name):
    with open_source(encode_moving_face(tmp_path, name)) as video:
        images = [frame.picture for frame in video]
        assert len(images) == 60
        for index in (25, 3, 57, 0, 36):
            video.seek(index)
            frame = video.read()
            assert frame.index == index
            assert np.array_equal(frame.picture, images[index])
        assert len(list(video)) == 23


@pytest.mark.parametrize("is_preallocated", [False, True], ids=["shorter", "filled with zeros"])
@pytest.mark.parametrize("name", [name for name in ENCODER_BY_NAME if name not in ("raw.h264", "raw.m2v")])
def test_truncation_is_reported_in_streaming_formats(tmp_path, name, is_preallocated):
    path = encode_moving_face(tmp_path, name)
    size = path.stat().st_size
    os.truncate(path, round(0.7 * size) | 1)  # odd, so never at an MPEG-TS packet boundary
    if is_preallocated:
        os.truncate(path, size)
    frames = []
    with pytest.raises(SourceError, match="is truncated or corrupt: it ends at frame"):
        frames.extend(open_source(path))
    assert 20 < len(frames) < 60


def test_mpeg_ts_truncated_inside_a_frame_at_a_packet_boundary_is_reported(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (5, 240, 320, 3), np.uint8)
    path = encode_video(tmp_path / "clip.ts", list(noise), "mpeg2video")
    os.truncate(path, path.stat().st_size - 10 * 188)
    with pytest.raises(SourceError, match="is truncated or corrupt"):
        list(open_source(path))


def test_ogg_truncated_at_a_page_boundary_is_reported(tmp_path):
    path = encode_moving_face(tmp_path, "vp8.ogv")
    os.truncate(path, path.read_bytes().rindex(b"OggS"))
    with pytest.raises(SourceError, match="is truncated or corrupt"):
        list(open_source(path))


def test_mpeg_ts_that_starts_between_keyframes_is_complete(tmp_path):
    path = encode_moving_face(tmp_path, "h264.ts")
    path.write_bytes(path.read_bytes()[20 * 188 :])
    assert 36 <= len(list(open_source(path))) < 60


@pytest.mark.parametrize(("name", "encoder"), [("clip.avi", "mpeg4"), ("clip.mkv", "mpeg4"), ("clip.flv", "flv")])
def test_video_written_to_a_pipe_is_complete(tmp_path, name, encoder):
    with (tmp_path / name).open("wb") as file:
        pipe = SimpleNamespace(write=file.write, name=name)
        encode_video(pipe, create_numbered_images(20), encoder)
    assert len(list(open_source(tmp_path / name))) == 20


@pytest.mark.parametrize("pixel_format", ["gray16le", "gbrp16le"])
@pytest.mark.parametrize("white_level", [1023, 4095, 65535])
def test_sensor_data_in_16_bit_video_has_full_and_constant_brightness(tmp_path, pixel_format, white_level):
    images = [create_scene("s05"), create_scene("s05") // 8]
    values = [np.round(image * (white_level / 255)).astype(np.uint16) for image in images]
    frames = open_source(encode_video(tmp_path / "sensor.mkv", values, "ffv1", pixel_format))
    assert [frame.picture.mean() for frame in frames] == pytest.approx([image.mean() for image in images], abs=1.5)


def test_oversized_video_is_rejected_from_its_header(tmp_path):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H11000 F25:1 Cmono\nFRAME\n")
    with pytest.raises(SourceError, match="limit of 120 megapixels"):
        open_source(tmp_path / "huge.y4m")


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_close_ends_the_decoder_threads(tmp_path):
    path = encode_moving_face(tmp_path, "h264.mp4")
    list(open_source(path))  # starts OpenCV's permanent thread pool
    gc.collect()
    thread_count = len(list(Path("/proc/self/task").iterdir()))
    with open_source(path) as video:
        video.read()
    wait_until(lambda: len(list(Path("/proc/self/task").iterdir())) <= thread_count)
