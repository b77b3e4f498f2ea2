"""The manual's examples run, all of its commands parse, and its links and source paths resolve."""

import re
import shlex
import shutil
from pathlib import Path

import cv2
import pytest
from support.cli import run_cli
from support.onnx_model import write_model
from support.sources import create_scene, write_video
from typer.main import get_command

from eigenblock.app.cli.main import app, insert_default_command
from eigenblock.resources import RESOURCE_DIRECTORY

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ORL_DIRECTORY = RESOURCE_DIRECTORY / "pictures" / "orl"
CODE_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:app|core|docs|resources|scripts|tests|\.ci)/[\w./*-]*[\w*]")
# The examples that need a window, a device, a server or 30 people, or that write outside the working directory.
PARSE_ONLY_COMMAND = re.compile(
    r"^eigenblock( +(#|-|demo|kiosk|autostart|inspect(?!.* --out)|bench$)|$)|://|/media/|--calibrate"
)
VALUE_BY_PLACEHOLDER = {"PERSON NEW_NAME": "Grace Hopper", "PERSON DUPLICATE": "Ada Grace", "PERSON": "Ada"}
for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read_prose(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def list_block_command_lines(page):
    blocks = "".join(code for _, code in CODE_BLOCK.findall(page.read_text("utf-8"))).replace("\\\n", " ")
    return re.findall(r"^ *(?:\$ )?(?:\w+=\S+ )*(eigenblock(?: .*)?)$", blocks, re.MULTILINE)


def list_runnable_command_lines(page):
    return [line for line in list_block_command_lines(page) if not PARSE_ONLY_COMMAND.search(line)]


def list_command_lines(page):
    return list_block_command_lines(page) + re.findall(r"`(eigenblock\s[^`]*)`", read_prose(page))


def parse_command_line(line):
    """Raise for an unknown command or option, a missing option value or a surplus argument. Nothing is executed."""
    line = re.split(r" (?:\||>|&&) ", line)[0].replace(" COMMAND", "")
    arguments = insert_default_command(shlex.split(re.sub(r"[][]", "", line), comments=True)[1:])
    command = get_command(app)
    while hasattr(command, "commands") and arguments and not arguments[0].startswith("-"):
        command = command.commands[arguments.pop(0)]
    context = command.make_context("eigenblock", [], resilient_parsing=True)
    context.resilient_parsing = False
    _, surplus_arguments, _ = command.make_parser(context).parse_args(arguments)
    if surplus_arguments:
        raise ValueError(f"surplus arguments: {surplus_arguments}")


@pytest.fixture
def example_directory(tmp_path, monkeypatch):
    """A working directory with the files that the examples name. `people` has Ada and Grace."""
    monkeypatch.chdir(tmp_path)
    for name, subject in ("Ada", "s05"), ("Grace", "s35"):
        shutil.copytree(ORL_DIRECTORY / subject, f"people/{name}")
    shutil.copytree(ORL_DIRECTORY, "faces")
    scene = create_scene("s05")
    for path in map(Path, ("ada.jpg", "party.jpg", "photo.jpg", "photos/ada.jpg", "holiday/beach.jpg")):
        path.parent.mkdir(exist_ok=True)
        cv2.imwrite(str(path), scene)
    for name in "clip.mp4", "door.mp4", "talk.mp4":
        write_video(tmp_path / name, [scene] * 13)
    write_model(tmp_path / "mobilefacenet.onnx")


@pytest.mark.parametrize(
    "page",
    # test_tutorial.py performs the tutorial.
    [page for page in PAGES if list_runnable_command_lines(page) and page.name != "tutorial.md"],
    ids=lambda page: page.name,
)
def test_command_examples_run_in_order(page, example_directory, qapp):
    for language, code in CODE_BLOCK.findall(page.read_text("utf-8")):
        if file_name := {"csv": "members.csv", "toml": "experiment.toml"}.get(language):
            Path(file_name).write_text(code, "utf-8")
    assert run_cli("enroll", "--folder", "people").status == 0
    for line in list_runnable_command_lines(page):
        line = re.sub(r" \[.*\]", "", line)
        line = re.sub("|".join(VALUE_BY_PLACEHOLDER), lambda match: VALUE_BY_PLACEHOLDER[match[0]], line)
        result = run_cli(*shlex.split(line, comments=True)[1:])
        assert result.status == 0, (line, result.stderr)


@for_each_page
def test_command_lines_parse(page, subtests):
    for line in list_command_lines(page):
        with subtests.test(line):
            parse_command_line(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eigenblock people missing", "missing"),
        ("eigenblock identify a.jpg --missing", "No such option"),
        ("eigenblock --source", "requires an argument"),
        ("eigenblock people forget Ada Grace", "surplus"),
    ],
)
def test_invalid_command_line_is_rejected(line, message):
    with pytest.raises(Exception, match=message):
        parse_command_line(line)


@for_each_page
def test_relative_links_and_anchors_resolve(page):
    broken_links = []
    for link in re.findall(r'(?:\]\(|src="|href=")(?!\w+:)([^)"\s]+)', read_prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(link)
    assert broken_links == []


@for_each_page
def test_source_paths_exist(page):
    paths = SOURCE_PATH.findall(page.read_text("utf-8").replace("LANGUAGE", "*"))
    assert [path for path in paths if not any(ROOT.glob(path))] == []


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=page.name)
        for page in PAGES
        for language, code in CODE_BLOCK.findall(page.read_text("utf-8"))
        if language == "python"
    ],
)
def test_python_example_runs(code, example_directory):
    exec(code, {})


def test_every_screenshot_is_used():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert [path.name for path in (ROOT / "docs" / "images").iterdir() if f"images/{path.name}" not in text] == []
