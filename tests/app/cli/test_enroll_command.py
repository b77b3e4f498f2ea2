"""The `enroll`, `people` and `gallery` commands, with the real pipeline."""

import json
import shutil
import socket
import subprocess

import cv2
import numpy as np
import pytest
from support.cli import CLI_COMMAND, run_cli
from support.gallery import gallery_location, postgres_url  # noqa: F401
from support.sources import IMAGE_DIRECTORY, create_scene, write_video

from eigenblock.core.enrollment import batch
from eigenblock.core.enrollment.selection import compute_normalized_similarity
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.methods import load_method

ASTRONAUT, HOPPER = IMAGE_DIRECTORY / "astronaut.jpg", IMAGE_DIRECTORY / "grace_hopper.jpg"


def get_orl_paths(subject, *image_numbers):
    return [IMAGE_DIRECTORY / "orl" / subject / f"{number:02}.png" for number in image_numbers]


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "gallery.db") as opened:
        yield opened


@pytest.fixture
def run_with_gallery(gallery):
    return lambda *arguments, location=gallery.label: run_cli(*arguments, "--gallery", location)


def list_sample_counts(gallery):
    return [(person.name, person.samples) for person in gallery.people()]


def create_people_directory(directory, **files_by_name):
    for name, files in files_by_name.items():
        (directory / name).mkdir(parents=True)
        for file in files:
            shutil.copy(file, directory / name)
    return directory


def test_directory_enrollment_is_idempotent(run_with_gallery, gallery_location, tmp_path):  # noqa: F811
    directory = create_people_directory(
        tmp_path / "people", Ada=get_orl_paths("s05", 1, 2, 3), Other=get_orl_paths("s06", 1, 2)
    )
    (directory / "Ada" / ".DS_Store").touch()
    shutil.copy(directory / "Ada" / "01.png", directory / "Ada" / "01 copy.png")
    assert run_with_gallery("enroll", "--folder", directory, location=gallery_location).status == 0
    second_result = run_with_gallery("enroll", "--folder", directory, location=gallery_location)
    assert (second_result.status, second_result.stdout) == (0, "New people: 0. New samples: 0. Refused: 0.\n")
    with Gallery(gallery_location) as gallery:
        assert list_sample_counts(gallery) == [("Ada", 3), ("Other", 2)]
        snapshot = gallery.roster(method := load_method())
        crops = [sample.crop for sample in gallery.list_samples(snapshot.ids[0])]
    for cached, rebuilt in zip(snapshot.get_descriptors(0), compute_descriptors(method, crops), strict=True):
        assert compute_normalized_similarity(method, cached, rebuilt[None])[0] > 0.99


def test_rejected_files_report_reasons_and_others_are_enrolled(run_with_gallery, gallery, tmp_path):
    directory = create_people_directory(tmp_path / "people", Ada=[*get_orl_paths("s05", 1, 2), HOPPER], Nobody=[])
    (directory / "loose.png").touch()
    (directory / "Ada" / "empty.jpg").touch()
    cv2.imwrite(str(directory / "Ada" / "wall.png"), create_scene())
    cv2.imwrite(str(directory / "Ada" / "pair.png"), np.hstack([create_scene("s05"), create_scene("s06")]))
    result = run_with_gallery("enroll", "--folder", directory)
    reasons = dict(line.removeprefix(f"{directory}/").split(": ", 1) for line in result.stderr.splitlines())
    assert (result.status, list_sample_counts(gallery)) == (1, [("Ada", 2)])
    assert reasons.keys() == {
        "Nobody",
        "loose.png",
        "Ada/empty.jpg",
        "Ada/wall.png",
        "Ada/pair.png",
        "Ada/grace_hopper.jpg",
    }
    assert "no face" in reasons["Ada/wall.png"]
    assert "several people" in reasons["Ada/pair.png"]
    assert "does not match" in reasons["Ada/grace_hopper.jpg"]


def test_gallery_is_not_created_if_all_files_are_rejected(run_with_gallery, gallery, tmp_path):
    result = run_with_gallery("enroll", "Ada", tmp_path / "absent.jpg")
    assert (result.status, gallery.exists()) == (1, False)
    assert "absent.jpg" in result.stderr


def test_existing_name_accepts_only_matching_images(run_with_gallery, gallery):
    run_with_gallery("enroll", "Zo\u00eb", *get_orl_paths("s05", 1))
    assert run_with_gallery("enroll", " Zoe\u0308", *get_orl_paths("s05", 2)).status == 0
    rejected = run_with_gallery("enroll", "Zo\u00eb", ASTRONAUT)
    assert (rejected.status, list_sample_counts(gallery)) == (1, [("Zo\u00eb", 2)])
    assert "--new" in rejected.stderr
    assert run_with_gallery("enroll", "Zo\u00eb", ASTRONAUT, "--trust").status == 0
    assert list_sample_counts(gallery) == [("Zo\u00eb", 3)]


def test_people_with_same_name_require_id(run_with_gallery, gallery, tmp_path):
    run_with_gallery("enroll", "Ada", *get_orl_paths("s05", 1))
    run_with_gallery("enroll", "Ada", ASTRONAUT, "--new")
    first, second = gallery.people()
    directory = create_people_directory(tmp_path / "people", Ada=get_orl_paths("s05", 2))
    for arguments in [
        ("enroll", "Ada", *get_orl_paths("s05", 2)),
        ("enroll", "--folder", directory),
        ("people", "forget", "Ada"),
    ]:
        rejected = run_with_gallery(*arguments)
        assert rejected.status == 1
        assert first.id in rejected.stderr and second.id in rejected.stderr
    assert run_with_gallery("enroll", first.id, *get_orl_paths("s05", 2)).status == 0
    assert list_sample_counts(gallery) == [("Ada", 2), ("Ada", 1)]


def test_person_without_samples_requires_id(run_with_gallery, gallery):
    with gallery.change() as transaction:
        ada = transaction.add_person("Ada")
    assert (run_with_gallery("enroll", "Ada", ASTRONAUT).status, list_sample_counts(gallery)) == (1, [("Ada", 0)])
    assert (run_with_gallery("enroll", ada.id, ASTRONAUT).status, list_sample_counts(gallery)) == (0, [("Ada", 1)])


def test_duplicate_identity_is_reported(run_with_gallery):
    run_with_gallery("enroll", "Ada", *get_orl_paths("s05", 1, 2))
    assert run_with_gallery("enroll", "Other", ASTRONAUT).stderr == ""
    assert '"Ada"' in run_with_gallery("enroll", "Ada L.", *get_orl_paths("s05", 1, 2)).stderr


def test_duplicate_identity_in_directory_is_reported_once(run_with_gallery, tmp_path):
    directory = create_people_directory(
        tmp_path / "people", Ada=get_orl_paths("s05", 1, 2), Lovelace=get_orl_paths("s05", 1), Other=[ASTRONAUT]
    )
    result = run_with_gallery("enroll", "--folder", directory)
    (warning,) = result.stderr.splitlines()
    assert result.status == 0
    assert '"Ada"' in warning and '"Lovelace"' in warning


def test_sample_limit_is_reported(run_with_gallery, gallery, monkeypatch):
    monkeypatch.setattr(batch, "MAX_ENROLLED_SAMPLES", 2)
    assert [run_with_gallery("enroll", "Ada", *get_orl_paths("s05", 1, 2, 3)).status for _ in range(2)] == [0, 0]
    assert "maximum of 2" in run_with_gallery("enroll", "Ada", *get_orl_paths("s05", 6)).stderr
    assert list_sample_counts(gallery) == [("Ada", 2)]


def test_video_enrollment_excludes_passer_by(run_with_gallery, gallery, tmp_path):
    primary_frames = [create_scene("s05", image_number) for image_number in (1, 2, 3) for _ in range(12)]
    run_with_gallery("enroll", "Other", *get_orl_paths("s35", 1), location=tmp_path / "other.db")
    assert (
        run_with_gallery(
            "enroll", "Ada", write_video(tmp_path / "ada.avi", [create_scene("s35")] * 6 + primary_frames)
        ).status
        == 0
    )
    method = load_method()
    samples, passer_by = gallery.roster(method).descriptors, Gallery(tmp_path / "other.db").roster(method).descriptors
    assert 1 <= len(samples) <= 4
    assert method.embedder.compute_similarity(passer_by[0], samples).max() < method.policy.same_identity_threshold


def test_small_face_in_high_resolution_video_is_enrolled(run_with_gallery, gallery, tmp_path):
    video = write_video(tmp_path / "hall.avi", [create_scene("s05", size=(1280, 720), left=900)] * 4)
    assert (run_with_gallery("enroll", "Ada", video).status, list_sample_counts(gallery)) == (0, [("Ada", 1)])


def test_video_of_two_consecutive_people_is_rejected(run_with_gallery, gallery, tmp_path):
    result = run_with_gallery(
        "enroll", "Ada", write_video(tmp_path / "two.avi", [create_scene("s05")] * 20 + [create_scene("s35")] * 15)
    )
    assert (result.status, gallery.exists()) == (1, False)
    assert "several people" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["Ada"],
        [" ", ASTRONAUT],
        ["Ada", ""],
        [HOPPER, HOPPER],
        ["Ada", "--folder", IMAGE_DIRECTORY],
        ["--folder", ASTRONAUT],
    ],
)
def test_usage_error_has_status_2(run_with_gallery, arguments):
    assert run_with_gallery("enroll", *arguments).status == 2


@pytest.mark.parametrize("arguments", [["enroll", "Ada"], ["gallery", "export"], ["gallery", "import"]])
def test_url_as_file_is_rejected_without_printing_password(run_with_gallery, arguments):
    with socket.socket() as reserved:  # bound but not listening, so the URL cannot reach another server
        reserved.bind(("127.0.0.1", 0))
        result = run_with_gallery(*arguments, f"postgresql://desk:hunter2@127.0.0.1:{reserved.getsockname()[1]}/faces")
    assert result.status == 2
    assert "not a URL" in result.stderr and "hunter2" not in result.stderr


def test_empty_gallery_option_is_rejected(run_with_gallery):
    assert run_with_gallery("enroll", "Ada", ASTRONAUT, location="").status == 2
    assert not Gallery().exists()


def test_erased_id_is_not_enrolled_as_name(run_with_gallery, gallery):
    run_with_gallery("enroll", "Ada", ASTRONAUT)
    ada = gallery.find("Ada")
    run_with_gallery("people", "forget", "Ada")
    assert (run_with_gallery("enroll", ada.id, ASTRONAUT).status, list_sample_counts(gallery)) == (1, [])


def test_all_methods_store_same_crops(run_with_gallery, tmp_path):
    stored = []
    for method in ("learned", "paper"):
        result = run_with_gallery(
            "enroll", "Ada", *get_orl_paths("s05", 1, 2, 3, 4), HOPPER, "--method", method, location=tmp_path / method
        )
        assert HOPPER.name in result.stderr
        gallery = Gallery(tmp_path / method)
        stored.append([sample.crop.image.tobytes() for sample in gallery.list_samples(gallery.find("Ada").id)])
    assert stored[0] == stored[1]


def test_process_and_thread_workers_give_same_result(gallery, run_with_gallery, tmp_path):
    """Uses a child interpreter, because a process with other threads never forks."""
    command = [*CLI_COMMAND, "enroll", "--folder"]
    forked = subprocess.run(
        [*command, IMAGE_DIRECTORY / "orl", "--gallery", gallery.label], capture_output=True, text=True
    )
    threaded = run_with_gallery("enroll", "--folder", IMAGE_DIRECTORY / "orl", location=tmp_path / "other.db")
    assert (forked.stdout, forked.stderr) == (threaded.stdout, threaded.stderr)
    assert list_sample_counts(gallery) == list_sample_counts(Gallery(tmp_path / "other.db"))
    assert len(list_sample_counts(gallery)) == 8


def test_list_rename_export_import_and_forget(run_with_gallery, gallery, tmp_path):
    name, archive, other = "[bold]:smile: <b>", tmp_path / "all.zip", tmp_path / "other.db"
    assert run_with_gallery("gallery", "export", archive).status == 1
    run_with_gallery("enroll", "Ada", ASTRONAUT)
    assert run_with_gallery("people", "rename", "Ada", name).status == 0
    assert name in run_with_gallery("people", "list").stdout
    assert (
        run_with_gallery("gallery", "export", archive).status
        == run_with_gallery("gallery", "import", archive, location=other).status
        == 0
    )
    assert "already" in run_with_gallery("gallery", "import", archive, location=other).stdout
    listed = json.loads(run_with_gallery("people", "list", "--json", location=other).stdout)
    assert (listed["id"], listed["name"], listed["samples"]) == (gallery.find(name).id, name, 1)
    assert [run_with_gallery("people", "forget", name).status for _ in range(2)] == [0, 1]
    assert "Nobody" in run_with_gallery("people", "list").stdout
