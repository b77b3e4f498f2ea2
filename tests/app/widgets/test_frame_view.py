import numpy as np
from PySide6.QtCore import QPoint, Qt
from support.window import create_face, create_result, qimage_to_array

from eigenblock.app.rendering.overlays import Layer
from eigenblock.app.widgets.frame_view import FrameView


def test_mirrored_view_flips_image_and_clicks(qtbot):
    image, face = np.full((240, 320), 90, np.uint8), create_face(60, 80)
    image[:, :20] = 255
    view = FrameView(Layer(0))
    qtbot.addWidget(view)
    view.mirrored = True
    view.resize(320, 240)
    view.show_result(create_result(image, face))
    assert (qimage_to_array(view.grab().toImage())[..., 0] == image[:, ::-1]).all()
    clicked_faces = []
    view.face_clicked.connect(lambda _, face: clicked_faces.append(face))
    for x, expected in ((60, []), (260, [face])):
        qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(x, 100))
        assert clicked_faces == expected
