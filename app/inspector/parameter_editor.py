"""The Experiment sidebar: one slider per parameter of the paper method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from eigenblock.app.inspector.comparison_dialog import ComparisonDialog
from eigenblock.app.inspector.file_dialogs import request_directory, request_input_file, request_output_file
from eigenblock.app.inspector.session import InspectorSession
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.containers import Card
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.app.widgets.slider import Slider
from eigenblock.core.apidq.bands import BAND_NAMES
from eigenblock.core.errors import EigenblockError
from eigenblock.core.methods import MethodName
from eigenblock.core.methods.paper_parameters import DEFAULT_PARAMETERS, MAX_FEATURE_COUNT, PaperParameters

WIDTH = 252
INLINE_NAME_WIDTH, INLINE_VALUE_WIDTH = 64, 30
OTHER_METHOD_NOTE = (
    "The sliders change the paper method. The method that is selected now was trained for fixed parameters."
)


def _create_range(first: float, last: float, step: float) -> list[float]:
    """Return the values from `first` to `last` inclusive, rounded so that they compare equal to literals."""
    return [round(first + index * step, 3) for index in range(round((last - first) / step) + 1)]


# Per field of PaperParameters, whose names are public: the label, the selectable values and their formatter.
SLIDER_SPECIFICATIONS: dict[str, tuple[str, Sequence[float], Callable[[Any], str]]] = {
    "block_size": ("Block size N", (4, 8, 12, 16), "{} px".format),
    "directions": ("Direction step", (18, 12, 9, 6, 4, 3, 2), lambda count: f"{180 / count:.0f}°, L = {count + 2}"),
    "min_contrast": ("Min. contrast", _create_range(0, 20, 1), "{:g} grays".format),
    "min_direction": ("Min. |D| / energy", _create_range(0, 0.9, 0.05), "{:g}".format),
    "mixed_ratio": ("Mixed: |B(1,1)| / |D|", _create_range(0.2, 2, 0.1), "{:g}".format),
    "features": ("Features", range(1, MAX_FEATURE_COUNT + 1), str),
    "sigma": ("Sigma", _create_range(0.1, 2, 0.1), "{:g}".format),
    "peak_threshold": ("Peak threshold", _create_range(0.01, 0.3, 0.01), "{:g}".format),
    "filter_size": ("Filter size", range(1, 16, 2), "{0} x {0}".format),
}
BAND_WEIGHT_VALUES = _create_range(0, 3, 0.5)


class ParameterSlider(QWidget):
    """A slider over a sequence of values, below its name and value or, if `is_inline`, between them."""

    def __init__(
        self, name: str, values: Sequence[float], format_value: Callable[[Any], str], is_inline: bool = False
    ) -> None:
        super().__init__()
        self._values, self._format_value, self._value_label = values, format_value, create_label()
        self.slider = Slider(name, len(values) - 1)
        name_label = create_label(name, "muted")
        if is_inline:
            name_label.setFixedWidth(INLINE_NAME_WIDTH)
            self._value_label.setFixedWidth(INLINE_VALUE_WIDTH)
            self._value_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setLayout(create_row(name_label, self.slider, self._value_label))
        else:
            self.setLayout(create_column(create_row(name_label, STRETCH, self._value_label), self.slider, spacing=0))

    @property
    def value(self) -> Any:
        return self._values[self.slider.value()]

    def set_value(self, value: float) -> None:
        """Display `value` without emitting a signal. A file may have a value between the slider's positions."""
        with QSignalBlocker(self.slider):
            self.slider.setValue(min(range(len(self._values)), key=lambda index: abs(self._values[index] - value)))
        self._value_label.setText(self._format_value(value))


class ParameterEditor(Card):
    """Hides the sliders under any other method, whose figures they would contradict."""

    message_changed = Signal(str, str)  # the text and role of a banner

    def __init__(self, session: InspectorSession) -> None:
        self._session = session
        self.sliders_by_field = {field: ParameterSlider(*values) for field, values in SLIDER_SPECIFICATIONS.items()}
        self.band_weight_sliders = [
            ParameterSlider(name.capitalize(), BAND_WEIGHT_VALUES, "{:g}".format, is_inline=True) for name in BAND_NAMES
        ]
        self.reset_button = create_button("Reset", self._reset_experiment)
        self.paper_button = create_button(
            "Use the paper method", lambda: session.set_method(MethodName.PAPER), "primary"
        )
        self._paper_page, self._other_page = self._create_paper_page(), QWidget()
        self._other_page.setLayout(
            create_column(create_label(OTHER_METHOD_NOTE, "muted", wrap=True), self.paper_button, STRETCH)
        )
        super().__init__(self._paper_page, self._other_page)
        self.setFixedWidth(WIDTH)
        for field, control in self.sliders_by_field.items():
            control.slider.valueChanged.connect(partial(self._apply_field, field))
        for band_index, control in enumerate(self.band_weight_sliders):
            control.slider.valueChanged.connect(partial(self._apply_band_weight, band_index))
        session.inputs_changed.connect(self._update_controls)
        self._update_controls()

    def load_parameters(self, path: Path) -> None:
        try:
            self._session.set_parameters(PaperParameters.load(path))
        except EigenblockError as error:
            self.message_changed.emit(str(error), "error")

    def save_parameters(self, path: Path) -> None:
        try:
            self._session.parameters.save(path)
        except EigenblockError as error:
            self.message_changed.emit(str(error), "error")
        else:
            self.message_changed.emit(f"Saved. Commands use it with --parameters {path}", "info")

    def compare_with_defaults(self, directory: Path) -> ComparisonDialog:
        dialog = ComparisonDialog(directory, self._session.method_spec, self._session.strictness, self)
        dialog.show()
        return dialog

    def _create_paper_page(self) -> QWidget:
        *detection_sliders, filter_size_slider = self.sliders_by_field.values()
        sections = {
            "Detection: QCEB": detection_sliders,
            "Identification: RD-APIDQ": [filter_size_slider],
            "Band weights": self.band_weight_sliders,
        }
        layout = create_column(spacing=3)
        for heading, controls in sections.items():  # the stretches spread the controls over a tall window
            layout.addWidget(create_label(heading, "heading"))
            for control in controls:
                layout.addStretch(1)
                layout.addWidget(control)
            layout.addStretch(4)
        sliders, page, scroll_area = QWidget(), QWidget(), QScrollArea(widgetResizable=True)
        sliders.setLayout(layout)
        scroll_area.setWidget(sliders)
        scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sliders.setAutoFillBackground(False)
        scroll_area.viewport().setAutoFillBackground(False)
        file_row = create_row(
            create_button("Load…", lambda: request_input_file(self, "Load parameters", ".toml", self.load_parameters)),
            create_button(
                "Save…", lambda: request_output_file(self, "Save parameters", "experiment.toml", self.save_parameters)
            ),
            self.reset_button,
            spacing=theme.GAP // 2,
        )
        compare_button = create_button(
            "Compare with the defaults…",
            lambda: request_directory(self, "A directory with a subdirectory per person", self.compare_with_defaults),
        )
        page.setLayout(create_column(scroll_area, file_row, compare_button))
        return page

    def _apply_field(self, field: str, _position: int) -> None:
        self._session.set_parameters(replace(self._session.parameters, **{field: self.sliders_by_field[field].value}))

    def _apply_band_weight(self, band_index: int, _position: int) -> None:
        weights = list(self._session.parameters.band_weights)
        weights[band_index] = self.band_weight_sliders[band_index].value
        self._session.set_parameters(replace(self._session.parameters, band_weights=tuple(weights)))

    def _reset_experiment(self) -> None:
        self._session.set_parameters(DEFAULT_PARAMETERS)
        self._session.clear_perturbation()

    def _update_controls(self) -> None:
        parameters, is_paper_method = self._session.parameters, self._session.method_spec.name == MethodName.PAPER
        self._paper_page.setVisible(is_paper_method)
        self._other_page.setVisible(not is_paper_method)
        for field, control in self.sliders_by_field.items():
            control.set_value(getattr(parameters, field))
        for control, weight in zip(self.band_weight_sliders, parameters.band_weights, strict=True):
            control.set_value(weight)
        is_default = parameters == DEFAULT_PARAMETERS and self._session.request.perturbation.is_empty
        self.reset_button.setEnabled(not is_default)
