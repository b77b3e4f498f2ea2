"""The documented command line: commands, options, environment variables, exit statuses, JSON keys and CSV headings."""

import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from support.cli import run_cli
from support.sources import IMAGE_DIRECTORY
from typer.main import get_command

from eigenblock.app.cli.main import app
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import MethodSpec

ORL_DIRECTORY = IMAGE_DIRECTORY / "orl"
STAGE_KEYS = ["blocks", "votes", "landmarks", "describe", "match", "total"]

# Positional arguments in order, by metavar; then the options.
EXPECTED_PARAMETERS = {
    "window": "--source --rotate --gallery --method --model --parameters --strictness",
    "demo": "--gallery --method --model --parameters --strictness",
    "enroll": "NAME SOURCE --folder --new --trust --rotate --gallery --method --model",
    "identify": "SOURCE --json --annotate --webhook --mqtt --station --as-video --rotate "
    "--gallery --method --model --parameters --strictness",
    "inspect": "SOURCE --out --frame --rotate --gallery --method --model --parameters --strictness",
    "kiosk": "--source --events --webhook --mqtt --station --reset-pin --rotate --gallery --method --model",
    "evaluate": "DIR --json --report --enroll --gallery-size --calibrate --rotate --gallery --method --model "
    "--parameters --strictness",
    "bench": "[SOURCE] --frames --json --rotate --gallery --method --model --parameters",
    "train": "DIR --out --parameters",
    "people list": "--gallery --json",
    "people rename": "PERSON NEW_NAME --gallery",
    "people forget": "PERSON --gallery",
    "people withdraw-face": "PERSON --gallery",
    "people duplicates": "--names-only --gallery",
    "people merge": "PERSON DUPLICATE --gallery",
    "people import": "FILE --preview --encoding --gallery",
    "people claim-codes": "FILE --person --renew --semicolons --gallery",
    "people registration": "[open|approval|closed] --gallery",
    "people pending": "--gallery",
    "people approve": "ID --gallery",
    "people reject": "ID --gallery",
    "gallery export": "ARCHIVE --person --replace --gallery",
    "gallery import": "ARCHIVE --restore-deleted --gallery",
    "backups create": "--if-due --gallery",
    "backups list": "--gallery",
    "backups configure": "--every --keep --directory --gallery",
    "backups restore": "[NUMBER] --gallery",
    "checkins list": "--day --since --until --person --json --gallery",
    "checkins export": "[FILE] --day --since --until --person --semicolons --gallery",
    "attendance mode": "[on|off] --max-hours --gallery",
    "attendance here": "--html --json --gallery",
    "attendance hours": "[FILE] --since --until --person --semicolons --gallery",
    "attendance unpaired": "--since --until --person --gallery",
    "attendance add": "PERSON --time --reason --direction --gallery",
    "attendance correct": "ENTRY --reason --time --direction --gallery",
    "attendance void": "ENTRY --reason --gallery",
    "attendance audit": "--person --json --gallery",
    "autostart install": "[KIOSK_OPTIONS]",
}


def iterate_parameters(group=None, prefix=""):
    """Yield (command, option string or argument metavar, parameter)."""
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from iterate_parameters(command, f"{name} ")
        for parameter in command.params:
            is_option = parameter.opts[0].startswith("-")
            yield prefix + name, "|".join(parameter.opts) if is_option else parameter.metavar, parameter


@pytest.fixture
def person():
    """Ada, with one sample and one check-in, in the default gallery."""
    assert run_cli("enroll", "Ada", ORL_DIRECTORY / "s05" / "01.png").status == 0
    with Gallery() as gallery:
        person = gallery.find("Ada")
        with gallery.change() as transaction:
            transaction.add_check_in(person, "face", "door")
    return person


def test_entry_point():
    [entry_point] = entry_points(group="console_scripts", name="eigenblock")
    assert entry_point.value == "eigenblock.app.cli.main:main"
    assert subprocess.check_output([Path(sys.executable).with_name("eigenblock"), "-h"]).startswith(
        b"Usage: eigenblock"
    )


def test_commands_and_parameters():
    actual = {}
    for command, name, _ in iterate_parameters():
        actual.setdefault(command, []).append(name)
    assert actual == {command: names.split() for command, names in EXPECTED_PARAMETERS.items()}


def test_environment_variables():
    actual = {
        (command, name, parameter.envvar) for command, name, parameter in iterate_parameters() if parameter.envvar
    }
    method_commands = "window", "demo", "enroll", "identify", "inspect", "kiosk", "evaluate", "bench"
    assert actual == {
        *(
            (command, "--gallery", "EIGENBLOCK_GALLERY")
            for command in EXPECTED_PARAMETERS
            if command not in ("evaluate", "train", "autostart install")
        ),
        ("kiosk", "--webhook", "EIGENBLOCK_WEBHOOK"),
        ("kiosk", "--mqtt", "EIGENBLOCK_MQTT"),
        *((command, "--method", "EIGENBLOCK_METHOD") for command in method_commands),
        *((command, "--model", "EIGENBLOCK_MODEL") for command in method_commands),
    }


def test_defaults():
    assert MethodSpec.from_options(None, None, None).name == "learned"  # --method has no default of its own
    expected = {"--strictness": "normal", "--enroll": 3, "--encoding": "utf-8"}
    for command, name, parameter in iterate_parameters():
        # The window has no defaults, since it restores its saved settings.
        assert (parameter.default or None) == (None if command == "window" else expected.get(name)), (command, name)


@pytest.mark.parametrize("choices", ["learned|paper", "strict|normal|lenient", "90|180|270"])
def test_option_choices(choices):
    assert choices in run_cli("identify", "--help").stdout


def test_exit_statuses():
    """Status 130 and the closed pipe need a child process: see tests/app/cli/test_main.py."""
    assert run_cli("identify", ORL_DIRECTORY / "s05" / "01.png").status == 0
    assert run_cli("identify", "missing.jpg").status == 1
    assert run_cli("people", "forget", "Nobody").status == 1
    assert run_cli("identify", "--unknown").status == 2


def test_identify_json_keys():
    record, error = run_cli("identify", "--json", ORL_DIRECTORY / "s05" / "01.png", "missing.jpg").json_lines
    assert list(record) == ["source", "frame", "faces", "ms"]
    assert list(record["faces"][0]) == [
        "box",
        "eyes",
        "track",
        "person_id",
        "name",
        "nearest",
        "score",
        "reason",
        "head_pose",
        "live",
    ]
    assert record["faces"][0]["reason"] == "nobody enrolled"
    assert list(record["ms"]) == STAGE_KEYS
    assert list(error) == ["source", "error"]


def test_evaluate_json_keys(tmp_path):
    for subject in ("s05", "s10"):
        shutil.copytree(ORL_DIRECTORY / subject, tmp_path / subject)
    (tmp_path / "s05" / "empty.png").touch()
    [report] = run_cli("evaluate", tmp_path, "--json").json_lines
    rate_keys = ["not_found", "rank1", "named", "missed", "misnamed", "strangers_named"]
    assert list(report) == ["source", "method", "strictness", "people", "gallery_sizes", *rate_keys, "refused"]
    assert all(list(report[key]) == ["count", "total", "percent"] for key in rate_keys)
    assert list(report["refused"][0]) == ["source", "error"]
    assert (report["method"], report["strictness"]) == ("learned", "normal")


def test_bench_json_keys():
    [report] = run_cli("bench", "--json", "--frames", 2).json_lines
    header_keys = ["source", "method", "frames", "size", "faces_per_frame", "people", "budget_ms"]
    assert list(report) == [*header_keys, "fresh", "tracked"]
    assert list(report["fresh"]) == list(report["tracked"]) == STAGE_KEYS
    assert list(report["fresh"]["total"]) == ["median", "p99"]


def test_people_json_keys(person):
    [record] = run_cli("people", "list", "--json").json_lines
    assert list(record) == ["id", "name", "enrolled_at", "samples", "member_id", "group"]
    assert (record["id"], record["name"], record["samples"]) == (person.id, "Ada", 1)


def test_checkins_json_keys(person):
    [record] = run_cli("checkins", "list", "--json").json_lines
    assert list(record) == [
        "time",
        "station",
        "person_id",
        "name",
        "check_in_id",
        "way",
        "live",
        "member_id",
        "group",
        "direction",
    ]
    assert (record["station"], record["person_id"], record["way"]) == ("door", person.id, "face")


def test_checkins_csv_headings(person):
    header = run_cli("checkins", "export").stdout.splitlines()[0]
    assert (
        header
        == '\ufeff"Name","Local time","UTC offset","Way","Station","Person id","Live","Member ID","Group","Direction"'
    )
