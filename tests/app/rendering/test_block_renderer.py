import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from support.sources import create_scene
from support.window import qimage_to_array

from eigenblock.app.rendering.blocks import BlockStyle, get_cells_rect, paint_blocks, paint_votes
from eigenblock.app.rendering.viewport import Viewport
from eigenblock.core.frames import Frame
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.qceb.detection import Votes

SHAPE = 240, 320
AREA = QRectF(0, 0, 1280, 960)
LEVEL = 1


@pytest.fixture(scope="module")
def blocks():
    return Pipeline().process(Frame.of_still(create_scene("s05")), include_detection=True).detection.blocks


def render_blocks(blocks, viewport, style, visible_rect=None):
    image = QImage(AREA.size().toSize(), QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        paint_blocks(painter, blocks, LEVEL, viewport, style, visible_rect)
    return qimage_to_array(image)


@pytest.mark.parametrize("style", [BlockStyle.STROKES, BlockStyle.CLASSES])
@pytest.mark.parametrize("mirrored", [False, True])
def test_exactly_the_unreliable_cells_are_dark(blocks, mirrored, style):
    viewport = Viewport(SHAPE, AREA, mirrored)
    image = render_blocks(blocks, viewport, style)
    is_reliable = blocks.get_level(LEVEL).classes != blocks.settings.rules.unreliable_class
    assert 0 < is_reliable.mean() < 1
    for (row, column), expected in np.ndenumerate(is_reliable):
        cell = get_cells_rect(blocks, LEVEL, viewport, row, column, (1, 1)).toRect().adjusted(2, 2, -2, -2)
        if AREA.toRect().contains(cell):
            assert (np.median(image[cell.top() : cell.bottom(), cell.left() : cell.right()]) > 80) == expected


def test_only_blocks_with_a_positive_vote_are_filled(blocks):
    viewport, image = Viewport(SHAPE, AREA), QImage(AREA.size().toSize(), QImage.Format.Format_RGB32)
    image.fill("black")
    with QPainter(image) as painter:
        votes = Votes(np.array([3, 3, 5]), np.array([4, 6, 4]), np.array([2, 0.5, -3], np.float32))
        paint_votes(painter, blocks, LEVEL, viewport, votes)
    strong, weak, negative, absent = (
        image.pixelColor(get_cells_rect(blocks, LEVEL, viewport, *cell, (1, 1)).center().toPoint()).red()
        for cell in ((3, 4), (3, 6), (5, 4), (4, 5))
    )
    assert strong > weak > negative == absent == 0


@pytest.mark.parametrize("style", list(BlockStyle))
def test_source_and_analysis_viewports_render_identically(blocks, style):
    expected = render_blocks(blocks, Viewport(SHAPE, AREA), style)
    actual = render_blocks(blocks, Viewport((2 * SHAPE[0], 2 * SHAPE[1]), AREA), style)
    assert (expected < 255).any()
    assert (actual != expected).mean() < 0.001


def test_only_visible_blocks_are_painted(blocks):
    image = render_blocks(blocks, Viewport(SHAPE, AREA), BlockStyle.CLASSES, QRectF(500, 400, 200, 100))
    is_painted = (image < 255).any(axis=2)
    assert is_painted[400:500, 500:700].all()
    assert is_painted.sum() < 3 * 200 * 100
