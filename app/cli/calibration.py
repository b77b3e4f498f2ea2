"""`eigenblock evaluate --calibrate`: writes an ONNX model's thresholds, and prints a summary."""

import os
from pathlib import Path

from eigenblock.app.cli.exit_status import exit_command
from eigenblock.app.cli.output import escape_control_characters, print_error, print_json, print_line, track_progress
from eigenblock.core.evaluation.calibration import Calibration, CalibrationError, calibrate_thresholds, read_people
from eigenblock.core.evaluation.protocol import EvaluationPlan
from eigenblock.core.methods.onnx import OnnxMethod
from eigenblock.core.methods.onnx_config import get_config_path, save_thresholds

RECOMMENDED_PERSON_COUNT = 200


def run_calibration(model_path: Path, people_directory: Path, plan: EvaluationPlan, as_json: bool) -> None:
    method, config_path = OnnxMethod(model_path), get_config_path(model_path)
    if not os.access(config_path.resolve().parent, os.W_OK):  # fails before the long run
        raise CalibrationError(f"Cannot write {config_path}. Copy the model to a writable directory.")
    people, errors = read_people(method, people_directory, plan, track_progress)
    if not as_json:
        for error in errors:
            print_error(error)
    calibration = calibrate_thresholds(people, method.embedder.model_version)
    save_thresholds(model_path, calibration.thresholds)
    if as_json:
        print_json(
            {
                "source": str(people_directory),
                "file": str(config_path),
                "people": calibration.person_count,
                "impostor_pairs": calibration.impostor_pair_count,
                "probes": calibration.probe_count,
                "accepted_probes": calibration.accepted_probe_count,
                "closest_people": calibration.closest_people,
                "thresholds": calibration.thresholds.model_dump(),
                "refused": [{"source": error.source, "error": str(error)} for error in errors],
            }
        )
    else:
        _print_summary(calibration, config_path)
    exit_command(len(errors))


def _print_summary(calibration: Calibration, config_path: Path) -> None:
    thresholds = calibration.thresholds
    first, second = map(escape_control_characters, calibration.closest_people)
    print_line(f"Wrote {config_path} from {calibration.person_count:,} people.")
    print_line(
        f"Thresholds: strict {thresholds.strict:.2f}, normal {thresholds.normal:.2f}, lenient {thresholds.lenient:.2f}."
    )
    if calibration.probe_count:
        print_line(f"{calibration.accepted_probe_count:,} of {calibration.probe_count:,} probes reach the normal one.")
    print_line(f'The most similar people are "{first}" and "{second}". If they are one person, merge them and repeat.')
    if calibration.person_count < RECOMMENDED_PERSON_COUNT:
        print_line(f"With fewer than {RECOMMENDED_PERSON_COUNT} people, the thresholds include a wider safety margin.")
