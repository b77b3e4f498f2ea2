"""Bundled faces for the tests of the paper method and the inspector."""

from functools import cache

from eigenblock.core.faces.crop import crop_face
from eigenblock.core.frames import Frame, convert_to_gray
from eigenblock.core.methods.paper import PaperMethod
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import read_picture
from eigenblock.resources import RESOURCE_DIRECTORY
from support.faces import read_orl_image

ASTRONAUT_PATH = RESOURCE_DIRECTORY / "pictures" / "astronaut.jpg"


@cache
def read_astronaut():
    return convert_to_gray(read_picture(ASTRONAUT_PATH))


def crop_first_face(image):
    """Return the crop of the widest face that the paper method detects in `image`, or None."""
    faces = Pipeline(PaperMethod()).process(Frame.of_still(image)).faces
    return crop_face(image, faces[0].landmarks) if faces else None


@cache
def crop_subject_faces(subject):
    """Return a crop for each of the subject's ten ORL images in which the paper method detects a face."""
    return [crop for number in range(1, 11) if (crop := crop_first_face(read_orl_image(subject, number)))]
