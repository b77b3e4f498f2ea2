import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import pytest
from support.cli import run_cli
from support.sources import IMAGE_DIRECTORY, create_scene

ORL_DIRECTORY = IMAGE_DIRECTORY / "orl"


@pytest.fixture
def people_directory(tmp_path):
    """Three people; the last has a mislabeled image, an image without a face and an empty file."""
    directory = tmp_path / "<i>club"
    for subject, name in (("s05", "<b>Ada"), ("s10", "Subject 10"), ("s22", "Subject 22")):
        (directory / name).mkdir(parents=True)
        for file in sorted((ORL_DIRECTORY / subject).iterdir())[:5]:
            shutil.copy(file, directory / name)
    shutil.copy(ORL_DIRECTORY / "s05" / "01.png", directory / "Subject 22" / "mislabeled.png")
    cv2.imwrite(str(directory / "Subject 22" / "room.png"), create_scene())
    (directory / "Subject 22" / "zero.png").touch()
    return directory


def test_rates_match_enroll_and_identify():
    [rates] = run_cli("evaluate", ORL_DIRECTORY, "--json", "--gallery-size", 8, "--enroll", 1).json_lines
    for directory in ORL_DIRECTORY.iterdir():
        run_cli("enroll", directory.name, directory / "01.png")
    probe_paths = (path for path in ORL_DIRECTORY.glob("*/*") if path.stem != "01")
    records = run_cli("identify", "--json", *probe_paths).json_lines
    identified_count = sum(
        face["name"] == Path(record["source"]).parent.name for record in records for face in record["faces"][:1]
    )
    assert (rates["named"]["count"], rates["named"]["total"]) == (identified_count, 72)
    assert identified_count > 0
    assert rates["strangers_named"] == {"count": 0, "total": 0, "percent": None}


def test_report_shows_injected_errors(people_directory, tmp_path):
    report_path = tmp_path / "page.html"
    result = run_cli("evaluate", people_directory, "--json", "--report", report_path, "--gallery", tmp_path / "g.db")
    [rates] = result.json_lines
    assert (result.status, rates["gallery_sizes"]) == (1, [2, 2, 2])
    assert rates["not_found"] == {"count": 1, "total": 8, "percent": 12.5}
    assert (rates["misnamed"]["count"], rates["strangers_named"]["count"]) == (1, 1)
    assert [error["error"].rpartition(": ")[2] for error in rates["refused"]] == ["is empty"]
    assert not (tmp_path / "g.db").exists()

    html = report_path.read_text("utf-8")
    assert "named &lt;b&gt;Ada" in html and "mislabeled.png" in html and "room.png" in html and "zero.png" in html
    assert "<b>Ada" not in html and "<i>" not in html
    assert {url[:22] for url in re.findall(r'(?:src|href)="([^"]*)', html)} == {"data:image/jpeg;base64"}
    assert len([ElementTree.fromstring(chart) for chart in re.findall("<svg.*?</svg>", html, re.DOTALL)]) == 2
    assert sys.platform == "win32" or report_path.stat().st_mode & 0o077 == 0


def test_table_shows_counts_and_gallery_size(people_directory):
    stdout = run_cli("evaluate", people_directory).stdout
    assert stdout.startswith("8 pictures of 3 people, put to 3 galleries of 2 people.")
    assert re.search(r"Faces not found +12\.5% +1 +8\n", stdout)


def test_directory_without_faces_counts_false_rejections(tmp_path):
    (tmp_path / "people" / "Ada").mkdir(parents=True)
    for name in ("1.png", "2.png"):
        cv2.imwrite(str(tmp_path / "people" / "Ada" / name), create_scene())
    result = run_cli("evaluate", tmp_path / "people", "--report", tmp_path / "page.html")
    assert re.search(r"Missed +100\.0% +1 +1\n", result.stdout)
    assert "No face was found" in (tmp_path / "page.html").read_text("utf-8")


def test_directory_without_subdirectories_is_rejected():
    result = run_cli("evaluate", ORL_DIRECTORY / "s05")
    assert result.status == 1
    assert "needs a subdirectory per person" in result.stderr
