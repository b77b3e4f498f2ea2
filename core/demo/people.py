"""Enrollment samples for the people in the demo."""

from eigenblock.core.demo.photos import (
    DISPLAYED_IMAGE_BY_SUBJECT,
    ENROLLMENT_IMAGE_NUMBERS,
    get_subject_name,
    load_subject_photo,
)
from eigenblock.core.frames import Frame
lazy from eigenblock.core.faces.crop import FaceCrop, crop_face
lazy from eigenblock.core.methods import Method
lazy from eigenblock.core.pipeline import Pipeline


def create_demo_face_crops(method: Method) -> dict[str, list[FaceCrop]]:
    """Return face crops by name for everyone but the impostor, from images that the demo does not display."""
    pipeline, crops_by_name = Pipeline(method), {}
    for subject in sorted(DISPLAYED_IMAGE_BY_SUBJECT):
        frames = [Frame.of_still(load_subject_photo(subject, number)) for number in ENROLLMENT_IMAGE_NUMBERS]
        crops_by_name[get_subject_name(subject)] = [
            crop_face(result.frame.picture, result.faces[0].landmarks)
            for result in map(pipeline.process, frames)
            if result.faces
        ]
    return crops_by_name
