import re
from xml.etree import ElementTree

import cv2
from support.faces import render_scene

from eigenblock.core.evaluation.metrics import EvaluationResult
from eigenblock.core.evaluation.report import write_report
from eigenblock.core.evaluation.trials import Prediction, Trial
from eigenblock.core.sources import SourceError

BOX = 110, 60, 100, 120


def render_report(directory, person, nearest_name, title="people", errors=()):
    image_path, report_path = directory / "face.png", directory / "report.html"
    cv2.imwrite(str(image_path), render_scene("s05"))
    trial = Trial(person, image_path, 0, 0, True, [Prediction(BOX, nearest_name, 0.1)])
    evaluation = EvaluationResult({person: [image_path], nearest_name: [image_path]}, [2], [trial], errors)
    write_report(report_path, evaluation, title, "Learned method, normal strictness.", lambda _frame: BOX)
    return report_path.read_text("utf-8")


def test_report_escapes_user_text(tmp_path):
    errors = [SourceError("<u>file", "is empty")]
    page = render_report(tmp_path, "<i>{{ 6 * 7 }}", '"><script>', "<em>title", errors)
    assert not re.search("<(i|script|em|u)>", page)
    assert "<b>&lt;i&gt;{{ 6 * 7 }}</b>" in page
    assert 'alt="&#34;&gt;&lt;script&gt;, enrolled"' in page
    assert "<h1>&lt;em&gt;title</h1>" in page
    assert "<li>&lt;u&gt;file: is empty</li>" in page


def test_report_without_errors_has_charts_and_no_examples(tmp_path):
    page = render_report(tmp_path, "Ada", "Ada")
    assert "<h2>Mistakes</h2><p>None.</p>" in page
    assert not re.search("<(img|table|ul)", page)
    error_chart, score_chart = map(ElementTree.fromstring, re.findall("<svg.*?</svg>", page, re.DOTALL))
    assert len(error_chart.find("polyline[@class='curve missed']").get("points").split()) == 161
    assert score_chart.find("polyline[@class='area named']") is not None
