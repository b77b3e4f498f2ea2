import pytest

from eigenblock.core.matching.decision import Candidate, Decision, Reason
from eigenblock.core.matching.reason_text import format_reason_sentence, get_reason_code, get_reason_label


def create_decision(reason, score=0.5, name="Ada"):
    candidates = Candidate("1", name, score), Candidate("2", "Grace", 0.25)
    return Decision(reason, 0.36, () if reason is Reason.EMPTY_GALLERY else candidates)


@pytest.mark.parametrize(
    ("reason", "quality_issue", "expected_code", "expected_label"),
    [
        (Reason.MATCH, None, "match", "Recognised"),
        (Reason.HELD, "blurred", "held", "Recognised earlier"),
        (Reason.EMPTY_GALLERY, None, "nobody enrolled", "Nobody is enrolled"),
        (Reason.NO_MATCH, None, "no match", "No close match"),
        (Reason.NO_MATCH, "covered", "no match", "Covered"),
        (Reason.AMBIGUOUS, None, "look alikes", "Like two people"),
        (Reason.LOW_QUALITY, None, "poor view", "Too poor a view"),
        (Reason.LOW_QUALITY, "too small", "too small", "Too small"),
    ],
)
def test_reason_code_and_label(reason, quality_issue, expected_code, expected_label):
    assert get_reason_code(create_decision(reason), quality_issue) == expected_code
    assert get_reason_label(create_decision(reason), quality_issue) == expected_label


@pytest.mark.parametrize(
    ("reason", "score", "expected"),
    [
        (Reason.MATCH, 0.5, "Ada, because the score of 0.50 passes the threshold of 0.36."),
        (Reason.HELD, 0.33, "Ada, because this track was named earlier and 0.33 is still near the threshold."),
        (Reason.HELD, 0.5, "Ada, because this track was named earlier and the present view is too poor to say"),
        (Reason.EMPTY_GALLERY, 0, "Unknown, because nobody is enrolled."),
        (Reason.NO_MATCH, 0.3, "Unknown, because the nearest person, Ada, scores 0.30 and a name needs 0.36."),
        (Reason.AMBIGUOUS, 0.32, "Unknown, because Ada (0.32) and Grace (0.25) are too close to call."),
        (Reason.LOW_QUALITY, 0.5, "Unknown, because the face is hard to see and cannot be judged."),
    ],
)
def test_reason_sentence(reason, score, expected):
    assert format_reason_sentence(create_decision(reason, score), None).startswith(expected)


def test_reason_sentence_truncates_long_name():
    assert format_reason_sentence(create_decision(Reason.MATCH, name="x" * 31), None).startswith("x" * 29 + "…, ")


def test_reason_sentence_names_the_quality_issue():
    sentence = format_reason_sentence(create_decision(Reason.LOW_QUALITY), "blurred")
    assert sentence == "Unknown, because the face is blurred and cannot be judged."
