"""Renders an evaluation as one self-contained HTML page without scripts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

lazy import jinja2

from eigenblock.core.common.atomic_file import write_private_file
from eigenblock.core.evaluation.charts import build_error_chart, build_score_chart
from eigenblock.core.evaluation.error_examples import collect_error_examples
from eigenblock.core.evaluation.metrics import RATE_TITLES, EvaluationResult, Metrics, Rate
from eigenblock.core.evaluation.trials import Box, Trial
from eigenblock.core.frames import Frame
from eigenblock.resources import RESOURCE_DIRECTORY

TEMPLATE_PATH = RESOURCE_DIRECTORY / "report.html"
MAX_LISTED_PEOPLE = 15
ERROR_RATE_KEYS = "misnamed", "strangers_named", "missed", "not_found"  # in descending order of severity


def write_report(
    path: Path, evaluation: EvaluationResult, title: str, settings: str, find_face_box: Callable[[Frame], Box | None]
) -> None:
    """Write the report to `path` with owner-only permissions, since it contains face images.

    `settings` is a sentence that names the method and strictness. `find_face_box` locates a face in an enrolled file.
    """
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(TEMPLATE_PATH.read_text("utf-8")).render(
        title=title,
        summary=evaluation.summary,
        settings=settings,
        rate_titles=RATE_TITLES,
        rates=evaluation.metrics.compute_rates(),
        error_chart=build_error_chart(evaluation.metrics),
        score_chart=build_score_chart(evaluation.metrics),
        examples_by_category=collect_error_examples(evaluation, find_face_box),
        error_rate_keys=ERROR_RATE_KEYS,
        rates_by_person=_rank_people_by_errors(evaluation.trials),
        file_errors=evaluation.errors,
    )
    with write_private_file(path) as file:
        file.write(page.encode(errors="replace"))  # undecodable file names contain surrogates


def _rank_people_by_errors(trials: Iterable[Trial]) -> dict[str, dict[str, Rate]]:
    """Return the rates of at most MAX_LISTED_PEOPLE people who have errors, worst first."""
    trials_by_person = defaultdict(list)
    for trial in trials:
        trials_by_person[trial.person].append(trial)
    rates_by_person = {person: Metrics(group).compute_rates() for person, group in trials_by_person.items()}

    def get_error_percents(person: str) -> list[float]:
        return [rates_by_person[person][key].percent or 0 for key in ERROR_RATE_KEYS]

    people = [person for person in rates_by_person if any(get_error_percents(person))]
    people.sort(key=get_error_percents, reverse=True)
    return {person: rates_by_person[person] for person in people[:MAX_LISTED_PEOPLE]}
