import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image
from support.kiosk import START_TIME
from support.paper import ASTRONAUT_PATH
from support.sources import IMAGE_DIRECTORY

from eigenblock.core import FaceRecognizer
from eigenblock.core.enrollment.batch import Enroller
from eigenblock.core.errors import EigenblockError
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.backups.manager import BackupManager
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import IDENTIFIED_COLOR
from eigenblock.core.sources import read_picture

IMAGE_LOADERS = {
    "str": str,
    "path": lambda path: path,
    "pillow": lambda path: Image.open(BytesIO(path.read_bytes())),
    "array": read_picture,
    "reversed view": lambda path: read_picture(path)[..., ::-1].copy()[..., ::-1],
    "bgra": lambda path: np.dstack([read_picture(path), np.full((512, 512), 255, np.uint8)]),
}


@pytest.mark.parametrize("load_image", IMAGE_LOADERS.values(), ids=IMAGE_LOADERS)
def test_every_image_type_is_enrolled_and_identified(load_image):
    recognizer = FaceRecognizer(method="paper", strictness="strict")
    assert recognizer.identify(load_image(ASTRONAUT_PATH)).faces[0].label == "Unknown"
    assert repr(recognizer.enroll("Ada", load_image(ASTRONAUT_PATH))) == "<EnrollmentResult 'Ada': 1 added, 0 refused>"
    result = recognizer.identify(load_image(ASTRONAUT_PATH))
    assert result.faces[0].label == "Ada"
    assert (result.frame.picture == read_picture(ASTRONAUT_PATH)).all()


def test_pillow_orientation_is_applied_without_modifying_the_image():
    image = Image.new("L", (30, 20))
    image.getexif()[ExifTags.Base.Orientation] = 6
    assert Frame.of_still(image).picture.shape == (30, 20)
    assert image.size == (30, 20)


@pytest.mark.parametrize(
    ("image", "error_type", "expected_text"),
    [
        (np.zeros((9, 9, 3)), TypeError, "Expected a uint8 array.* not float64"),
        (None, TypeError, "Expected a path, a Pillow image, a uint8 array or a Frame, not NoneType"),
        (np.zeros((3, 9, 9), np.uint8), ValueError, r"not the shape \(3, 9, 9\)"),
        (np.zeros((0, 9), np.uint8), ValueError, r"not the shape \(0, 9\)"),
        ("missing.jpg", EigenblockError, "missing.jpg: does not exist"),
    ],
)
def test_invalid_image_gets_a_message(image, error_type, expected_text):
    with pytest.raises(error_type, match=expected_text):
        Pipeline().process(image)


def test_invalid_method_gets_a_message():
    with pytest.raises(ValueError, match=r"learned, paper.* not 'papers'"):
        Pipeline("papers")
    with pytest.raises(TypeError, match="not int"):
        Pipeline(3)


def test_notebook_caption_is_escaped():
    recognizer = FaceRecognizer()
    recognizer.enroll('<b>"田中"', ASTRONAUT_PATH)
    assert "<figcaption>&lt;b&gt;&quot;田中&quot;</figcaption>" in recognizer.identify(ASTRONAUT_PATH)._repr_html_()


def test_enrollment_without_a_face_raises():
    with pytest.raises(EigenblockError, match=r"Ada was not enrolled\. image 1: .*face"):
        FaceRecognizer().enroll("Ada", np.zeros((100, 100), np.uint8))


def test_enrollment_accepts_a_directory_and_the_options_of_the_command(tmp_path):
    recognizer = FaceRecognizer()
    person = recognizer.enroll("Ada", IMAGE_DIRECTORY / "orl" / "s05").person
    assert person.samples > 1
    with pytest.raises(EigenblockError, match="does not match"):
        recognizer.enroll("Ada", ASTRONAUT_PATH)
    assert recognizer.enroll("Ada", ASTRONAUT_PATH, new=True).person.id != person.id
    assert recognizer.enroll(person.id, ASTRONAUT_PATH, trust=True).person.samples == person.samples + 1
    with pytest.raises(EigenblockError, match="contains no images"):
        recognizer.enroll("Grace", tmp_path)


@pytest.mark.parametrize(
    ("name", "image", "error_type", "expected_text"),
    [
        (ASTRONAUT_PATH, ASTRONAUT_PATH, TypeError, "name as the first argument"),
        ("5c73221f-f989-442f-a65e-4378a58490eb", ASTRONAUT_PATH, EigenblockError, "Nobody in the gallery"),
        ("Ada", "", ValueError, "is empty"),
        ("Ada", "rtsp://user:hunter2@127.0.0.1/live", EigenblockError, r"\*\*\*@127.0.0.1"),
    ],
    ids=["path as name", "unknown id", "empty path", "URL"],
)
def test_invalid_enrollment_gets_a_message_and_stores_nothing(name, image, error_type, expected_text):
    recognizer = FaceRecognizer()
    with pytest.raises(error_type, match=expected_text) as raised:
        recognizer.enroll(name, image)
    assert "hunter2" not in str(raised.value) and not recognizer.gallery.exists()


def test_enroller_merges_spellings_of_one_name_and_rejects_a_single_path():
    enroller = Enroller(Gallery())
    with pytest.raises(TypeError, match="list of paths for 'Ada'"):
        list(enroller.enroll({"Ada": "ada.jpg"}))
    list(enroller.enroll({"Zo\u00eb": [ASTRONAUT_PATH], "Zoe\u0308 ": [ASTRONAUT_PATH]}))
    assert [person.name for person in enroller.gallery.people()] == ["Zo\u00eb"]


def test_closing_removes_an_erased_person_from_the_backups():
    with FaceRecognizer() as recognizer:
        person = recognizer.enroll("Lovelace", ASTRONAUT_PATH).person
        backup = BackupManager(recognizer.gallery).create_backup(START_TIME)
        with recognizer.gallery.change() as transaction:
            transaction.forget(person.id)
    with zipfile.ZipFile(backup.path) as archive:
        assert not any(b"Lovelace" in archive.read(name) for name in archive.namelist())


def test_result_has_a_short_repr_and_displays_as_the_annotated_image():
    recognizer = FaceRecognizer()
    recognizer.enroll("Ada", ASTRONAUT_PATH)
    result = recognizer.identify(ASTRONAUT_PATH)
    assert repr(result).startswith("<FrameResult 512x512: <Face 'Ada', score ")
    assert len(repr(result)) < 100
    displayed, (x, y, _, height) = np.array(Image.open(BytesIO(result._repr_png_()))), result.faces[0].box
    assert tuple(displayed[round(y + height / 2), round(x)]) == IDENTIFIED_COLOR
    assert (displayed[300:] == read_picture(ASTRONAUT_PATH)[300:, :, ::-1]).all()
    assert (result.frame.picture == read_picture(ASTRONAUT_PATH)).all()
