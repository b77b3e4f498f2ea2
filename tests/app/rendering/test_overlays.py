from dataclasses import replace

import numpy as np
import pytest
from support.sources import create_scene
from support.window import create_face, create_result, qimage_to_array

from eigenblock.app.rendering.overlays import FACE_LAYERS, Layer, render_annotated_image, save_annotated_image
from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import Frame
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import read_picture

GRAY_IMAGE = np.full((240, 320), 90, np.uint8)


def render_array(result, layers=FACE_LAYERS):
    return qimage_to_array(render_annotated_image(result, layers))


def get_painted_mask(result, layers):
    return (render_array(result, layers) != render_array(result, Layer(0))).any(axis=2)


@pytest.mark.parametrize("shape", [(31, 45), (31, 45, 3)])
def test_image_is_unchanged_without_layers(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert (render_array(create_result(image, create_face(20, 10)), Layer(0)) == np.atleast_3d(image)).all()


def test_layers_are_painted_at_face_coordinates():
    face = create_face(100, 80, "Ada")
    result, (x, y, width, height) = create_result(GRAY_IMAGE, face), face.box
    rows, columns = get_painted_mask(result, Layer.BOXES).nonzero()
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((x, y, x + width, y + height), abs=3)
    rows, columns = get_painted_mask(result, Layer.EYES).nonzero()
    is_left = columns < 100
    assert (columns[is_left].mean(), columns[~is_left].mean(), rows.mean()) == pytest.approx((80, 120, 80), abs=0.3)
    rows, columns = get_painted_mask(result, Layer.NAMES).nonzero()
    assert rows.min() > y + height
    assert columns.mean() == pytest.approx(100, abs=1)


def test_name_is_plain_text_and_stays_inside_image():
    def get_label_area(x, y, name):
        return get_painted_mask(create_result(GRAY_IMAGE, create_face(x, y, name)), Layer.NAMES).sum()

    assert get_label_area(160, 80, "<b>Ada</b>") > 1.5 * get_label_area(160, 80, "Ada")
    assert get_label_area(318, 230, "A" * 200) == pytest.approx(get_label_area(160, 80, "A" * 200), rel=0.06)


@pytest.mark.parametrize("slope", [1, -1])
def test_strokes_follow_edge_and_skip_flat_blocks(slope):
    y, x = np.mgrid[-120:120, -160:160]
    image = np.kron(np.where(y > slope * x, 200, 60).astype(np.uint8), np.ones((4, 4), np.uint8))
    result = Pipeline().process(Frame.of_video(image, 0, 0), include_detection=True)
    is_colored = np.ptp(render_array(result, Layer.BLOCKS), axis=2) > 40
    is_colored[:60] = False  # the legend
    rows, columns = is_colored.nonzero()
    assert np.abs((rows - 480) - slope * (columns - 640)).max() < 100
    parallel_overlap, normal_overlap = (
        (is_colored & np.roll(is_colored, (4, 4 * direction), (0, 1))).sum() for direction in (slope, -slope)
    )
    assert parallel_overlap > 3 * normal_overlap


def test_lighting_gradient_is_shaded_without_prominent_strokes():
    wall = np.tile(np.linspace(60, 220, 320).astype(np.uint8), (240, 1))
    result = Pipeline().process(Frame.of_video(wall, 0, 0), include_detection=True)
    image = render_array(result, Layer.BLOCKS)[50:]  # below the legend
    assert image.mean() < 0.55 * wall.mean()
    assert np.ptp(image, axis=2).max() < 40


@pytest.mark.parametrize("is_tracked", [False, True])
def test_votes_and_heatmap_mark_the_face(is_tracked):
    result = Pipeline().process(Frame.of_still(create_scene("s05")), include_detection=True)
    (face,) = result.faces
    if is_tracked:
        result = replace(result, faces=(replace(face, peak=None),))
    x, y, width, height = map(round, face.box)

    def count_amber_pixels(result, layers):
        blue, _, red = render_array(result, layers)[y : y + height, x : x + width].transpose(2, 0, 1).astype(int)
        return np.count_nonzero(red - blue > 40)

    assert count_amber_pixels(result, Layer.BLOCKS) > 2 * count_amber_pixels(replace(result, faces=()), Layer.BLOCKS)
    assert count_amber_pixels(result, Layer.HEATMAP) > count_amber_pixels(result, Layer(0)) == 0


def test_saved_image_matches_render_and_write_error_names_path(tmp_path):
    result = create_result(GRAY_IMAGE, create_face(100, 80, "Ada"))
    save_annotated_image(result, tmp_path / "é 1.png")
    assert (read_picture(tmp_path / "é 1.png") == render_array(result)).all()
    with pytest.raises(EigenblockError, match="absent"):
        save_annotated_image(result, tmp_path / "absent" / "1.png")


@pytest.mark.parametrize("name", ["a.jpg", "é.JPEG"])
def test_saved_jpeg_retains_size_and_colors(tmp_path, name):
    result = create_result(np.full((31, 45, 3), (200, 120, 30), np.uint8))
    save_annotated_image(result, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"\xff\xd8")
    np.testing.assert_allclose(read_picture(tmp_path / name), result.frame.picture, atol=2)


def test_oversized_jpeg_is_rejected(tmp_path):
    with pytest.raises(EigenblockError, match="65,500"):
        save_annotated_image(create_result(np.zeros((1, 65_501), np.uint8)), tmp_path / "wide.jpg")
    assert not list(tmp_path.iterdir())
