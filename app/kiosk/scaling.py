"""Scales one design, specified for 800x480 or 480x800 pixels, to any screen size and orientation."""

import re
from pathlib import Path
from string import Template

from PySide6.QtCore import QMargins, QSize
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from eigenblock.app.rendering import theme

DESIGN_SHORT_SIDE, DESIGN_LONG_SIDE = 480, 800
MIN_SCALE_FACTOR = 0.6
STYLE_SHEET_PATH = Path(__file__).with_name("kiosk.qss")


def compute_scale_factor(window_size: QSize) -> float:
    short_side, long_side = sorted((window_size.width(), window_size.height()))
    return max(MIN_SCALE_FACTOR, min(short_side / DESIGN_SHORT_SIDE, long_side / DESIGN_LONG_SIDE))


def apply_scale_factor(root: QWidget, scale_factor: float) -> None:
    """Multiply the font sizes, control sizes, spacings and margins of `root` and its descendants."""
    if root.property("scale_factor") == scale_factor:
        return
    root.setProperty("scale_factor", scale_factor)
    style_sheet = Template(STYLE_SHEET_PATH.read_text(encoding="utf-8")).substitute(vars(theme))
    root.setStyleSheet(re.sub(r"(\d+)px", lambda match: f"{round(int(match[1]) * scale_factor)}px", style_sheet))
    scale_layouts(root, scale_factor)


def scale_layouts(root: QWidget, scale_factor: float) -> None:
    """Multiply the spacings and margins. This suffices for a widget that is added to an already scaled parent."""
    for layout in root.findChildren(QLayout):
        if layout.property("unscaled_spacing") is None:
            layout.setProperty("unscaled_spacing", max(0, layout.spacing()))
            layout.setProperty("unscaled_margins", layout.contentsMargins())
        margins: QMargins = layout.property("unscaled_margins")
        layout.setSpacing(round(layout.property("unscaled_spacing") * scale_factor))
        layout.setContentsMargins(margins * scale_factor)


def is_portrait(widget: QWidget) -> bool:
    return widget.height() > widget.width()


def set_orientation(layout: QBoxLayout, is_vertical: bool) -> None:
    layout.setDirection(QBoxLayout.Direction.TopToBottom if is_vertical else QBoxLayout.Direction.LeftToRight)
