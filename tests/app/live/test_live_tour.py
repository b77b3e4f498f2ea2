"""The guided tour, through the real pipeline."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.sources import create_scene
from support.window import click_face, get_face_labels, qimage_to_array

from eigenblock.app.live.naming_dialog import NamingDialog
from eigenblock.app.live.tour.figures import NO_FACE_MESSAGE
from eigenblock.app.live.tour.steps import STEPS
from eigenblock.app.rendering.overlays import FACE_LAYERS
from eigenblock.core.methods import MethodSpec


@pytest.fixture
def start_tour(open_window, cameras, process_events_until):
    def start_tour(image, **options):
        cameras.plug_in(image=image)
        window, controller = open_window(**options)
        window.tour_button.click()
        process_events_until(lambda: controller.tour.panel.figure.state)
        return window, controller.tour

    return start_tour


def render_figure_text(tour):
    tour.panel.figure.grab()
    return tour.panel.figure.accessibleDescription()


@pytest.mark.parametrize("method_name", MethodSpec().available_names)
def test_every_step_paints_frame_and_figure(start_tour, enrolled_person, process_events_until, method_name):
    window, tour = start_tour(create_scene("s05"), method_spec=MethodSpec(method_name))
    process_events_until(lambda: get_face_labels(window) == ["Ada"])
    figure, figure_texts = tour.panel.figure, set()
    for step in STEPS:
        process_events_until(
            lambda step=step: figure.state.peak and (figure.state.explanation or not step.needs_explanation)
        )
        assert (tour.panel.title_label.text(), tour.panel.equation_label.text()) == (step.title, step.equation)
        assert ("This method" in tour.panel.citation_label.text()) == (bool(step.departure) and method_name != "paper")
        figure_texts.add(render_figure_text(tour))
        with_overlay = qimage_to_array(window.view.render_image())
        tour.panel.show_state(None)
        assert (with_overlay != qimage_to_array(window.view.render_image())).any()
        tour.update_state()
        tour.next_button.click()
    assert len(figure_texts) == len(STEPS)
    assert "Ada" in render_figure_text(tour)
    assert not tour.next_button.isEnabled()


def test_steps_without_a_face_say_so(start_tour):
    window, tour = start_tour(create_scene())
    titles = []
    for step in STEPS:
        window.view.grab()
        if render_figure_text(tour) == NO_FACE_MESSAGE:
            titles.append(step.title)
        tour.move_step(1)
    assert titles == ["Votes", "Aligned face", "Histograms", "Match"]


def test_click_selects_face_and_escape_restores_layers(start_tour, qtbot, process_events_until):
    window, tour = start_tour(np.hstack([create_scene("s05")[:, 70:270], create_scene("s26")[:, 70:270]]))
    process_events_until(lambda: len(get_face_labels(window)) == 2)
    other_face = next(face for face in window.view.result.faces if face is not tour.panel.figure.state.face)
    click_face(qtbot, window, other_face)
    assert tour.panel.figure.state.face is other_face
    assert not window.findChild(NamingDialog)
    qtbot.keyClick(window.view, Qt.Key.Key_Escape)
    assert (tour.panel.figure.state, window.view.layers) == (None, FACE_LAYERS)
    assert window.blocks_panel.isVisible()
    assert not tour.panel.isVisible()
