"""Format 1 galleries and archives open without loss. Never regenerate format1/: write a migration instead.

Its faces are from the ORL database; see resources/pictures/CREDITS.md.
"""

import hashlib

from support.gallery import FORMAT1_DIRECTORY, create_stored_gallery_fixture, enroll_person

from eigenblock.core.kiosk.check_ins import list_check_ins
from eigenblock.core.kiosk.members import authenticate_member
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.operator_pin import verify_pin
from eigenblock.core.kiosk.sample_approval import list_pending_samples
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import load_settings
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import ImageSource
from eigenblock.resources import RESOURCE_DIRECTORY

gallery = create_stored_gallery_fixture(FORMAT1_DIRECTORY)


def test_people_and_samples_are_intact(gallery):
    people = gallery.people()
    samples = [sample for person in people for sample in gallery.list_samples(person.id)]
    crop_bytes = [sample.crop.image.tobytes() + sample.crop.landmarks.tobytes() for sample in samples]
    assert [(person.id, person.name, person.enrolled_at) for person in people] == [
        ("f9422331-821a-4132-a6b2-321336a7780f", "Subject 0 (no face)", 1798909200),
        ("4b69286c-f2f6-4495-b9b9-ee6bd37e6210", "Subject 5", 1798909200),
        ("9160cefb-62e5-4b7f-a3c6-121396db3b73", "Subject 6 ü 顔 🙂", 1798909200),
    ]
    assert [sample.origin for sample in samples] == ["enrolled", "enrolled", "confirmed", "enrolled"]
    digests = [hashlib.sha256(data).hexdigest()[:16] for data in crop_bytes]
    assert digests == ["1a93c13adfcc1c16", "81d4249caf4b275f", "5e8c0a99697f1462", "f1518abe4f1494b5"]


def test_current_model_identifies_stored_people(gallery):
    pipeline = Pipeline()
    pipeline.roster = gallery.roster(pipeline.method)
    (face,) = pipeline.process(ImageSource(RESOURCE_DIRECTORY / "pictures" / "orl" / "s05" / "05.png").frame).faces
    assert face.label == "Subject 5"


def test_kiosk_records_are_intact(gallery):
    services = KioskServices(gallery)
    verify_pin(services, "402817")
    assert authenticate_member(services, "Subject 5", "2580").samples == 3
    assert load_settings(services).title == "Chess club"
    assert get_current_notice(services).created_at == 1798909200
    assert [(entry.station, entry.method) for entry in list_check_ins(gallery)] == [("Door", "enrollment")] * 2
    assert [pending.name for pending in list_pending_samples(services)] == ["Subject 5"]


def test_gallery_is_writable(gallery):
    enroll_person(gallery, "Ada")
    person = gallery.find("Subject 5")
    with gallery.change() as transaction:
        transaction.forget(person.id)
    assert (len(gallery.people()), len(list_check_ins(gallery))) == (3, 1)
