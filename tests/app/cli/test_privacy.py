"""Commands print no password, write faces only to owner-only files, and stop naming a forgotten person."""

import socket

import pytest
from support.cli import run_cli
from support.gallery import gallery_location, postgres_url
from support.sources import IMAGE_DIRECTORY, create_scene, write_video
from support.waiting import wait_until

from eigenblock.app.cli.commands import identify
from eigenblock.core.gallery.store import Gallery

__all__ = ["gallery_location", "postgres_url"]

IMAGE_PATH = IMAGE_DIRECTORY / "orl" / "s05" / "01.png"


@pytest.fixture
def closed_address():
    """A loopback address that is reserved for this test and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize(
    "template",
    [
        "http://{}/v?user=a&pw=S3CRET",
        "rtsp:/admin:S3CRET@{}/v",
        "admin:S3CRET@{}",
        "host={} user=u password=S3CRET",
        "postgresql://u:S3CRET@{}/faces",
    ],
)
def test_password_is_not_printed(template, closed_address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    location = template.format(closed_address)
    for arguments in (
        ["identify", location],
        ["identify", "--json", location],
        ["enroll", "Ada", location],
        ["enroll", "Ada", IMAGE_PATH, "--gallery", location],
        ["people", "list", f"--gallery={location}"],
        ["people", "list", location],
        ["gallery", "import", location],
        ["evaluate", location],
    ):
        result = run_cli(*arguments)
        assert result.status != 0, arguments
        assert "S3CRET" not in result.stdout + result.stderr, arguments
    assert not list(tmp_path.rglob("*S3CRET*"))


def test_saved_faces_are_owner_only(gallery_path, tmp_path):
    video_path, output_directory = write_video(tmp_path / "clip.avi", [create_scene("s05")] * 2), tmp_path / "output"
    run_cli("identify", IMAGE_PATH, video_path, "--annotate", output_directory, "--gallery", gallery_path)
    run_cli("inspect", IMAGE_PATH, "--out", output_directory / "panels", "--gallery", gallery_path)
    modes = {(path.suffix, path.stat().st_mode & 0o777) for path in (output_directory, *output_directory.rglob("*"))}
    assert modes == {("", 0o700), (".jpg", 0o600), (".png", 0o600), (".npz", 0o600)}


def test_running_identify_stops_naming_forgotten_person(gallery_location, tmp_path, monkeypatch):
    video_path = write_video(tmp_path / "clip.avi", [create_scene("s05", left=100 + offset) for offset in range(30)])
    assert run_cli("enroll", "Ada", IMAGE_PATH.parent, "--gallery", gallery_location).stdout.startswith("Enrolled")
    create_watcher, watchers, faces = identify.create_snapshot_watcher, [], []

    def create_and_record_watcher(*arguments):
        watchers.append(create_watcher(*arguments))
        return watchers[0]

    def forget_at_first_match(record):
        faces.extend(record["faces"])
        if faces and faces[-1]["name"] and len(watchers[0].value):
            with Gallery(gallery_location) as gallery, gallery.change() as transaction:
                transaction.forget(faces[-1]["person_id"])
            wait_until(lambda: not len(watchers[0].value))

    monkeypatch.setattr(identify, "create_snapshot_watcher", create_and_record_watcher)
    monkeypatch.setattr(identify, "print_json", forget_at_first_match)
    assert run_cli("identify", "--json", video_path, "--gallery", gallery_location).status == 0
    names = [face["name"] for face in faces]
    later_faces = faces[names.index("Ada") + 1 :]
    assert {(face["name"], face["nearest"]) for face in later_faces} == {(None, None)}
