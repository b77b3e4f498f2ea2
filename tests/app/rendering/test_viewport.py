import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF

from eigenblock.app.rendering.viewport import Viewport


@given(st.integers(20, 2000), st.integers(20, 2000), st.booleans(), st.booleans())
def test_viewport_preserves_aspect_ratio_and_is_invertible(height, width, mirrored, cover):
    viewport = Viewport.fit_to_area(QRectF(0, 0, 4000, 3000), (height, width), mirrored, cover)
    assert viewport.map_box(-0.5, -0.5, width, height).getRect() == pytest.approx(viewport.rect.getRect(), abs=1e-6)
    assert viewport.rect.width() / viewport.rect.height() == pytest.approx(width / height, rel=0.04)
    assert viewport.map_to_image(viewport.map_point(3, 7)).toTuple() == pytest.approx((3, 7))
    assert (viewport.map_point(0, 0).x() > viewport.map_point(1, 0).x()) == mirrored
