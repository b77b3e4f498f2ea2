"""Evaluates an experiment and the paper method's defaults on a directory of people, side by side."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QLayout, QProgressBar, QWidget

from eigenblock.app.rendering import theme
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.containers import Banner, Card
from eigenblock.app.widgets.controls import create_button, create_label, set_role
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.errors import EigenblockError
from eigenblock.core.evaluation.metrics import RATE_TITLES, EvaluationResult, Rate
from eigenblock.core.evaluation.protocol import EvaluationPlan, run_evaluation
from eigenblock.core.evaluation.recognizer import PipelineRecognizer
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import MethodName, MethodSpec, load_paper_method
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS

DEFAULTS, EXPERIMENT, CHANGE = COLUMN_TITLES = "Defaults", "Experiment", "Change"
COLUMN_WIDTH = 150
SUCCESS_RATE_KEYS = "rank1", "named"  # the other rates count errors


class ComparisonDialog(QDialog):
    """Starts both evaluations on a worker of its own. Closing the dialog cancels them."""

    def __init__(self, directory: Path, experiment: MethodSpec, strictness: Strictness, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare with the defaults")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._directory, self._strictness = directory, strictness
        self._rates_by_column: dict[str, dict[str, Rate]] = {}
        self._cancel_event, self._worker = threading.Event(), Worker()
        self.cells = {(key, column): create_label("-") for key in RATE_TITLES for column in COLUMN_TITLES}
        self.status_label = create_label("Loading…", "muted", wrap=True)
        self.banner, self._progress_bar = Banner(), QProgressBar(maximum=0)
        self._close_button = create_button("Cancel", self.reject)
        layout = create_column(
            create_label(f"The paper method on {directory.name}", "title", wrap=True),
            create_label(_format_changes(experiment), wrap=True),
            Card(self._create_table()),
            self.banner,
            self._progress_bar,
            self.status_label,
            create_row(STRETCH, self._close_button),
            spacing=theme.GAP + 4,
            margin=theme.MARGIN + 4,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.finished.connect(self._cancel_evaluation)
        specs = {DEFAULTS: MethodSpec(MethodName.PAPER), EXPERIMENT: experiment}
        self._worker.submit_job(partial(self._evaluate_specs, specs), self._show_summary, self._show_error)

    def _create_table(self) -> QGridLayout:
        table = QGridLayout()
        table.setVerticalSpacing(theme.GAP + 4)
        for row, title in enumerate(RATE_TITLES.values(), 1):
            table.addWidget(create_label(title, "muted"), row, 0)
        for index, column in enumerate(COLUMN_TITLES, 1):
            table.setColumnMinimumWidth(index, COLUMN_WIDTH)
            for row, label in enumerate(
                [create_label(column, "heading"), *(self.cells[key, column] for key in RATE_TITLES)]
            ):
                table.addWidget(label, row, index, Qt.AlignmentFlag.AlignRight)
        return table

    def _evaluate_specs(self, specs_by_column: dict[str, MethodSpec]) -> EvaluationResult:
        """Runs on the worker."""
        for column, spec in specs_by_column.items():
            recognizer = PipelineRecognizer(load_paper_method(spec), self._strictness)
            evaluation = run_evaluation(
                recognizer, self._directory, EvaluationPlan(), partial(self._track_progress, column)
            )
            self._worker.call_in_gui_thread(self._show_rates, column, evaluation.metrics.compute_rates())
        return evaluation

    def _track_progress[T](self, column: str, items: Iterable[T], title: str, item_count: int) -> Iterator[T]:
        """Runs on the worker."""
        for index, item in enumerate(items, 1):
            if self._cancel_event.is_set():
                raise EigenblockError("The comparison was cancelled.")
            self._worker.call_in_gui_thread(self._show_progress, f"{column}: {title.lower()}", index, item_count)
            yield item

    def _cancel_evaluation(self) -> None:
        self._cancel_event.set()
        self._worker.shut_down()

    def _show_progress(self, title: str, completed_count: int, item_count: int) -> None:
        self._progress_bar.setMaximum(item_count)
        self._progress_bar.setValue(completed_count)
        self.status_label.setText(f"{title} {completed_count:,} of {item_count:,}")

    def _show_rates(self, column: str, rates: dict[str, Rate]) -> None:
        self._rates_by_column[column] = rates
        for key, rate in rates.items():
            self.cells[key, column].setText(f"{rate}  ({rate.count:,} of {rate.total:,})")
            if column == EXPERIMENT:
                _show_change(self.cells[key, CHANGE], self._rates_by_column[DEFAULTS][key], rate, key)

    def _show_summary(self, evaluation: EvaluationResult) -> None:
        self._end_progress(f"{evaluation.summary} {self._strictness.capitalize()} strictness.")
        if errors := evaluation.errors:
            self.banner.show_message(f"Skipped files: {len(errors):,}. The first is {errors[0]}", "warning")

    def _show_error(self, message: str) -> None:
        self._end_progress("")
        self.banner.show_message(message, "error")

    def _end_progress(self, status: str) -> None:
        self._progress_bar.hide()
        self.status_label.setText(status)
        self._close_button.setText("Close")


def _show_change(label: QLabel, baseline: Rate, rate: Rate, key: str) -> None:
    if baseline.percent is not None and rate.percent is not None:
        change = rate.percent - baseline.percent
        is_improvement = (change > 0) == (key in SUCCESS_RATE_KEYS)
        label.setText(f"{change:+.1f} points, {'better' if is_improvement else 'worse'}" if change else "none")
        set_role(label, ("success" if is_improvement else "danger") if change else "muted")


def _format_changes(spec: MethodSpec) -> str:
    values, defaults = asdict(spec.paper_parameters or DEFAULT_PARAMETERS), asdict(DEFAULT_PARAMETERS)
    changes = [f"{key} = {value}" for key, value in values.items() if value != defaults[key]]
    if spec.paper_model_path:
        changes.append(f"the model {spec.paper_model_path.name}")
    return f"The experiment has {', '.join(changes)}." if changes else "The experiment has the default parameters."
