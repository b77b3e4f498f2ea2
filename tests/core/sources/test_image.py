import io
import os
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.frames import convert_to_gray
from eigenblock.core.sources import ImageSource, SourceError, VideoSource, open_file, read_picture

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

COLOR_IMAGE = Image.open(IMAGE_DIRECTORY / "astronaut.jpg").resize((128, 128)).crop((0, 0, 128, 96))
EXPECTED_BGR = np.asarray(COLOR_IMAGE)[..., ::-1]
EXPECTED_GRAY = np.asarray(COLOR_IMAGE.convert("L"))
ORIENTATION_TAG = 0x0112
INVERSE_TRANSPOSE_BY_ORIENTATION = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}


def compute_mean_error(image, expected):
    assert image.dtype == np.uint8
    assert image.flags.c_contiguous and image.flags.writeable  # or numba compiles every kernel again
    assert image.shape == expected.shape
    return np.abs(image.astype(int) - expected).mean()


@pytest.mark.parametrize(
    ("image_format", "mode"),
    [
        *[
            (image_format, "RGB")
            for image_format in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "PPM", "JPEG2000", "HEIF")
        ],
        *[("JPEG", "CMYK"), ("TIFF", "CMYK"), ("TIFF", "LAB"), ("PNG", "RGBA"), ("WEBP", "RGBA"), ("GIF", "RGB")],
    ],
)
def test_every_format_decodes_to_the_same_image(tmp_path, image_format, mode):
    pillow_heif.register_heif_opener()
    COLOR_IMAGE.convert(mode).save(tmp_path / "picture", image_format, quality=95)
    assert compute_mean_error(read_picture(tmp_path / "picture"), EXPECTED_BGR) < 5


def test_multi_strip_conversion_is_exact():
    path = IMAGE_DIRECTORY / "grace_hopper.jpg"
    assert compute_mean_error(read_picture(path), np.asarray(Image.open(path))[..., ::-1]) == 0


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", INVERSE_TRANSPOSE_BY_ORIENTATION)
def test_exif_orientation_is_applied(tmp_path, image_format, orientation):
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    COLOR_IMAGE.transpose(Image.Transpose[INVERSE_TRANSPOSE_BY_ORIENTATION[orientation]]).save(
        tmp_path / "photo", image_format, exif=exif.tobytes(), quality=95
    )
    assert compute_mean_error(read_picture(tmp_path / "photo"), EXPECTED_BGR) < 5


@pytest.mark.parametrize(
    "exif", [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0garbage!", b"Exif\0\0MM\0*\0\0\0\x08\0\x09"]
)
@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP"])
def test_corrupt_metadata_is_ignored(tmp_path, exif, image_format):
    COLOR_IMAGE.save(tmp_path / "photo", image_format, exif=exif, quality=95)
    assert compute_mean_error(read_picture(tmp_path / "photo"), EXPECTED_BGR) < 5


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("8.pgm", EXPECTED_GRAY),
        ("16.png", EXPECTED_GRAY.astype(np.uint16) * 257),
        ("16.pgm", EXPECTED_GRAY.astype(np.uint16) * 257),
        ("16.tiff", (EXPECTED_GRAY.astype(np.uint16) * 257).astype(">u2")),
        ("12-of-16.png", EXPECTED_GRAY.astype(np.uint16) * 16),
        ("float.tiff", EXPECTED_GRAY.astype(np.float32) / 255),
    ],
)
def test_high_bit_depth_gray_is_scaled(tmp_path, name, values):
    Image.fromarray(values).save(tmp_path / name)
    assert compute_mean_error(read_picture(tmp_path / name), EXPECTED_GRAY) < 1


@pytest.mark.parametrize(
    ("dtype", "white_level", "hot_pixel"),
    [("f4", 1.05, 0), ("f4", 4, 0), ("f4", 1, 900), ("u2", 2**14, 0), ("u2", 1000, 65535)],
)
def test_nonstandard_gray_range_is_scaled(tmp_path, dtype, white_level, hot_pixel):
    values = (EXPECTED_GRAY * (white_level / 255)).astype(dtype)
    values[40, 40] = hot_pixel
    Image.fromarray(values).save(tmp_path / "deep.tiff")
    assert compute_mean_error(read_picture(tmp_path / "deep.tiff"), EXPECTED_GRAY) < 8


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_composited_on_white(tmp_path, mode):
    pixels = np.array(COLOR_IMAGE.convert("RGBA"))
    pixels[:, 64:, 3] = 0
    Image.fromarray(pixels).convert(mode).save(tmp_path / "cut-out.png")
    image = convert_to_gray(read_picture(tmp_path / "cut-out.png"))
    assert (image[:, 64:] == 255).all()
    assert compute_mean_error(image[:, :64].copy(), EXPECTED_GRAY[:, :64]) < 5


@pytest.mark.parametrize("name", ["wrong.mp4", "UPPER.JPG", "none", "Zoë 李 😀 (1).png", "100%d.png"])
def test_format_is_detected_from_content(tmp_path, name):
    COLOR_IMAGE.save(tmp_path / name, "PNG")
    source = open_file(tmp_path / name)
    assert isinstance(source, ImageSource)
    assert [compute_mean_error(frame.picture, EXPECTED_BGR) for frame in source] == [0]


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "PPM", "HEIF"])
@pytest.mark.parametrize("fraction", [0.01, 0.6])
def test_truncated_image_is_rejected(tmp_path, image_format, fraction):
    pillow_heif.register_heif_opener()
    path = tmp_path / "half"
    COLOR_IMAGE.save(path, image_format)
    os.truncate(path, round(path.stat().st_size * fraction))
    with pytest.raises(SourceError, match=r"half: .*truncated"):
        list(open_file(path))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.jpg", b"", "is empty"),
        ("page.jpg", b"<html>Not found</html>", "is not an image or a video"),
        ("notes.txt", b"Ada came on Monday.\n" * 2000, "is not an image or a video"),
        ("data.bin", bytes(range(256)) * 250, "is not an image or a video"),
        ("list", b"ffconcat version 1.0\nfile other.mp4\n", "is not an image or a video"),
        ("absent.jpg", None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_error_names_the_file_and_the_cause(tmp_path, name, content, cause, capfd):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}: {cause}"):
        open_file(tmp_path / name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_named_pipe_is_rejected_without_blocking(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SourceError, match="not a regular file"):
        open_file(tmp_path / "pipe")


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_oversized_image_is_rejected_from_its_header(tmp_path, side):
    COLOR_IMAGE.save(tmp_path / "huge.png")
    content = bytearray((tmp_path / "huge.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with pytest.raises(SourceError, match="limit of 120 megapixels"):
        read_picture(tmp_path / "huge.png")


def test_heic_error_names_the_missing_extra(tmp_path):
    pillow_heif.from_pillow(COLOR_IMAGE).save(tmp_path / "IMG_1.HEIC")
    code = (
        "import sys; sys.modules['pillow_heif'] = None; import eigenblock.core.sources as s; s.open_file(sys.argv[1])"
    )
    process = subprocess.run([sys.executable, "-c", code, tmp_path / "IMG_1.HEIC"], capture_output=True, text=True)
    assert "SourceError" in process.stderr and "heic extra" in process.stderr


def encode_jpeg(image=COLOR_IMAGE, **options):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", **options)
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".ppm"])
@pytest.mark.parametrize("white_level", [1023, 4095, 65535])
@pytest.mark.parametrize("expected", [EXPECTED_BGR, EXPECTED_GRAY], ids=["color", "gray"])
def test_sensor_data_in_16_bits_has_full_brightness(tmp_path, suffix, white_level, expected):
    values = np.round(expected * (white_level / 255)).astype(np.uint16)
    suffix = ".pgm" if (suffix, expected.ndim) == (".ppm", 2) else suffix
    (tmp_path / "sensor").write_bytes(cv2.imencode(suffix, values)[1])
    assert compute_mean_error(read_picture(tmp_path / "sensor"), expected) < 0.1


def test_16_bit_color_keeps_its_transparency(tmp_path):
    values = np.dstack([EXPECTED_BGR.astype(np.uint16) * 4, np.full(EXPECTED_GRAY.shape, 65535, np.uint16)])
    values[:, 64:, 3] = 0
    (tmp_path / "sensor").write_bytes(cv2.imencode(".png", values)[1])
    image = read_picture(tmp_path / "sensor")
    assert (image[:, 64:] == 255).all()
    assert compute_mean_error(image[:, :64].copy(), EXPECTED_BGR[:, :64]) < 1


def test_16_bit_color_applies_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 6
    content = cv2.imencode(".png", np.rot90(EXPECTED_BGR).astype(np.uint16) * 4)[1].tobytes()
    chunk = b"eXIf" + exif.tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "sensor").write_bytes(content[:33] + chunk + content[33:])
    assert compute_mean_error(read_picture(tmp_path / "sensor"), EXPECTED_BGR) < 1


JPEG_OPTIONS = [{}, {"progressive": True}, {"restart_marker_rows": 1}]


@pytest.mark.parametrize("options", JPEG_OPTIONS, ids=str)
@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("missing_byte_count", [1, 2])
def test_jpeg_without_end_marker_is_read(tmp_path, options, mode, missing_byte_count):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 6
    content = encode_jpeg(COLOR_IMAGE.convert(mode), exif=exif, **options)
    (tmp_path / "complete").write_bytes(content)
    (tmp_path / "unterminated").write_bytes(content[:-missing_byte_count])
    assert compute_mean_error(read_picture(tmp_path / "unterminated"), read_picture(tmp_path / "complete")) == 0


@pytest.mark.parametrize("options", JPEG_OPTIONS, ids=str)
def test_jpeg_with_missing_image_data_is_rejected_at_every_length(tmp_path, options):
    content = encode_jpeg(COLOR_IMAGE.resize((48, 48)), **options)
    for length in range(1, len(content) - 3):
        (tmp_path / "truncated").write_bytes(content[:length])
        with pytest.raises(SourceError, match="truncated"):
            read_picture(tmp_path / "truncated")


@pytest.mark.parametrize("frame_count", [2, 3, 40])
@pytest.mark.parametrize("padding", [b"", bytes(7)])
def test_raw_motion_jpeg_plays_every_frame(tmp_path, frame_count, padding):
    levels = [20 + 5 * index for index in range(frame_count)]
    path = tmp_path / "capture.jpg"
    path.write_bytes(b"".join(encode_jpeg(Image.new("RGB", (64, 48), (level,) * 3)) + padding for level in levels))
    with open_file(path) as source:
        assert isinstance(source, VideoSource)
        assert [frame.gray.mean() for frame in source] == pytest.approx(levels, abs=2)
    assert read_picture(path).mean() == pytest.approx(20, abs=2)


def test_photo_with_appended_images_is_a_still(tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 1
    COLOR_IMAGE.save(tmp_path / "stereo", "MPO", save_all=True, append_images=[COLOR_IMAGE] * 2)
    (tmp_path / "gain map").write_bytes(encode_jpeg() + encode_jpeg(COLOR_IMAGE.resize((32, 24))))
    (tmp_path / "original").write_bytes(encode_jpeg(exif=exif) + encode_jpeg())
    (tmp_path / "trailer").write_bytes(encode_jpeg() + b"ftypmp42\xff\xd8\xff\x00 video data")
    assert [type(open_file(path)) for path in tmp_path.iterdir()] == [ImageSource] * 4
