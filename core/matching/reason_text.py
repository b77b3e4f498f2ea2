"""A decision's reason as text: the JSON value, a short label and a full sentence.

In each function, `quality_issue` is the value of the face's `QualityIssue`, or None if its quality is usable.
"""

from eigenblock.core.matching.decision import Candidate, Decision, Reason

MAX_NAME_CHARACTERS = 30  # a longer name would push the rest of the sentence out of its panel
REASON_LABELS = {
    Reason.MATCH: "Recognised",
    Reason.HELD: "Recognised earlier",
    Reason.EMPTY_GALLERY: "Nobody is enrolled",
    Reason.NO_MATCH: "No close match",
    Reason.AMBIGUOUS: "Like two people",
    Reason.LOW_QUALITY: "Too poor a view",
    Reason.UNCALIBRATED: "Not calibrated",
}


def get_reason_code(decision: Decision, quality_issue: str | None) -> str:
    """Return the `reason` value of the JSON output. A low-quality face reports its specific issue."""
    return str(quality_issue if quality_issue and decision.reason is Reason.LOW_QUALITY else decision.reason)


def get_reason_label(decision: Decision, quality_issue: str | None) -> str:
    """Return the short text that is displayed below a face's name."""
    return quality_issue.capitalize() if quality_issue and not decision.person else REASON_LABELS[decision.reason]


def format_reason_sentence(decision: Decision, quality_issue: str | None) -> str:
    """Return one sentence that states the decision and the scores that determined it."""
    if decision.reason is Reason.LOW_QUALITY:
        return f"Unknown, because the face is {quality_issue or 'hard to see'} and cannot be judged."
    if decision.nearest is None:
        return "Unknown, because nobody is enrolled."
    name, score, threshold = _truncate_name(decision.nearest), decision.nearest.score, decision.threshold
    match decision.reason:
        case Reason.HELD if score < threshold:
            return f"{name}, because this track was named earlier and {score:.2f} is still near the threshold."
        case Reason.HELD:
            return f"{name}, because this track was named earlier and the present view is too poor to say otherwise."
        case Reason.AMBIGUOUS:
            runner_up = f"{_truncate_name(decision.candidates[1])} ({decision.candidates[1].score:.2f})"
            return f"Unknown, because {name} ({score:.2f}) and {runner_up} are too close to call."
        case Reason.UNCALIBRATED:
            return "Unknown, because the model has no thresholds. Write them with eigenblock evaluate --calibrate."
        case Reason.MATCH:
            return f"{name}, because the score of {score:.2f} passes the threshold of {threshold:.2f}."
    return f"Unknown, because the nearest person, {name}, scores {score:.2f} and a name needs {threshold:.2f}."


def _truncate_name(candidate: Candidate) -> str:
    name = candidate.name
    return name if len(name) <= MAX_NAME_CHARACTERS else f"{name[: MAX_NAME_CHARACTERS - 1]}…"
