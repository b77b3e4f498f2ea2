"""Current and recent processing time per stage, compared with the frame budget."""

import time
from collections import deque

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from eigenblock.app.rendering import theme
from eigenblock.app.widgets.controls import create_label
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.results import FRAME_BUDGET_MS, STAGES

UPDATE_INTERVAL_SECONDS = 0.5
HISTORY_LENGTH = 60  # updates
FRAME_RATE_WINDOW_SECONDS = 2.0
MIN_PLOTTED_MS = 0.01  # the y axis is logarithmic
COLOR_BY_SERIES = dict(zip((*STAGES, "slowest"), (*theme.SERIES_COLORS, theme.TEXT), strict=True))


def format_milliseconds(ms: float) -> str:
    """Return at most five characters, up to 100 s."""
    return f"{ms:.2f}" if ms < 100 else f"{ms:.0f}"


class TimingsChart(QWidget):
    """One curve per entry of COLOR_BY_SERIES on a logarithmic scale, whose top edge is the frame budget."""

    def __init__(self) -> None:
        super().__init__()
        self.history: deque[list[float]] = deque(maxlen=HISTORY_LENGTH)  # ms, one row per update
        self.setToolTip(
            f"The last {HISTORY_LENGTH * UPDATE_INTERVAL_SECONDS:.0f} s, on a logarithmic scale up to the frame budget"
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(0, 1, 0, -1)
        with QPainter(self) as painter:
            painter.setPen(QPen(theme.create_color(theme.DANGER), 1, Qt.PenStyle.DashLine))
            painter.drawLine(area.topLeft(), area.topRight())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            history = np.clip(np.reshape(self.history, (-1, len(COLOR_BY_SERIES))), MIN_PLOTTED_MS, FRAME_BUDGET_MS)
            fractions = np.log(history / MIN_PLOTTED_MS) / np.log(FRAME_BUDGET_MS / MIN_PLOTTED_MS)
            xs = np.linspace(area.left(), area.right(), HISTORY_LENGTH)[HISTORY_LENGTH - len(history) :].tolist()
            for color, ys in zip(COLOR_BY_SERIES.values(), area.bottom() - area.height() * fractions.T, strict=True):
                painter.setPen(theme.create_color(color))
                painter.drawPolyline(list(map(QPointF, xs, ys.tolist(), strict=True)))
            painter.setPen(theme.create_color(theme.DANGER))
            painter.setBackground(theme.create_color(theme.SURFACE))
            painter.setBackgroundMode(Qt.BGMode.OpaqueMode)
            painter.drawText(area.adjusted(0, 1, 0, 0), Qt.AlignmentFlag.AlignTop, f"{FRAME_BUDGET_MS:.0f} ms ")


class TimingsCard(QFrame):
    """Displayed times are means over the frames of one update interval."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.total_label, self.frame_rate_label, self.dropped_label = (create_label("-", "title") for _ in range(3))
        self.value_labels = {name: create_label("-") for name in COLOR_BY_SERIES}
        self.chart = TimingsChart()
        captions = {self.total_label: "ms a frame", self.frame_rate_label: "per second", self.dropped_label: "dropped"}
        columns = [create_column(label, create_label(text, "muted"), spacing=0) for label, text in captions.items()]
        layout = create_row(*columns, self._create_legend(), self.chart, spacing=14)
        layout.setStretchFactor(self.chart, 1)
        layout.setContentsMargins(12, theme.GAP, 12, theme.GAP)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for label in (*captions, *self.value_labels.values()):  # with a fixed size, new text needs no new layout
            label.ensurePolished()
            label.setFixedSize(label.fontMetrics().horizontalAdvance("00.00"), label.sizeHint().height())
        self._pending_times_ms: list[list[float]] = []  # one row per frame since the last update
        self._arrival_times: deque[float] = deque()
        self._last_update_time = 0.0

    def record_frame(self, ms_by_stage: dict[str, float], dropped_frame_count: int) -> None:
        now = time.monotonic()
        self._pending_times_ms.append([ms_by_stage[name] for name in (*STAGES, "total")])
        self._arrival_times.append(now)
        while len(self._arrival_times) > 2 and self._arrival_times[0] < now - FRAME_RATE_WINDOW_SECONDS:
            self._arrival_times.popleft()
        if now - self._last_update_time >= UPDATE_INTERVAL_SECONDS:
            self._last_update_time = now
            self._update_display(dropped_frame_count)

    def clear_values(self) -> None:
        self._pending_times_ms.clear()
        self._arrival_times.clear()
        for label in (self.total_label, self.frame_rate_label, *self.value_labels.values()):
            label.setText("-")

    def _update_display(self, dropped_frame_count: int) -> None:
        times_ms = np.array(self._pending_times_ms)
        self._pending_times_ms.clear()
        *stage_means_ms, total_mean_ms = times_ms.mean(axis=0)
        self.chart.history.append([*stage_means_ms, times_ms[:, -1].max()])
        self.total_label.setText(f"{total_mean_ms:.1f}")
        self.dropped_label.setText(f"{dropped_frame_count:,}")
        if elapsed_seconds := self._arrival_times[-1] - self._arrival_times[0]:
            frame_rate = (len(self._arrival_times) - 1) / elapsed_seconds
            self.frame_rate_label.setText(f"{frame_rate:.0f}" if frame_rate >= 10 else f"{frame_rate:.1f}")
        for label, ms in zip(self.value_labels.values(), self.chart.history[-1], strict=True):
            label.setText(format_milliseconds(ms))
        self.chart.update()

    def _create_legend(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(0)
        for index, (name, color) in enumerate(COLOR_BY_SERIES.items()):
            column, row = divmod(index, 2)
            name_label = create_label(name)
            name_label.setStyleSheet(f"color: {color}")
            grid.addWidget(name_label, row, 2 * column)
            grid.addWidget(self.value_labels[name], row, 2 * column + 1)
        return grid
