import pytest
from PySide6.QtGui import QFontMetricsF
from support.inspector import for_each_method

from eigenblock.app.inspector.figure_painter import FigurePainter


@pytest.fixture
def drawn_texts(monkeypatch):
    """(text, font size on screen, whether it fits its area) for every line that a figure draws."""
    records, draw_text = [], FigurePainter.draw_text

    def record_text(painter, area, text, *arguments, **options):
        draw_text(painter, area, text, *arguments, **options)
        font, scale = painter.qpainter.font(), painter.qpainter.transform().m11()
        records.append((text, font.pixelSize() * scale, QFontMetricsF(font).horizontalAdvance(text) <= area.width()))

    monkeypatch.setattr(FigurePainter, "draw_text", record_text)
    return records


@for_each_method
@pytest.mark.parametrize("size", [(1280, 700), (900, 500)])
def test_no_text_is_elided_or_smaller_than_the_application_font(
    qapp, open_inspector, astronaut_gallery, drawn_texts, method_name, size
):
    driver = open_inspector(gallery=astronaut_gallery)
    window = driver.window
    window.experiment_button.click()
    window.method_selector.buttons[method_name].click()
    window.panel_selector.buttons["all"].click()
    window.resize(*size)
    driver.wait_for_scene(lambda scene: scene.inspection.identity and not window.session.is_scene_stale)
    window.grab()
    for name in window.panels:
        driver.open_panel(name)
        window.grab()
    assert min(font_size for _, font_size, _ in drawn_texts) >= qapp.font().pixelSize()
    assert not {text for text, _, fits in drawn_texts if not fits}
