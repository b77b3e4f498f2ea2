"""The colors, fonts and spacing of all windows and exported images."""

from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from eigenblock.resources import RESOURCE_DIRECTORY

BACKGROUND = "#0d1017"
SURFACE = "#151a24"
RAISED = "#202838"
LINE = "#2c364a"
TEXT = "#e8ecf4"
MUTED = "#94a0b6"
FAINT = "#5c6880"
ACCENT = "#3ddbc0"  # also an identified face
WARNING = "#ffb454"  # also an unknown face
DANGER = "#ff7585"

SERIES_COLORS = ("#56b4e9", "#3ddbc0", "#f0e442", "#e69f00", "#cc79a7")  # colorblind-safe
HEATMAP_COLORS = (BACKGROUND, "#251a52", "#6b2182", "#bb3a76", "#f5735c", "#fec287", "#fcfdbf")  # A(m,n), low to high

# Logical pixels.
GAP = 8
MARGIN = 16
RADIUS = 10
FONT_SIZE = 13

FONT_FAMILIES = ["Inter", "Segoe UI", ".AppleSystemUIFont", "Noto Sans", "DejaVu Sans"]
ICON_DIRECTORY = RESOURCE_DIRECTORY / "icons"


def create_color(name: str, opacity: float = 1.0) -> QColor:
    color = QColor(name)
    color.setAlphaF(opacity)
    return color


def create_font(pixel_size: float = FONT_SIZE, bold: bool = False) -> QFont:
    font = QFont(FONT_FAMILIES)
    font.setPixelSize(round(pixel_size))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def scale_to_font(size: int, widget: QWidget) -> int:
    """Scale `size` in pixels by the ratio of the widget's font size to FONT_SIZE. The kiosk uses larger fonts."""
    return round(size * widget.fontInfo().pixelSize() / FONT_SIZE)


def load_icon(name: str = "eigenblock") -> QIcon:
    return QIcon(str(ICON_DIRECTORY / f"{name}.svg"))


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setFont(create_font())
    application.setWindowIcon(load_icon())
    Role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(BACKGROUND))
    for roles, color in (
        ((Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText), TEXT),
        ((Role.Base, Role.AlternateBase, Role.ToolTipBase), SURFACE),
        ((Role.Highlight, Role.Link, Role.Accent), ACCENT),
        ((Role.HighlightedText,), BACKGROUND),
        ((Role.PlaceholderText,), MUTED),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    application.setPalette(palette)
    style_sheet = Template(Path(__file__).with_suffix(".qss").read_text(encoding="utf-8"))
    application.setStyleSheet(style_sheet.substitute(globals(), ICON_DIRECTORY=ICON_DIRECTORY.as_posix()))
