"""The tour's card: the step's title, sentence, equation and figure."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.live.stage_panels import get_sidebar_scale
from eigenblock.app.live.tour.state import TourState
from eigenblock.app.live.tour.steps import STEPS, TourStep
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.containers import Card
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row

MATH_FONT_FAMILIES = '"STIX Two Text", "Cambria", "P052", "Times New Roman", "DejaVu Serif"'


class FigureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.step = STEPS[0]
        self.state: TourState | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = get_sidebar_scale(self.parentWidget() or self)
        with QPainter(self) as qpainter:
            qpainter.scale(scale, scale)
            painter = FigurePainter(qpainter)
            if self.state:
                self.step.draw_figure(painter, self.state, QRectF(0, 0, self.width() / scale, self.height() / scale))
            self.setAccessibleDescription("\n".join(painter.texts))


class TourPanel(Card):
    def __init__(self) -> None:
        self.title_label, self.number_label = create_label(), create_label(role="muted")
        self.sentence_label, self.citation_label = create_label(wrap=True), create_label(role="muted", wrap=True)
        self.equation_label = QLabel(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter)
        self.citation_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.figure = FigureView()
        layout = create_column(
            create_row(self.title_label, STRETCH, self.number_label),
            self.sentence_label,
            create_column(self.equation_label, self.citation_label, spacing=6),
            self.figure,
            spacing=14,
            margin=4,
        )
        layout.setStretchFactor(self.figure, 1)
        super().__init__(layout)

    def show_step(self, step: TourStep, is_paper_method: bool) -> None:
        self.title_label.setText(step.title)
        self.number_label.setText(f"{STEPS.index(step) + 1} of {len(STEPS)}")
        self.sentence_label.setText(step.sentence)
        self.equation_label.setText(step.equation)
        has_departure = step.departure and not is_paper_method
        self.citation_label.setText(f"{step.citation}\n{step.departure}" if has_departure else step.citation)
        self.figure.step = step
        self.figure.update()

    def show_state(self, state: TourState | None) -> None:
        self.figure.state = state
        self.figure.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = get_sidebar_scale(self)
        equation_style = (
            f"font-family: {MATH_FONT_FAMILIES}; background: {theme.BACKGROUND}; color: {theme.ACCENT};"
            f" border-radius: {theme.RADIUS}px; padding: {round(12 * scale)}px 0"
        )
        for label, font_size, style in (
            (self.title_label, 28, "font-weight: 600"),
            (self.number_label, 15, ""),
            (self.sentence_label, 19, ""),
            (self.equation_label, 22, equation_style),
            (self.citation_label, theme.FONT_SIZE, ""),
        ):
            label.setStyleSheet(f"font-size: {round(font_size * scale)}px; {style}")
