import math

import pytest

from eigenblock.core.demo.people import create_demo_face_crops
from eigenblock.core.demo.photos import DISPLAYED_IMAGE_BY_SUBJECT, ENROLLMENT_IMAGE_NUMBERS
from eigenblock.core.demo.source import CARD_SPACING_PIXELS, CARD_SPEED_PIXELS_PER_SECOND, DemoSource
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.methods import MethodSpec, load_method
from eigenblock.core.pipeline import Pipeline


def test_displayed_images_are_not_enrollment_images():
    assert not set(DISPLAYED_IMAGE_BY_SUBJECT.values()) & set(ENROLLMENT_IMAGE_NUMBERS)


@pytest.mark.parametrize("method_name", MethodSpec().available_names)
def test_one_cycle_identifies_every_subject_and_never_the_impostor(method_name):
    method, source = load_method(method_name), DemoSource()
    people = [
        (name, name, [method.embedder.compute_descriptor(crop.image, crop.landmarks) for crop in crops])
        for name, crops in create_demo_face_crops(method).items()
    ]
    pipeline, results = Pipeline(method, GallerySnapshot.from_people(method.embedder.model_version, people)), []
    cycle_seconds = len(source.cards) * CARD_SPACING_PIXELS / CARD_SPEED_PIXELS_PER_SECOND
    for index in range(0, round(cycle_seconds * source.fps), 20):
        source.seek(index)
        frame = source.read()
        centers = [source.get_card_pose(card_index, frame.time)[:2] for card_index in range(len(source.cards))]
        for face in pipeline.process(frame).faces:
            distances = [math.dist(center, face.eyes.mean(axis=0)) for center in centers]
            card = source.cards[distances.index(min(distances))]
            results.append((card.name, face.decision.person and face.decision.person.name))
    assert all(actual in (expected, None) for expected, actual in results)
    assert {expected for expected, actual in results if actual == expected} == {card.name for card in source.cards}
    assert sum(actual == expected for expected, actual in results) >= 0.9 * len(results)
