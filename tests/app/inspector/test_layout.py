from PySide6.QtCore import QRectF

from eigenblock.app.inspector.layout import Stretch, fit_square, split_columns, split_equal_rows


def test_stretch_sizes_divide_the_space_left_by_fixed_sizes_and_spacing():
    columns = split_columns(QRectF(10, 20, 100, 50), Stretch(), 30, Stretch(2), spacing=5)
    assert columns == [QRectF(10, 20, 20, 50), QRectF(35, 20, 30, 50), QRectF(70, 20, 40, 50)]


def test_equal_rows_fill_the_area():
    assert split_equal_rows(QRectF(10, 20, 100, 50), 2, spacing=10) == [
        QRectF(10, 20, 100, 20),
        QRectF(10, 50, 100, 20),
    ]


def test_square_is_centered():
    assert fit_square(QRectF(10, 20, 100, 50)) == QRectF(35, 20, 50, 50)
